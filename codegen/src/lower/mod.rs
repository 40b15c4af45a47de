//! The lowering pass: decides each `atomicrmw`, reports, and rewrites.

mod backoff;
mod cas;
mod dead;
mod emit;
mod inherit;
mod operation;

use std::collections::HashMap;
use std::iter;
use std::rc::Rc;

use atomcc_pragma::Lowering;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use self::emit::Emitter;
use self::inherit::Heritage;
use crate::cost::Heat;
use crate::decide::{Decision, Kind, Refusal, decide, predict};
use crate::diagnostic::{Diagnostic, Location};
use crate::llvm::{self, Access, Builder, InstructionExt, Opcode};
use crate::metadata::{self, Tag};
use crate::origin::declared_space;
use crate::processor::Processor;
use crate::read::{Environment, Machine, Reader};
use crate::remark;
use crate::rules::{Role, Strategy};
use crate::site::{Op, Site};

/// Which atomics to lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Nothing,
    /// The annotated ones that LLVM must not be left with: it would drop their restriction, or get
    /// them wrong.
    Required,
    Annotated,
    All,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub selection: Selection,
    pub machine: Machine,
    /// Build even the loops that the backend would build at least as well.
    pub in_place: bool,
    /// The optimiser will see the result again.
    pub pre_link: bool,
}

/// What became of one atomic.
pub struct Remark<'a, 'ctx> {
    /// Still as it was in the input.
    pub atomic: InstructionValue<'ctx>,
    /// `None` for an atomic that atomcc has no rules for.
    pub ruling: Option<Ruling<'a>>,
    pub text: &'a str,
}

/// What the rules were asked about an atomic, and their answer.
#[derive(Clone, Copy)]
pub struct Ruling<'a> {
    pub site: &'a Site,
    pub processor: &'a Processor,
    pub verdict: &'a Result<Decision, Refusal>,
    /// The atomic is left to LLVM, and the verdict is what LLVM will do.
    pub is_left: bool,
}

impl Remark<'_, '_> {
    pub fn function(&self) -> String {
        self.atomic.function().get_name().to_string_lossy().into_owned()
    }

    pub fn location(&self) -> Option<Location> {
        metadata::location(self.atomic)
    }
}

/// Where a pass's findings go.
pub struct Sink<'a> {
    pub diagnostics: &'a mut dyn FnMut(Diagnostic),
    /// `None` saves the work of wording them.
    pub remarks: Option<&'a mut dyn FnMut(Remark)>,
    pub rewrites: Option<&'a mut dyn FnMut(Rewrite)>,
}

/// The code that stands in the place of an atomic.
pub struct Rewrite<'ctx> {
    /// It may be erased, and serves as a name only.
    pub atomic: InstructionValue<'ctx>,
    pub code: Vec<InstructionValue<'ctx>>,
}

/// Lowers a module's atomics, and returns whether it changed the module. An atomic that cannot be
/// compiled is reported and removed, so that a backend that runs on does not crash on it.
pub fn lower(module: &Module, options: &Options, sink: Sink) -> bool {
    let reader = Reader::new(module, &options.machine);
    let has_work = match options.selection {
        Selection::Nothing => false,
        Selection::Required | Selection::Annotated => reader.tags.any_ours(),
        Selection::All => true,
    };
    if !has_work && sink.remarks.is_none() {
        return false;
    }
    let mut pass = Pass {
        options,
        sink,
        reader,
        builder: Builder::new(module),
        heritage: Heritage::of(module.get_context()),
        verdicts: HashMap::new(),
    };
    // Lowering adds declarations, which have nothing to lower.
    module.get_functions().fold(false, |changed, function| pass.run_on(function) | changed)
}

type Verdict = Rc<Result<Decision, Refusal>>;

struct Pass<'a, 'b, 'ctx> {
    options: &'a Options,
    sink: Sink<'b>,
    reader: Reader<'a, 'ctx>,
    builder: Builder<'a, 'ctx>,
    heritage: Heritage,
    /// The reader keeps every processor alive, so its address names it.
    verdicts: HashMap<(*const Processor, Site), Verdict>,
}

impl<'ctx> Pass<'_, '_, 'ctx> {
    fn run_on(&mut self, function: FunctionValue<'ctx>) -> bool {
        let updates: Vec<_> = llvm::instructions(function).filter_map(Access::update).collect();
        if updates.is_empty() {
            return false;
        }
        let Some(environment) = self.reader.environment(function) else {
            updates.into_iter().for_each(|it| self.leave_foreign(it));
            return false;
        };

        let mut heats = None;
        let mut plans = Vec::new();
        for (index, &update) in updates.iter().enumerate() {
            if !self.selects(update, &environment) {
                self.leave(update, &environment);
                continue;
            }
            let heat = || heats.get_or_insert_with(|| measure(&updates, &environment))[index];
            plans.push((update, self.plan(update, &environment, heat)));
        }

        // Last first: splitting a block then moves only what lies between two atomics.
        let changed = !plans.is_empty();
        let emitter = Emitter::new(&self.builder, &self.heritage, &environment, self.options);
        while let Some((update, plan)) = plans.pop() {
            let atomic = update.instruction();
            let gap = Gap::around(atomic);
            match plan {
                Some(plan) => plan.carry_out(update, &emitter),
                None => atomic.replace_with(update.ty().poison()),
            }
            if let Some(rewrites) = &mut self.sink.rewrites {
                rewrites(Rewrite { atomic, code: gap.contents() });
            }
        }
        changed
    }

    fn selects(&self, update: Access<'ctx>, environment: &Environment<'ctx>) -> bool {
        let (tags, atomic) = (&self.reader.tags, update.instruction());
        match self.options.selection {
            Selection::Nothing => false,
            Selection::Required => {
                tags.on(atomic).any(|(tag, _)| tag.is_restriction())
                    || tags.is_annotated(atomic) && !self.backend_is_right(update, environment)
            }
            Selection::Annotated => tags.is_annotated(atomic),
            Selection::All => true,
        }
    }

    fn backend_is_right(&self, update: Access<'ctx>, environment: &Environment<'ctx>) -> bool {
        let site = self.reader.site(update, environment, |_| true).ok();
        let decision = site.and_then(|it| predict(&it, &environment.processor).ok());
        decision.is_some_and(|it| it.chain().all(|it| it.fault.is_none()))
    }

    /// Decides and reports. `None` after an error.
    fn plan(
        &mut self,
        update: Access<'ctx>,
        environment: &Environment<'ctx>,
        heat: impl FnOnce() -> Heat,
    ) -> Option<Plan> {
        let (atomic, processor) = (update.instruction(), &environment.processor);
        let site = self.reader.site(update, environment, |_| true);
        let mut site = site.map_err(|message| self.error(atomic, message)).ok()?;
        if site.result_used
            && matches!(*self.verdict(&site, processor), Err(Refusal::NotNative(_)))
            && dead::drop_dead_uses(atomic)
        {
            site.result_used = false;
        }
        // Block frequencies cost more than all the rest, so they are found only if they matter.
        if self.depends_on_heat(&site, processor) {
            site.heat = heat();
        }
        let verdict = self.verdict(&site, processor);
        let decision = match &*verdict {
            Ok(decision) => decision,
            Err(refusal) => {
                self.error(atomic, remark::refused(&site, refusal, processor));
                return None;
            }
        };
        let waits = processor.arch.target().can_lower_at_link()
            && self.waits_for_link(atomic, &site, decision);
        let later = if waits { "; left for the link to lower" } else { "" };
        let ruling = Ruling { site: &site, processor, verdict: &verdict, is_left: false };
        self.remark(atomic, Some(ruling), || remark::lowered(&site, decision, processor) + later);
        self.respell_permissions(update, environment);
        if waits {
            // The link need not be told of `-fatomic-lower=all`.
            Tag::Annotated.set(atomic, Some(&[]));
        }

        let rebuild = !waits && needs_building(decision, self.options.in_place);
        let declared = declared_space(update.pointer(), processor.arch.target());
        // The backend need not find the pointer's origin, so it is told if the outcome rests on it.
        let narrow = declared != site.space
            && decision.kind() != Kind::Plain
            && (rebuild || {
                let generic = self.verdict(&Site { space: declared, ..site }, processor);
                !generic.as_ref().as_ref().is_ok_and(|it| strategies(it).eq(strategies(decision)))
            });
        Some(Plan { site, verdict: verdict.clone(), rebuild, narrow })
    }

    /// The link knows more, having inlined across modules. But it may run without the plugin, so
    /// only an atomic that LLVM would get right by itself can wait for it.
    fn waits_for_link(&self, atomic: InstructionValue, site: &Site, decision: &Decision) -> bool {
        self.options.pre_link
            && !site.unoptimized
            && decision.chain().all(|it| it.fault.is_none())
            && !self.reader.tags.on(atomic).any(|(tag, _)| tag.is_restriction())
    }

    fn verdict(&mut self, site: &Site, processor: &Rc<Processor>) -> Verdict {
        let entry = self.verdicts.entry((Rc::as_ptr(processor), *site));
        entry.or_insert_with(|| Rc::new(decide(site, processor))).clone()
    }

    /// Costs are linear in heat, so a lowering that wins at both ends wins between them.
    fn depends_on_heat(&mut self, site: &Site, processor: &Rc<Processor>) -> bool {
        let ends =
            [Heat::Cold, Heat::Hot].map(|heat| self.verdict(&Site { heat, ..*site }, processor));
        matches!((&*ends[0], &*ends[1]), (Ok(cold), Ok(hot)) if !cold.is_same_as(hot))
    }

    /// Adds the backend's own tag for each permission that is spelled another way.
    fn respell_permissions(&self, update: Access, environment: &Environment) {
        let (atomic, target) = (update.instruction(), environment.processor.arch.target());
        for (tag, _) in self.reader.tags.on(atomic) {
            let wanted = target.spelling(tag.portable());
            if wanted != tag && !wanted.is_ours() {
                wanted.set(atomic, Some(&[]));
            }
        }
    }

    /// Says what LLVM will do with an atomic that is not selected.
    fn leave(&mut self, update: Access<'ctx>, environment: &Environment<'ctx>) {
        if self.sink.remarks.is_none() {
            return;
        }
        let (atomic, processor) = (update.instruction(), &environment.processor);
        let target = processor.arch.target();
        let backend_reads = |tag: Tag| !tag.is_ours() && target.spelling(tag.portable()) == tag;
        match self.reader.site(update, environment, backend_reads) {
            Ok(mut site) => {
                if site.unoptimized {
                    site.space = declared_space(update.pointer(), target);
                }
                let verdict = &predict(&site, processor);
                let ruling = Ruling { site: &site, processor, verdict, is_left: true };
                self.remark(atomic, Some(ruling), || remark::left(&site, verdict, processor));
            }
            Err(why) => self.remark(atomic, None, || left_because(update, &why)),
        }
    }

    /// Leaves an atomic on an architecture that has no rules.
    fn leave_foreign(&mut self, update: Access<'ctx>) {
        let why = format!("atomcc has no rules for the target '{}'", self.reader.triple);
        let atomic = update.instruction();
        let restricted =
            self.reader.tags.options(atomic).lowering.is_some_and(|it| it != Lowering::Auto);
        if restricted && self.options.selection != Selection::Nothing {
            self.error(atomic, format!("the lowering option cannot be met: {why}"));
        } else {
            self.remark(atomic, None, || left_because(update, &why));
        }
    }

    fn error(&mut self, at: InstructionValue, message: String) {
        (self.sink.diagnostics)(Diagnostic::error(at, message));
    }

    fn remark(
        &mut self,
        atomic: InstructionValue,
        ruling: Option<Ruling>,
        text: impl Fn() -> String,
    ) {
        if let Some(remarks) = &mut self.sink.remarks {
            remarks(Remark { atomic, ruling, text: &text() });
        }
    }
}

/// What to do to one atomic.
struct Plan {
    site: Site,
    verdict: Verdict,
    /// Replace it, rather than leave it to the backend.
    rebuild: bool,
    /// Cast its generic pointer to the site's space first.
    narrow: bool,
}

impl Plan {
    fn carry_out<'ctx>(&self, update: Access<'ctx>, emitter: &Emitter<'_, 'ctx>) {
        let builder = emitter.builder;
        if self.narrow
            && let Some(space) = emitter.target.address_space(self.site.space)
        {
            builder.move_before(update.instruction());
            let ty = builder.pointer_type(space);
            update.set_pointer(builder.cast(Opcode::LLVMAddrSpaceCast, update.pointer(), ty));
        }
        if let (true, Ok(decision)) = (self.rebuild, &*self.verdict) {
            emitter.replace(update, self.site.scope, decision);
        }
    }
}

/// An instruction's place, which outlives the instruction.
struct Gap<'ctx> {
    block: Option<BasicBlock<'ctx>>,
    before: Option<InstructionValue<'ctx>>,
    after: Option<InstructionValue<'ctx>>,
}

impl<'ctx> Gap<'ctx> {
    fn around(it: InstructionValue<'ctx>) -> Self {
        let (before, after) = (it.get_previous_instruction(), it.get_next_instruction());
        Self { block: it.get_parent(), before, after }
    }

    /// What is there now. New blocks lie between the two halves of the block that was split.
    fn contents(&self) -> Vec<InstructionValue<'ctx>> {
        let blocks = iter::successors(self.block, |it| it.get_next_basic_block());
        let mut code = blocks.flat_map(llvm::block_instructions);
        self.before.and_then(|before| code.find(|&it| it == before));
        code.take_while(|&it| Some(it) != self.after).collect()
    }
}

/// Whether the backend, given the atomic as it is, would not do just what was decided.
fn needs_building(decision: &Decision, in_place: bool) -> bool {
    decision.chain().any(|Decision { rule, .. }| match (rule.role, rule.strategy) {
        (Role::Backend, Strategy::Cas | Strategy::MaskedCas) => in_place || !rule.defer,
        (Role::Backend, Strategy::Plain) => true,
        (role, _) => role != Role::Backend,
    })
}

fn strategies(decision: &Decision) -> impl Iterator<Item = Strategy> {
    decision.chain().map(|it| it.rule.strategy)
}

/// The heat of each update.
fn measure(updates: &[Access], environment: &Environment) -> Vec<Heat> {
    if let Some(heat) = environment.heat() {
        return vec![heat; updates.len()];
    }
    let blocks: Vec<_> = updates.iter().filter_map(|it| it.instruction().get_parent()).collect();
    llvm::block_profiles(&blocks).into_iter().map(Heat::from).collect()
}

fn left_because(update: Access, why: &str) -> String {
    format!("atomic {} is left to LLVM: {why}", Op::from(update.operation()))
}
