//! Keeps a compile's records until it has decided everything.
//!
//! An update that `combine` gathers leaves copies to apply the total, and the lowering pass meets
//! those later. One record stands for both decisions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use atomcc_pragma::AtomicOptions;
use atomcc_pragma::flags::Flags;
use atomcc_rules::model::{Event, HintDecision, Promise};
use atomcc_rules::rules::Ruling;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};

use super::locate::UserLine;
use super::record::{self, Atomic, Compile, Ir, Lowering, Origin, Setting};
use super::{describe, orderings};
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
    compile: RefCell<Compile>,
    deliver: Box<dyn Fn(&Compile)>,
}

#[derive(Clone)]
enum CombineRecord {
    /// With the indices of its records.
    Done(Range<usize>),
    Refused(String),
}

impl Recorder {
    pub fn new(flags: &Flags, deliver: Box<dyn Fn(&Compile)>) -> Self {
        let (origins, combinings, unexpanded, compile) = Default::default();
        let (command_line, lists_ir) = (flags.options, flags.report_ir);
        Self { command_line, lists_ir, origins, combinings, unexpanded, compile, deliver }
    }

    /// Keeps the options of an atomic, and gives their number.
    pub fn add_origins(&self, settings: Vec<Setting>) -> u32 {
        let mut origins = self.origins.borrow_mut();
        origins.push(settings);
        origins.len() as u32 - 1
    }

    /// Records an event once for each line.
    pub fn record(&self, lines: &[UserLine], at: Option<InstructionValue>, event: &Event<Ruling>) {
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
        let Some(at) = at else { return };
        let described = describe::atomic(event, self.written(at));
        if let Event::Combine(decision) = event {
            let done = described.map(|atomic| CombineRecord::Done(self.add(lines, at, atomic)));
            let mut all = self.combinings.borrow_mut();
            at.attach_integer(COMBINING, all.len() as u32);
            all.push(done.unwrap_or_else(|| CombineRecord::Refused(decision.reason())));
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
        share_totals(&mut compile.atomics);
        join_findings(&mut compile.atomics);
        orderings::keep_strongest(&mut compile.atomics);
        orderings::keep_strongest(&mut compile.accesses);
        let atomics = compile.atomics.iter_mut().map(|atomic| &mut atomic.place);
        for place in atomics.chain(compile.hints.iter_mut().map(|hint| &mut hint.place)) {
            place.target = target.into();
        }
        (self.deliver)(&compile);
    }

    /// Adds a record for each line, and gives their indices.
    fn add(&self, lines: &[UserLine], at: InstructionValue, atomic: Atomic) -> Range<usize> {
        let ir = self.lists_ir.then(|| Ir { before: describe::listing(&[at]), after: None });
        let atomics = &mut self.compile.borrow_mut().atomics;
        atomics.extend(lines.iter().map(|line| Atomic {
            place: line.place.clone(),
            heat: line.heat.name().into(),
            frequency: line.frequency,
            ir: ir.clone(),
            ..atomic.clone()
        }));
        atomics.len() - lines.len()..atomics.len()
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

    /// Joins what the lowering pass made of an atomic to what `combine` did. Gives it back unless
    /// it is part of a record already.
    fn after_combining(&self, at: InstructionValue, lowered: Atomic) -> Option<Atomic> {
        let number = at.attached_integer(COMBINING);
        let indices = match number.and_then(|id| self.combinings.borrow().get(id).cloned()) {
            None => return Some(lowered),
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

/// An operator's finding is recorded before anyone knows its lowering. It goes to the later records
/// of that atomic, if there are any.
fn join_findings(atomics: &mut Vec<Atomic>) {
    let is_early = |it: &Atomic| it.lowering == Lowering::Unknown && !it.findings.is_empty();
    let early: Vec<_> = atomics.extract_if(.., |atomic| is_early(atomic)).collect();
    let known = atomics.len();
    for found in early {
        let is_same = |atomic: &&mut Atomic| atomic.place == found.place && atomic.ty == found.ty;
        let mut later = atomics[..known].iter_mut().filter(is_same).peekable();
        if later.peek().is_none() {
            atomics.push(found);
        } else {
            later.for_each(|atomic| atomic.findings.clone_from(&found.findings));
        }
    }
}

/// Updates that share a total are applied by copies of the first.
fn share_totals(atomics: &mut [Atomic]) {
    let mut first: Option<&Atomic> = None;
    for atomic in atomics.iter_mut().filter(|atomic| atomic.lowering == Lowering::Combined) {
        if atomic.applied_as.is_some() {
            first = Some(atomic);
        } else if let Some(first) = first.filter(|first| first.ty == atomic.ty) {
            atomic.applied_as = first.applied_as;
            atomic.rests_on.clone_from(&first.rests_on);
            if let (Some(ir), Some(shared)) = (&mut atomic.ir, &first.ir) {
                ir.after.clone_from(&shared.after);
            }
        }
    }
}
