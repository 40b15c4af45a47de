//! The lowering pass: decides each hint, and rewrites its access.

mod copy;
mod fence;
mod peel;
mod ptx;
mod stream;

use atomcc_pragma::hint::HintFormat;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use self::copy::Transfer;
pub use self::peel::align_loops;
pub use self::ptx::vectorise;
use self::ptx::{Policies, Qualifiers};
use super::node::{self, Operand, Pair};
use super::rules::{Action, Verdict, decide};
use super::site::{Site, is_atom};
use super::{Decision, Goal};
use crate::llvm::{self, Access, Builder, InstructionExt, Metadata, Opcode, Shape, Type, Value};
use crate::read::{Environment, Machine, Reader};

/// Lowers what the goal asks for. A hint that is applied leaves the metadata; the others stay, on
/// an instruction that does.
pub fn run<'ctx>(
    module: &Module<'ctx>,
    kind: u32,
    formats: &[HintFormat],
    machine: &Machine,
    goal: Goal,
) -> Vec<Decision<'ctx>> {
    let (mut reader, builder) = (Reader::new(module, machine), Builder::new(module));
    let mut decisions = Vec::new();
    // An atomic that is assembly already has nothing to gain from a link.
    let is_due = |it| goal == Goal::Lower || goal == Goal::Link && is_atom(it);
    let hinted = |function: FunctionValue<'ctx>| {
        let read = |it| Some((it, node::read_valid(it, kind, formats).filter(|_| is_due(it))?));
        llvm::instructions(function).filter_map(read).collect::<Vec<_>>()
    };
    for function in module.get_functions() {
        let hinted = hinted(function);
        if hinted.is_empty() {
            continue;
        }
        let Some(environment) = reader.environment(function) else {
            for (instruction, operands) in hinted {
                let verdicts = |it: &Operand| vec![Err(NO_RULES); it.pairs.len()];
                let verdicts: Vec<_> = operands.iter().map(verdicts).collect();
                decisions.extend(describe(instruction, &operands, &verdicts));
            }
            continue;
        };
        let mut lowering = Lowering {
            builder: &builder,
            reader: &reader,
            environment: &environment,
            format: formats[0],
            policies: Policies::default(),
            streams: Vec::new(),
        };
        // Last first: splitting a block then moves only what lies between two accesses.
        let each = hinted.into_iter().rev().map(|(it, operands)| lowering.lower(it, operands));
        decisions.extend(each.collect::<Vec<_>>().into_iter().rev().flatten());
        fence::after_streams(&builder, function, &lowering.streams);
    }
    decisions
}

const NO_RULES: &str = "atomcc has no rules for the target";

/// The lowering of one function.
struct Lowering<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    reader: &'a Reader<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
    format: HintFormat,
    policies: Policies<'ctx>,
    /// The weakly ordered stores made so far.
    streams: Vec<InstructionValue<'ctx>>,
}

impl<'ctx> Lowering<'_, 'ctx> {
    fn lower(
        &mut self,
        instruction: InstructionValue<'ctx>,
        operands: Vec<Operand<'ctx>>,
    ) -> Vec<Decision<'ctx>> {
        let processor = &self.environment.processor;
        let transfer = Transfer::of(instruction, processor.arch);
        let verdicts = operands.iter().map(|Operand { index, pairs }| {
            let site = self.site(instruction, *index);
            decide(pairs, &transfer.as_ref().map_or(site, |it| it.site(*index, site)), processor)
        });
        let verdicts: Vec<_> = verdicts.collect();
        let decisions = describe(instruction, &operands, &verdicts);

        let those = |applied: bool| {
            let sorted = operands.iter().zip(&verdicts).map(move |(operand, verdicts)| {
                let pairs = operand.pairs.iter().zip(verdicts).filter(|it| it.1.is_ok() == applied);
                Operand { index: operand.index, pairs: pairs.map(|it| it.0.clone()).collect() }
            });
            sorted.collect::<Vec<_>>()
        };
        let left = if is_atom(instruction) { Vec::new() } else { those(false) };
        node::write(instruction, &left, self.format);
        if verdicts.iter().flatten().flatten().any(|rule| rule.action != Action::Ordinary) {
            let pieces = transfer.map(|it| it.expand(self.builder));
            for Operand { index, pairs } in those(true).iter().filter(|it| !it.pairs.is_empty()) {
                let Some(pieces) = &pieces else {
                    self.apply(instruction, *index, pairs);
                    continue;
                };
                for &piece in pieces[*index as usize].iter().rev() {
                    self.apply(piece, llvm::address_operands(piece)[0], pairs);
                }
            }
        }
        decisions
    }

    /// Rewrites one access for those of the hints that it can take.
    fn apply(&mut self, instruction: InstructionValue<'ctx>, address: u32, pairs: &[Pair<'ctx>]) {
        let site = self.site(instruction, address);
        let verdicts = decide(pairs, &site, &self.environment.processor);
        let mut qualifiers = Qualifiers::default();
        for (pair, rule) in pairs.iter().zip(verdicts).filter_map(|it| Some((it.0, it.1.ok()?))) {
            match rule.action {
                Action::Ordinary => {}
                Action::NonTemporal => mark_nontemporal(instruction, rule.spelling.parse().ok()),
                Action::Streaming => {
                    let store = Access::of(instruction).expect("the rule needs a store");
                    self.streams.push(stream::store(self.builder, store, &site));
                }
                Action::Eviction => qualifiers.evictions.push(rule.spelling),
                Action::Prefetch => qualifiers.prefetch = rule.spelling,
                Action::MadePolicy => {
                    let function = self.environment.function;
                    qualifiers.policy =
                        Some(self.policies.get(self.builder, function, rule.spelling));
                }
                Action::GivenPolicy => {
                    let constant = |it| self.builder.integer_type(64).constant(it as i64);
                    qualifiers.policy = pair.value.as_integer().map(constant);
                }
            }
        }
        if !qualifiers.is_empty() {
            ptx::rewrite(
                self.builder,
                instruction,
                &site,
                qualifiers,
                self.reader,
                self.environment,
            );
        }
    }

    fn site(&self, instruction: InstructionValue<'ctx>, address: u32) -> Site {
        Site::of(instruction, address, self.reader, self.environment)
    }
}

fn describe<'ctx>(
    instruction: InstructionValue<'ctx>,
    operands: &[Operand],
    verdicts: &[Vec<Verdict>],
) -> Vec<Decision<'ctx>> {
    let each = operands.iter().zip(verdicts).flat_map(|(operand, verdicts)| {
        let pairs = operand.pairs.iter().zip(verdicts);
        pairs.map(|(pair, &verdict)| Decision::new(instruction, operand.index, pair, verdict))
    });
    each.collect()
}

fn mark_nontemporal(access: InstructionValue, riscv_domain: Option<u32>) {
    let context = access.context();
    let set = |kind, number| {
        let node = Metadata::node(context, &[Metadata::integer(context, number)]);
        access.attach(context.get_kind_id(kind), Some(node));
    };
    set("nontemporal", 1);
    riscv_domain.into_iter().for_each(|it| set("riscv-nontemporal-domain", it));
}

/// The same bits as another type of the same size. Either may hold pointers.
fn reinterpret<'ctx>(
    builder: &Builder<'_, 'ctx>,
    value: Value<'ctx>,
    to: Type<'ctx>,
) -> Value<'ctx> {
    let without_pointers = |ty: Type<'ctx>| match (ty.address_space(), ty.shape()) {
        (Some(_), Shape::Vector(lane)) => {
            let bits = lane.bits(builder.module());
            builder.integer_type(bits).vector(ty.bits(builder.module()) / bits)
        }
        (Some(_), _) => builder.integer_type(ty.bits(builder.module())),
        (None, _) => ty,
    };
    let bits = builder.cast(Opcode::LLVMPtrToInt, value, without_pointers(value.ty()));
    let bits = builder.cast(Opcode::LLVMBitCast, bits, without_pointers(to));
    builder.cast(Opcode::LLVMIntToPtr, bits, to)
}

/// The alignment of the address `offset` bytes past one of this alignment.
fn alignment_at(alignment: u32, offset: u64) -> u32 {
    1 << (u64::from(alignment) | offset).trailing_zeros()
}
