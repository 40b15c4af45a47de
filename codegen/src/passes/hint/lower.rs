//! Decides each hint, and rewrites its access.

use std::collections::HashSet;

use atomcc_pragma::hint::HintFormat;
use atomcc_rules::model::HintSite;
use atomcc_rules::rules::{HintAction, HintVerdict, decide_hints};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use super::copy::Transfer;
use super::decision::PlacedDecision;
use super::dependency::Dependency;
use super::ptx::{Policies, PtxRewriter};
use super::stream::{self, mark_nontemporal};
use super::{fence, sve};
use crate::emit::ptx::{Ptx, Qualifiers};
use crate::ir::events::Listener;
use crate::ir::hint_node::{self, HintPair, HintedOperand};
use crate::ir::hint_site::{self, awaits_assembly};
use crate::ir::reader::{Environment, Reader};
use crate::llvm::{self, Access, Builder};

/// What becomes of the hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Leaves them as metadata.
    Show,
    /// Leaves them as metadata for a link, which may meet modules of the other format.
    Link,
    Lower,
}

/// Lowers what the goal asks for. A hint that is applied leaves the metadata; the others stay, on
/// an instruction that does.
pub fn lower<'ctx>(
    mut reader: Reader<'_, 'ctx>,
    kind: u32,
    formats: &[HintFormat],
    goal: Goal,
    events: &dyn Listener<'ctx>,
) -> Vec<PlacedDecision<'ctx>> {
    let (module, mut decisions) = (reader.module, Vec::new());
    let builder = Builder::new(module);
    let hinted = |function: FunctionValue<'ctx>| {
        let read = |access| {
            let operands = hint_node::read_valid(access, kind, formats);
            // An atomic that must become assembly now cannot wait for a link, whatever its hints.
            let operands = match awaits_assembly(access) {
                true => operands.filter(|_| goal != Goal::Show).unwrap_or_default(),
                false => operands.filter(|_| goal == Goal::Lower)?,
            };
            Some((access, operands))
        };
        llvm::instructions(function).filter_map(read).collect::<Vec<_>>()
    };
    for function in module.get_functions() {
        let hinted = hinted(function);
        if hinted.is_empty() {
            continue;
        }
        events.enter(function);
        let Some(environment) = reader.environment(function) else {
            for (instruction, operands) in hinted {
                let verdicts = |operand: &HintedOperand| vec![Err(NO_RULES); operand.pairs.len()];
                let verdicts: Vec<_> = operands.iter().map(verdicts).collect();
                decisions.extend(describe(instruction, &operands, &verdicts));
            }
            continue;
        };
        let mut lowering = FunctionLowering {
            builder: &builder,
            reader: &reader,
            environment: &environment,
            format: formats[0],
            policies: Policies::default(),
            streams: Vec::new(),
            dependency: Dependency::Immediate,
            uniform_read: None,
            fenced_loops: HashSet::new(),
        };
        let rules = environment.processor.arch.rules().hints;
        let dependencies = match rules.iter().any(|rule| rule.action.is_fenced()) {
            true => Dependency::of_each(function, hinted.iter().map(|&(access, _)| access)),
            false => vec![Dependency::Immediate; hinted.len()],
        };
        let uniform_reads: Vec<_> =
            hinted.iter().map(|&(inst, _)| hint_site::uniform_read(inst, &environment)).collect();
        let each = hinted.into_iter().zip(dependencies).zip(uniform_reads);
        // Last first: splitting a block then moves only what lies between two accesses.
        let each = each.rev().map(|(((inst, operands), needs), uniform_read)| {
            (lowering.dependency, lowering.uniform_read) = (needs, uniform_read);
            lowering.lower(inst, operands)
        });
        decisions.extend(each.collect::<Vec<_>>().into_iter().rev().flatten());
        fence::after_streams(&builder, function, &lowering.streams);
    }
    decisions
}

const NO_RULES: &str = "atomcc has no rules for the target";
const NO_ADDRESS: &str =
    "the operand is a pointer that the instruction does not access memory through";

/// The lowering of one function.
struct FunctionLowering<'a, 'ctx> {
    builder: &'a Builder<'a, 'ctx>,
    reader: &'a Reader<'a, 'ctx>,
    environment: &'a Environment<'ctx>,
    format: HintFormat,
    policies: Policies<'ctx>,
    /// The weakly ordered stores made so far.
    streams: Vec<InstructionValue<'ctx>>,
    /// That of the access being lowered, which the chunks of a copy share.
    dependency: Dependency<'ctx>,
    /// Its [`hint_site::uniform_read`], which was found before the function changed.
    uniform_read: Option<u32>,
    /// The headers of the loops that have their fence.
    fenced_loops: HashSet<BasicBlock<'ctx>>,
}

impl<'ctx> FunctionLowering<'_, 'ctx> {
    fn lower(
        &mut self,
        instruction: InstructionValue<'ctx>,
        operands: Vec<HintedOperand<'ctx>>,
    ) -> Vec<PlacedDecision<'ctx>> {
        let processor = &self.environment.processor;
        let transfer = Transfer::of(instruction, processor.arch.target());
        let verdicts = operands.iter().map(|HintedOperand { index, pairs }| {
            if !llvm::address_operands(instruction).contains(index) {
                return vec![Err(NO_ADDRESS); pairs.len()];
            }
            let uniform = self.uniform_read == Some(*index);
            let site = HintSite { uniform, ..self.site(instruction, *index) };
            self.decide(
                pairs,
                &transfer.as_ref().map_or(site, |transfer| transfer.site(*index, site)),
            )
        });
        let verdicts: Vec<_> = verdicts.collect();
        let decisions = describe(instruction, &operands, &verdicts);

        let filtered = |applied: bool| {
            let each = operands.iter().zip(&verdicts).map(move |(operand, verdicts)| {
                let pairs = operand.pairs.iter().zip(verdicts);
                let pairs = pairs.filter(|(_, verdict)| verdict.is_ok() == applied);
                let pairs = pairs.map(|(pair, _)| pair.clone()).collect();
                HintedOperand { index: operand.index, pairs }
            });
            each.collect::<Vec<_>>()
        };
        let (applied, dropped) = (filtered(true), filtered(false));
        hint_node::write(instruction, &dropped, self.format);
        let mut rules = verdicts.iter().flatten().flatten();
        if rules.clone().any(|rule| rule.action.is_fenced()) {
            self.dependency.fence(self.builder, instruction, &mut self.fenced_loops);
        }
        if awaits_assembly(instruction) {
            self.apply(instruction, 0, applied.first().map_or(&[], |operand| &operand.pairs));
        } else if rules.any(|rule| rule.action != HintAction::Ordinary) {
            let chunks = transfer.map(|transfer| transfer.expand(self.builder));
            for HintedOperand { index, pairs } in applied.iter().filter(|op| !op.pairs.is_empty()) {
                let Some(chunks) = &chunks else {
                    self.apply(instruction, *index, pairs);
                    continue;
                };
                for &chunk in chunks[*index as usize].iter().rev() {
                    self.apply(chunk, llvm::address_operands(chunk)[0], pairs);
                }
            }
        }
        decisions
    }

    /// Rewrites one access for those of the hints that it can take.
    fn apply(
        &mut self,
        instruction: InstructionValue<'ctx>,
        address: u32,
        pairs: &[HintPair<'ctx>],
    ) {
        let site = self.site(instruction, address);
        let verdicts = self.decide(pairs, &site);
        let ptx = Ptx { builder: self.builder, features: &self.environment.processor.features };
        let mut qualifiers = Qualifiers::default();
        for (pair, verdict) in pairs.iter().zip(verdicts) {
            let Ok(rule) = verdict else { continue };
            match rule.action {
                HintAction::Ordinary => {}
                HintAction::NonTemporal | HintAction::FencedNonTemporal => {
                    stream::hide_shuffles(self.builder, instruction);
                    mark_nontemporal(instruction, rule.spelling.parse().ok())
                }
                HintAction::Sve | HintAction::FencedSve => sve::rewrite(self.builder, instruction),
                HintAction::UnindexedNonTemporal | HintAction::NonTemporalZeros => {
                    let store = Access::store(instruction).expect("the rule needs a store");
                    match rule.action == HintAction::NonTemporalZeros {
                        true => stream::hide_zeros(self.builder, store, site.bytes, rule.spelling),
                        false => stream::hide_shuffles(self.builder, instruction),
                    }
                    stream::hide_address(self.builder, store);
                    mark_nontemporal(instruction, None);
                }
                HintAction::Streaming => {
                    stream::hide_shuffles(self.builder, instruction);
                    let alignment = self.environment.processor.arch.target().streaming_alignment();
                    let store = Access::store(instruction).expect("the rule needs a store");
                    self.streams.push(stream::store(
                        self.builder,
                        store,
                        &site,
                        alignment.expect("the target streams"),
                    ));
                }
                HintAction::Eviction => _ = qualifiers.evictions.insert(rule.spelling),
                HintAction::Prefetch => qualifiers.prefetch = rule.spelling,
                HintAction::MadePolicy => {
                    qualifiers.policy =
                        Some(self.policies.get(ptx, self.environment.function, rule.spelling))
                }
                HintAction::GivenPolicy => {
                    let constant = |bits| self.builder.integer_type(64).constant(bits as i64);
                    qualifiers.policy = pair.value.as_integer().map(constant);
                }
            }
        }
        if !qualifiers.is_empty() || awaits_assembly(instruction) {
            let (reader, environment) = (self.reader, self.environment);
            PtxRewriter { ptx, site, qualifiers, reader, environment }.rewrite(instruction);
        }
    }

    fn site(&self, instruction: InstructionValue<'ctx>, address: u32) -> HintSite {
        HintSite {
            dependent: self.dependency != Dependency::None,
            fenceable: self.dependency != Dependency::Immediate,
            ..hint_site::read(instruction, address, self.reader, self.environment)
        }
    }

    fn decide(&self, pairs: &[HintPair], site: &HintSite) -> Vec<HintVerdict> {
        let hints: Vec<_> = pairs.iter().map(|pair| (pair.key.as_str(), pair.hint())).collect();
        decide_hints(&hints, site, &self.environment.processor)
    }
}

fn describe<'ctx>(
    instruction: InstructionValue<'ctx>,
    operands: &[HintedOperand],
    verdicts: &[Vec<HintVerdict>],
) -> Vec<PlacedDecision<'ctx>> {
    let each = operands.iter().zip(verdicts).flat_map(|(operand, verdicts)| {
        let pairs = operand.pairs.iter().zip(verdicts);
        pairs.map(|(pair, &verdict)| PlacedDecision::new(instruction, operand.index, pair, verdict))
    });
    each.collect()
}
