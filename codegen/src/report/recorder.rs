//! Keeps a compile's records until it has decided everything.
//!
//! An update that `combine` gathers leaves copies to apply the total, and the lowering pass meets
//! those later. One record stands for both decisions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use atomcc_pragma::AtomicOptions;
use atomcc_pragma::flags::Flags;
use atomcc_rules::model::{CombineDecision, Event, HintDecision, Promise};
use atomcc_rules::rules::Ruling;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};

use super::describe;
use super::locate::UserLine;
use super::record::{self, Atomic, Compile, Finding, Ir, Origin, Setting, Unread};
use super::settle::settle;
use crate::ir::events::Code;
use crate::ir::metadata::Tags;
use crate::ir::reader::Machine;
use crate::ir::source::ORIGINS;
use crate::llvm::{self, InstructionExt};

/// An atomic that `combine` met has this metadata: its number in [`Recorder::combinings`].
const COMBINING: &str = "atomcc-report.combining";

pub struct Recorder {
    command_line: AtomicOptions,
    /// Printing an instruction takes a pass over its function, so it is done only on request.
    lists_ir: bool,
    origins: RefCell<Vec<Vec<Setting>>>,
    combinings: RefCell<Vec<CombineRecord>>,
    /// The indices of the records of each update that is yet to be expanded, by its address.
    unexpanded: RefCell<HashMap<usize, Range<usize>>>,
    /// What was found of each atomic before it was decided, by its address.
    findings: RefCell<HashMap<usize, Finding>>,
    compile: RefCell<Compile>,
    deliver: Box<dyn Fn(&Compile)>,
}

#[derive(Clone)]
enum CombineRecord {
    /// With the indices of its records.
    Done(Range<usize>),
    Refused(String),
    /// It is not under the option, which would gather it.
    Possible(CombineDecision),
}

impl Recorder {
    pub fn new(flags: &Flags, deliver: Box<dyn Fn(&Compile)>) -> Self {
        let (origins, combinings, unexpanded, findings, compile) = Default::default();
        let (command_line, lists_ir) = (flags.options, flags.report_ir);
        Self { command_line, lists_ir, origins, combinings, unexpanded, findings, compile, deliver }
    }

    /// Keeps the options of an atomic, and gives their number.
    pub fn add_origins(&self, settings: Vec<Setting>) -> u32 {
        let mut origins = self.origins.borrow_mut();
        origins.push(settings);
        origins.len() as u32 - 1
    }

    /// Records an event once for each line.
    pub fn record(&self, lines: &[UserLine], code: &Code, event: &Event<Ruling>) {
        if let Event::Hint(HintDecision { key, value, access, applied, reason }) = *event {
            let hint = |line: &UserLine| record::Hint {
                place: line.place.clone(),
                key: key.clone(),
                value: value.clone(),
                access: (*access).into(),
                applied: *applied,
                reason: (*reason).into(),
            };
            self.compile.borrow_mut().hints.extend(lines.iter().map(hint));
        }
        if let Event::Unread(reason) = *event {
            let unread =
                |line: &UserLine| Unread { place: line.place.clone(), reason: reason.into() };
            self.compile.borrow_mut().unread.extend(lines.iter().map(unread));
        }
        let Some(at) = code.instruction else { return };
        if let Event::SplitLock(message) = *event {
            let finding = Finding { name: "split-lock".into(), message: message.into() };
            self.findings.borrow_mut().insert(at.as_value_ref() as usize, finding);
        }
        let mut described =
            describe::atomic(event, self.written(at)).map(|it| describe::with_relaxation(at, it));
        if let (
            Some(atomic),
            Event::Update(_) | Event::Listed(_) | Event::SourceLoop(..) | Event::NoRules { .. },
        ) = (&mut described, event)
        {
            atomic.symbols = vec![llvm::name_of(code.function)];
            atomic
                .findings
                .extend(self.findings.borrow().get(&(at.as_value_ref() as usize)).cloned());
            if atomic.ordering.take_if(|_| has_ordering_chosen_at_run_time(at)).is_some() {
                atomic.reason += "; its ordering is chosen at run time, and this is the costliest";
            }
        }
        if let (Some(access), Event::Listed(listed)) = (&described, event)
            && !listed.operation.is_update()
        {
            self.compile.borrow_mut().accesses.extend(self.on_each(lines, at, access));
        } else if let Event::Combine(decision) = event {
            let done = described.map(|atomic| CombineRecord::Done(self.add(lines, at, atomic)));
            let mut all = self.combinings.borrow_mut();
            at.attach_integer(COMBINING, all.len() as u32);
            all.push(done.unwrap_or_else(|| CombineRecord::Refused(decision.reason())));
        } else if let Event::Combinable(decision) = *event {
            let mut all = self.combinings.borrow_mut();
            at.attach_integer(COMBINING, all.len() as u32);
            all.push(CombineRecord::Possible(decision.clone()));
        } else if let Some(atomic) = described.and_then(|atomic| self.after_combining(at, atomic)) {
            let indices = self.add(lines, at, atomic);
            if let Event::Update(_) = event {
                self.unexpanded.borrow_mut().insert(at.as_value_ref() as usize, indices);
            }
        }
    }

    /// Lists the code that an update became. The update may be erased, and serves as a name only.
    pub fn expanded<'ctx>(
        &self,
        update: InstructionValue,
        code: &dyn Fn() -> Vec<InstructionValue<'ctx>>,
    ) {
        let indices = self.unexpanded.borrow_mut().remove(&(update.as_value_ref() as usize));
        if let Some(indices) = indices.filter(|_| self.lists_ir) {
            let (after, mut compile) = (describe::listing(&code()), self.compile.borrow_mut());
            for ir in compile.atomics[indices].iter_mut().flat_map(|atomic| &mut atomic.ir) {
                ir.after = (after != ir.before).then(|| after.clone());
            }
        }
    }

    /// Delivers the records, and leaves nothing of them in the module.
    pub fn finish(&self, module: &Module, machine: &Machine) {
        for kind in [ORIGINS, COMBINING].map(|name| module.get_context().get_kind_id(name)) {
            llvm::module_instructions(module)
                .for_each(|instruction| instruction.attach(kind, None));
        }
        let triple = llvm::triple(module);
        let target = match machine.cpu.as_str() {
            "" | "generic" => triple.split('-').next().unwrap_or_default(),
            cpu => cpu,
        };
        let mut compile =
            Compile { version: record::VERSION, target: target.into(), ..self.compile.take() };
        settle(&mut compile);
        let Compile { atomics, accesses, unread, hints, .. } = &mut compile;
        let places = atomics.iter_mut().chain(accesses).map(|atomic| &mut atomic.place);
        let places = places.chain(unread.iter_mut().map(|unread| &mut unread.place));
        for place in places.chain(hints.iter_mut().map(|hint| &mut hint.place)) {
            place.target = target.into();
        }
        (self.deliver)(&compile);
    }

    /// Adds a record for each line, and gives their indices.
    fn add(&self, lines: &[UserLine], at: InstructionValue, atomic: Atomic) -> Range<usize> {
        let atomics = &mut self.compile.borrow_mut().atomics;
        atomics.extend(self.on_each(lines, at, &atomic));
        atomics.len() - lines.len()..atomics.len()
    }

    fn on_each(&self, lines: &[UserLine], at: InstructionValue, atomic: &Atomic) -> Vec<Atomic> {
        let ir = self.lists_ir.then(|| Ir { before: describe::listing(&[at]), after: None });
        let combining = self.combining(at);
        let on_line = |line: &UserLine| {
            let (place, heat) = (line.place.clone(), line.heat.name().into());
            let mut own =
                Atomic { place, heat, frequency: line.frequency, ir: ir.clone(), ..atomic.clone() };
            if let Some(CombineRecord::Possible(decision)) = &combining
                && line.is_in_loop
            {
                describe::advise_combining(&mut own, decision);
            }
            if line.has_helper {
                describe::advise_reach(&mut own);
            }
            own
        };
        lines.iter().map(on_line).collect()
    }

    /// The options that somebody wrote for an atomic. They are read from its tags if it has no
    /// [`ORIGINS`]: then Clang or the optimiser made it, or it came as IR.
    fn written(&self, atomic: InstructionValue) -> Vec<Setting> {
        let number = atomic.attached_integer(ORIGINS);
        let recorded = number.and_then(|id| self.origins.borrow().get(id).cloned());
        recorded.unwrap_or_else(|| {
            let tags = Tags::of(atomic.context());
            let tagged = tags.options(atomic);
            let given: Vec<_> = self.command_line.settings().collect();
            let is_promise = |text: String| Promise::ALL.iter().any(|it| it.name() == text);
            let setting = |option @ (name, value)| match given.contains(&option) {
                true => Some(Setting::new(name, value, Origin::CommandLine)),
                // The target's defaults are added later, with any other promise.
                false if is_promise(format!("{name}({value})")) => None,
                false => Some(Setting::new(name, value, Origin::Metadata)),
            };
            self.command_line.overridden_by(tagged).settings().filter_map(setting).collect()
        })
    }

    fn combining(&self, at: InstructionValue) -> Option<CombineRecord> {
        self.combinings.borrow().get(at.attached_integer(COMBINING)?).cloned()
    }

    /// Joins what the lowering pass made of an atomic to what `combine` did. Gives it back unless
    /// it is part of a record already.
    fn after_combining(&self, at: InstructionValue, lowered: Atomic) -> Option<Atomic> {
        let indices = match self.combining(at) {
            None | Some(CombineRecord::Possible(_)) => return Some(lowered),
            Some(CombineRecord::Refused(why)) => {
                let reason = format!("{}; combine is not applied: {why}", lowered.reason);
                return Some(Atomic { reason, ..lowered });
            }
            Some(CombineRecord::Done(indices)) => indices,
        };
        let atomics = &mut self.compile.borrow_mut().atomics[indices];
        // Of several copies, one that is a CAS loop counts.
        for combined in atomics.iter_mut().filter(|atomic| !atomic.has_cas_loop()) {
            combined.applied_as = Some(lowered.lowering);
            (combined.ordering, combined.scope) = (lowered.ordering.clone(), lowered.scope.clone());
            (combined.space, combined.symbols) = (lowered.space.clone(), lowered.symbols.clone());
            combined.findings.clone_from(&lowered.findings);
            combined.options.clone_from(&lowered.options);
            combined.rests_on.truncate(1);
            combined.rests_on.extend_from_slice(&lowered.rests_on);
            if let Some(ir) = &mut combined.ir {
                ir.after = Some(format!("; for the total only\n{}", describe::listing(&[at])));
            }
        }
        None
    }
}

/// Whether the atomic is one arm of the `switch` that Clang writes for an ordering that is not a constant.
fn has_ordering_chosen_at_run_time(atomic: InstructionValue) -> bool {
    let is_other_arm = |other| {
        other != atomic
            && llvm::position(other) == llvm::position(atomic)
            && other.sync_scope().is_some()
    };
    let ends = atomic
        .get_parent()
        .into_iter()
        .flat_map(llvm::predecessors)
        .filter_map(BasicBlock::get_terminator);
    let arms = ends
        .filter(|&end| llvm::position(end) == llvm::position(atomic))
        .flat_map(llvm::successors);
    arms.flat_map(llvm::block_instructions).any(is_other_arm)
}
