//! Tells the runtime when a covered loop begins and ends.
//!
//! A loop is covered, for the updates that a [`Mark`] bounds, if it leads to one and lacks the mark.
//! The runtime joins the loops of the functions on its stack, as inlining would. It goes no further
//! out than a function that has the mark, or that may be called through a pointer.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter;

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::interface::{CALLERS, Region};
use super::promises::Promises;
use super::runtime::{Runtime, is_only_called};
use crate::ir::loop_mark::{self, Mark};
use crate::llvm::{self, Effects, InstructionExt, LoopInfo};

/// The ways to the module's updates.
pub struct Covers<'ctx> {
    functions: HashMap<FunctionValue<'ctx>, BTreeMap<Mark, Reach<'ctx>>>,
}

/// How one function leads to the updates that one mark bounds.
#[derive(Default)]
struct Reach<'ctx> {
    updates: HashSet<InstructionValue<'ctx>>,
    callees: HashSet<FunctionValue<'ctx>>,
    /// No loop of a caller covers them.
    is_closed: bool,
}

/// The covered loops of one function.
pub struct Frames<'ctx> {
    nest: Option<LoopInfo<'ctx>>,
    /// Each loop by its index, before those inside it.
    loops: Vec<(usize, Mark, Region)>,
    /// The calls that lead to an update, and that no loop covers.
    bounds: Vec<(InstructionValue<'ctx>, Mark)>,
    closed: HashSet<Mark>,
}

impl<'ctx> Covers<'ctx> {
    pub fn of(module: &Module<'ctx>, promises: &Promises) -> Self {
        let marks = loop_mark::all(module).into_iter();
        let marks: HashSet<_> = marks.map(|(call, mark)| (call.function(), mark)).collect();
        let mut functions = HashMap::<_, BTreeMap<_, Reach>>::new();
        let mut pending = vec![];
        for update in llvm::module_instructions(module) {
            for mark in
                promises.combine(update).into_iter().flat_map(|it| Mark::bounding(it.cover()))
            {
                let reach = functions.entry(update.function()).or_default().entry(mark);
                reach.or_default().updates.insert(update);
                pending.push((update.function(), mark));
            }
        }
        let mut met = HashSet::new();
        while let Some(key @ (function, mark)) = pending.pop() {
            if !met.insert(key) {
                continue;
            }
            let is_closed = marks.contains(&key) || !is_only_called(function);
            functions.entry(function).or_default().entry(mark).or_default().is_closed = is_closed;
            for caller in llvm::calls_of(function).filter(|_| !is_closed).map(|it| it.function()) {
                let reach = functions.entry(caller).or_default().entry(mark);
                reach.or_default().callees.insert(function);
                pending.push((caller, mark));
            }
        }
        Self { functions }
    }

    pub fn leads_to_update(&self, function: FunctionValue<'ctx>) -> bool {
        self.functions.contains_key(&function)
    }

    /// Gives each loop one way in, and ways out that are its own, those of exceptions among them.
    pub fn prepare(&self, function: FunctionValue<'ctx>) {
        let Some(reaches) = self.functions.get(&function) else { return };
        let nest = LoopInfo::of(function);
        let mut by_loop = BTreeMap::<_, Vec<_>>::new();
        for call in llvm::instructions(function).filter(|&it| llvm::is_call(it)) {
            let id = call.get_parent().and_then(|block| nest.index_of(block));
            let is_bound = || reaches.values().any(|it| it.is_closed && it.is_called_by(call));
            if Effects::of(call).unwinds
                && !llvm::is_must_tail(call)
                && (id.is_some() || is_bound())
            {
                by_loop.entry(id).or_default().push(call);
            }
        }
        by_loop.values().for_each(|calls| _ = llvm::expose_unwinding(calls));
        llvm::run_function_passes(function, c"loop-simplify");
    }
}

impl<'ctx> Reach<'ctx> {
    fn is_called_by(&self, call: InstructionValue<'ctx>) -> bool {
        llvm::called_function(call).is_some_and(|callee| self.callees.contains(&callee))
    }
}

impl<'ctx> Frames<'ctx> {
    pub fn of(covers: &Covers<'ctx>, function: FunctionValue<'ctx>) -> Self {
        let reaches = covers.functions.get(&function);
        let nest = reaches.map(|_| LoopInfo::of(function));
        let mut frames = Self { nest, loops: vec![], bounds: vec![], closed: HashSet::new() };
        for (&mark, reach) in reaches.into_iter().flatten() {
            frames.add(function, mark, reach);
        }
        // Of two frames for one loop, the source loop's comes first: no library's code applies it.
        frames.loops.sort_by_key(|&(id, mark, _)| (id, mark));
        frames
    }

    /// Whether a loop that lacks the mark can be running when the update is made.
    pub fn may_cover(&self, update: InstructionValue<'ctx>, mark: Mark) -> bool {
        !self.closed.contains(&mark) || self.is_inside(update, mark)
    }

    /// The header of the innermost covered loop around an instruction.
    pub fn header_around(&self, instruction: InstructionValue<'ctx>) -> Option<BasicBlock<'ctx>> {
        let loops = self.nest.as_ref()?.loops();
        let covered = self.loops.iter().map(|&(id, ..)| &loops[id]);
        covered.rev().find(|body| body.defines(instruction.into())).map(|body| body.header())
    }

    pub fn instrument(&self, runtime: &Runtime<'_, 'ctx>) {
        let (builder, loops) =
            (runtime.builder, self.nest.as_ref().map_or(&[][..], LoopInfo::loops));
        let enter = |mark, region: Region| {
            runtime.call_in_thread(
                "enter",
                &[key(runtime, mark), region as u64].map(|it| runtime.number(it)),
            )
        };
        for &(id, mark, region) in &self.loops {
            let body = &loops[id];
            let entry = body.preheader.and_then(BasicBlock::get_terminator);
            builder.move_before(entry.expect("`add` takes no other loop"));
            let (depth, mut met) = (enter(mark, region), HashSet::new());
            let next = body
                .blocks()
                .iter()
                .filter_map(|it| it.get_terminator())
                .flat_map(llvm::successors);
            for exit in next.filter(|&block| !body.has_block(block) && met.insert(block)) {
                runtime.move_to_body(llvm::first_non_phi(exit));
                runtime.call_in_thread("leave", &[depth]);
            }
        }
        for &(call, mark) in &self.bounds {
            builder.move_before(call);
            let depth = enter(mark, Region::Bound);
            // Other calls share the landing pad, and leave no frame there.
            if let Some(&pad) = llvm::successors(call).get(1) {
                let (slot, none) =
                    (builder.variable(depth.ty(), c"depth"), runtime.number(u64::MAX));
                builder.set(slot, depth);
                runtime.move_to_entry(call.function());
                builder.set(slot, none);
                runtime.move_to_body(llvm::first_non_phi(pad));
                runtime.call_in_thread("leave", &[builder.get(slot)]);
                builder.set(slot, none);
                runtime.move_after(call).inspect(|()| builder.set(slot, none));
            }
            runtime.move_after(call).inspect(|()| _ = runtime.call_in_thread("leave", &[depth]));
        }
    }

    fn add(&mut self, function: FunctionValue<'ctx>, mark: Mark, reach: &Reach<'ctx>) {
        let loops = self.nest.as_ref().map_or(&[][..], LoopInfo::loops);
        let mut covered = HashSet::new();
        for (id, body) in loops.iter().enumerate().filter(|(_, body)| body.preheader.is_some()) {
            let has = |test: &dyn Fn(_) -> bool| body.instructions().any(test);
            // A loop inside the lambda is none of its callers'.
            let has_update = has(&|at| reach.updates.contains(&at))
                && (mark != Mark::Callers || has(&|at| loop_mark::may_be(at, Mark::UsersCode)));
            if (has_update || has(&|at| reach.is_called_by(at)))
                && !has(&|at| loop_mark::may_be(at, mark) || is_suspension(at))
            {
                let mut around = iter::successors(body.parent, |&id| loops[id].parent);
                let is_last = reach.is_closed && !around.any(|id| covered.contains(&id));
                let region = if is_last { Region::OutermostLoop } else { Region::InnerLoop };
                self.loops.push((id, mark, region));
                covered.insert(id);
            }
        }
        if reach.is_closed {
            let calls = llvm::instructions(function).filter(|&call| reach.is_called_by(call));
            let bare =
                calls.filter(|&call| !self.is_inside(call, mark) && !llvm::is_must_tail(call));
            let bounds: Vec<_> = bare.map(|call| (call, mark)).collect();
            self.bounds.extend(bounds);
            self.closed.insert(mark);
        }
    }

    fn is_inside(&self, instruction: InstructionValue<'ctx>, mark: Mark) -> bool {
        let loops = self.nest.as_ref().map_or(&[][..], LoopInfo::loops);
        self.loops.iter().any(|&(id, own, _)| own == mark && loops[id].defines(instruction.into()))
    }
}

/// What the runtime knows a mark's loops by. Each translation unit numbers its own.
pub fn key(runtime: &Runtime, mark: Mark) -> u64 {
    match mark {
        Mark::Loop(number) => (runtime.unit() | 1) << 32 | u64::from(number),
        _ => CALLERS,
    }
}

fn is_suspension(instruction: InstructionValue) -> bool {
    llvm::calls_any(instruction, &["llvm.coro.suspend"])
}
