//! Says what each atomic is, and which options would apply to it. It changes no code.

use std::collections::HashMap;

use atomcc_rules::model::{AtomicSite, NotRaised, Op, Order};
use atomcc_rules::rules::{Strategy, decide};
use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;

use super::nests::Nests;
use super::shadow;
use super::target::{Form, Target};
use super::touches::Touches;
use crate::ir::convert::{op_of, order_of};
use crate::ir::early_exit::EarlyExit;
use crate::ir::events::Listener;
use crate::ir::exchange;
use crate::ir::gathered::History;
use crate::ir::metadata::{self, Tag};
use crate::ir::pointer::roots;
use crate::ir::probe::{Counted, Hindrance, Probe, Site};
use crate::ir::reader::Reader;
use crate::ir::trace::{Trace, TracedFrame};
use crate::llvm::{self, Access, InstructionExt, Loop, Opcode, Value};

/// A module's probes. Copies of an atomic that read alike share one.
#[derive(Default)]
pub struct Table<'ctx> {
    pub probes: Vec<Probe>,
    /// Each branch into a loop that is counted.
    pub entries: Vec<Entry<'ctx>>,
    of_sites: HashMap<Site, usize>,
    of_headers: HashMap<BasicBlock<'ctx>, usize>,
}

pub struct Entry<'ctx> {
    pub probe: usize,
    pub branch: InstructionValue<'ctx>,
    /// What its condition must be, if it can go elsewhere too, as the end of another loop can.
    pub taken_if: Option<bool>,
}

/// How to instrument one target.
pub struct Plan<'ctx> {
    pub target: Target<'ctx>,
    pub probe: usize,
    /// Loads whose time is the target's too.
    pub first_loads: Vec<InstructionValue<'ctx>>,
    /// The branch into the outermost loop around it that stays on one thread.
    pub before_loop: Option<InstructionValue<'ctx>>,
}

pub struct Describer<'a, 'ctx> {
    pub reader: Reader<'a, 'ctx>,
    pub events: &'a dyn Listener<'ctx>,
    pub table: Table<'ctx>,
    pub nests: Nests<'ctx>,
    pub touches: Touches<'ctx>,
}

impl<'a, 'ctx> Describer<'a, 'ctx> {
    pub fn new(reader: Reader<'a, 'ctx>, events: &'a dyn Listener<'ctx>) -> Self {
        let (table, nests, touches) = Default::default();
        Self { reader, events, table, nests, touches }
    }

    /// For one function's targets, in their order.
    pub fn plan_all(&mut self, targets: &[Target<'ctx>]) -> Vec<Plan<'ctx>> {
        let mut plans: Vec<_> = targets.iter().map(|&target| self.plan(target)).collect();
        // A routine's time is that of the update whose line it has, or else of the last mark.
        let is_mark = |at: &usize| matches!(targets[*at].form, Form::Gathered(..));
        let marks: Vec<_> = (0..targets.len()).filter(is_mark).collect();
        let position = |at: usize| llvm::position(targets[at].instruction);
        for call in (0..targets.len()).filter(|&at| matches!(targets[at].form, Form::Routine)) {
            let own = marks.iter().find(|&&mark| position(mark) == position(call));
            let mark = own.or(marks.iter().rfind(|&&mark| mark < call)).or(marks.first());
            plans[call] =
                mark.and_then(|&mark| plans[mark].as_ref()).map(|mark| mark.probe).map(|probe| {
                    Plan { target: targets[call], probe, first_loads: vec![], before_loop: None }
                });
        }
        plans.into_iter().flatten().collect()
    }

    fn plan(&mut self, target: Target<'ctx>) -> Option<Plan<'ctx>> {
        self.events.enter(target.instruction.function());
        let (trace, mut first_loads) = (self.events.trace(target.instruction), vec![]);
        let mut site = self.place(target, &trace);
        match target.form {
            Form::Update(update) => self.describe_update(update, &trace, &mut site),
            Form::Exchange(attempt) => {
                first_loads = exchange::first_loads(attempt);
                self.describe_exchange(attempt, &trace, &mut site);
            }
            Form::Call(written) => {
                site.op = written.operation.name().into();
                site.bytes = written.ty.map_or(0, |ty| ty.bits() / 8);
                site.uses_result = !Value::from(target.instruction).is_unused();
            }
            Form::Gathered(_, op) => (site.op, site.counts) = (op.name().into(), Counted::Gathered),
            Form::Routine => return None,
        }
        let before_loop = self.nests.before_loop(target.instruction);
        let (nest, around) = self.nests.around(target.instruction, Some(target.instruction));
        let body = around.first().map(|&index| &nest.loops()[index]);
        // Work that needs the result must wait for it.
        let shadow =
            if site.uses_result { 0 } else { shadow::length(target.instruction, &nest, body) };
        Some(Plan { target, probe: self.table.add_site(site, shadow), first_loads, before_loop })
    }

    /// Where no frame is the user's, the outermost that is no wrapper's stands in.
    fn place(&self, target: Target<'ctx>, trace: &Trace) -> Site {
        let (frames, function) = (&trace.frames, target.instruction.function());
        let helper = || frames.iter().rposition(|frame| !frame.is_wrapper);
        let index = trace.users.or_else(helper).unwrap_or(frames.len().saturating_sub(1));
        let mut site = Site {
            variable: target.address.and_then(variable),
            has_helper: frames.iter().take(index).any(|frame| !frame.is_wrapper),
            is_unoptimized: self.reader.machine.unoptimized,
            ..Site::default()
        };
        if let Some(TracedFrame { at, display_name, .. }) = frames.get(index) {
            let line = if at.line == 0 { at.function.line } else { at.line };
            (site.file, site.line, site.column) = (at.file.clone(), line, at.column);
            site.function.clone_from(display_name);
        } else {
            site.function = llvm::demangle(&llvm::name_of(function));
            site.file = self.reader.module.get_source_file_name().to_string_lossy().into();
            if let Some(at) = metadata::location(target.instruction) {
                (site.file, site.line, site.column) = (at.file, at.line, at.column);
            }
        }
        site
    }

    fn describe_update(&mut self, update: Access<'ctx>, trace: &Trace<'ctx>, site: &mut Site) {
        let (atomic, op) = (update.instruction(), op_of(update));
        self.describe_access(update, op.name(), site);
        site.uses_result = !Value::from(atomic).is_unused();
        if let Some(environment) = self.reader.environment(atomic.function())
            && let Ok(written) = self.reader.site(update, &environment, |_| true)
        {
            let would = |site: AtomicSite, strategies| {
                decide(&site, &environment.processor).is_ok_and(|way| way.uses(strategies))
            };
            let skipping = AtomicSite { skip_unchanged: true, order: Order::Relaxed, ..written };
            site.skips = would(written, Strategy::SKIPS) || EarlyExit::of(atomic).is_some();
            site.may_skip = !site.skips && would(skipping, Strategy::SKIPS);
            site.may_wait = !written.backoff
                && would(AtomicSite { backoff: true, ..written }, &[Strategy::Backoff]);
        }
        match History::of(atomic) {
            Some(History::Applies) => {
                (site.counts, site.may_skip, site.may_wait) = (Counted::Applied, false, false);
            }
            _ if site.uses_result => {}
            _ if !can_gather(update, op, site) => site.hindrance = Some(Hindrance::Unsuited),
            Some(_) if trace.combinable.is_empty() => {
                let (nest, around) = self.nests.around(atomic, None);
                let body = around.first().map(|&index| &nest.loops()[index]);
                site.hindrance = body
                    .map(|body| self.hindrance(body, update, op).unwrap_or(Hindrance::Declined));
            }
            _ => self.cover(update, op, trace, site),
        }
    }

    fn describe_exchange(&mut self, attempt: Access<'ctx>, trace: &Trace<'ctx>, site: &mut Site) {
        let meaning = trace.retried.map(|found| found.update);
        let op = meaning.and_then(Result::ok).map(|(op, _)| op);
        self.describe_access(attempt, op.map_or("cmpxchg", Op::name), site);
        site.uses_result = op.is_none() || exchange::is_result_used(attempt);
        let Some(meaning) = meaning else { return };
        site.counts = Counted::Attempts;
        let is_annotated = self
            .reader
            .tags
            .on(attempt.instruction())
            .any(|(tag, _)| matches!(tag, Tag::SourceLoop | Tag::Backoff));
        site.may_wait = !attempt.is_volatile()
            && !is_annotated
            && !matches!(meaning, Err(NotRaised::NotAnUpdate | NotRaised::AttemptsDiffer));
        let Some(op) = op else { return };
        let is_sum = matches!(op, Op::Add | Op::Sub | Op::FAdd | Op::FSub | Op::Xor);
        site.may_skip = !is_sum && can_gather(attempt, op, site);
        // A minimum's early exit may tell whether it won, which is a use that does not show.
        let is_unconditional = is_sum || matches!(op, Op::And | Op::Or);
        match () {
            _ if site.uses_result => {}
            _ if !can_gather(attempt, op, site) => site.hindrance = Some(Hindrance::Unsuited),
            _ if !is_unconditional => site.hindrance = Some(Hindrance::Conditional),
            _ => self.cover(attempt, op, trace, site),
        }
    }

    fn describe_access(&self, access: Access, op: &str, site: &mut Site) {
        site.op = op.into();
        site.bytes = access.ty().bits(self.reader.module) / 8;
        let order = order_of(access.ordering());
        site.is_ordered = order != Order::Relaxed;
        site.has_chosen_order = site.is_ordered && order != Order::SeqCst;
    }
}

impl<'ctx> Table<'ctx> {
    /// The copies in an unrolled loop differ in their shadows, and must still share a probe.
    fn add_site(&mut self, site: Site, shadow: u32) -> usize {
        let index = *self.of_sites.entry(site).or_insert_with_key(|site| {
            self.probes.push(Probe::Site(site.clone().into()));
            self.probes.len() - 1
        });
        if let Probe::Site(site) = &mut self.probes[index] {
            site.shadow = site.shadow.max(shadow);
        }
        index
    }

    pub fn add_loop(&mut self, body: &Loop<'ctx>) -> usize {
        *self.of_headers.entry(body.header()).or_insert_with(|| {
            let outside = llvm::predecessors(body.header()).filter(|&from| !body.has_block(from));
            let branches = outside.filter_map(BasicBlock::get_terminator);
            self.entries.extend(branches.map(|branch| {
                let is_br = Value::from(branch).opcode() == Some(Opcode::LLVMBr);
                let taken_if = match llvm::successors(branch)[..] {
                    [yes, no] if is_br && yes != no => Some(yes == body.header()),
                    _ => None,
                };
                Entry { probe: self.probes.len(), branch, taken_if }
            }));
            self.probes.push(Probe::Loop);
            self.probes.len() - 1
        })
    }
}

fn can_gather(access: Access, op: Op, site: &Site) -> bool {
    use Op::*;
    let commutes = !matches!(op, Xchg | Nand | UIncWrap | UDecWrap | USubCond | USubSat);
    let is_number = site.bytes <= u64::from(access.alignment()).min(8);
    commutes && is_number && !access.is_volatile() && !site.is_unoptimized
}

pub fn variable(pointer: Value) -> Option<String> {
    let [root] = roots(pointer, |_| false)[..] else { return None };
    Some(llvm::demangle(&root.global_name()?))
}
