//! Unrolls the paused version and the array version of a loop.
//!
//! The end of a pause is an exit, and so is each miss of the array. LLVM leaves a loop with several
//! exits rolled or, if asked, keeps the test of the counter in each copy. Either way a tiny loop runs
//! far behind Clang's, or one written by hand.

use inkwell::basic_block::BasicBlock;
use inkwell::values::{FunctionValue, InstructionValue};

use crate::ir::routine;
use crate::llvm::{self, Clones, InstructionExt, Loop, LoopInfo, Metadata};

/// The size that a version is unrolled to, counted before it is simplified.
const UNROLLED_INSTRUCTIONS: usize = 1000;

/// The most versions to unroll in a function. Each takes a pass over all of it.
const MAX_UNROLLED: usize = 24;

/// The loop property that holds the number of copies, from [`mark`] until [`run`].
const COPIES: &str = "atomcc.unroll.count";

/// Marks the clone of a loop, which is not yet in a form that can be unrolled.
pub fn mark<'ctx>(body: &Loop<'ctx>, clones: &Clones<'ctx>) -> Option<()> {
    let context = body.header().get_context();
    let (latch, mut properties) = only_latch(body)?;
    let mut names = properties.iter().filter_map(name);
    // A call costs more than the tests do. What the user asked for stands.
    let is_users =
        |callee| !routine::is_routine(callee) && !llvm::name_of(callee).starts_with("llvm.");
    let count = (UNROLLED_INSTRUCTIONS / body.instructions().count()).min(8);
    if count < 2
        || llvm::successors(latch) != [body.header()]
        || names.any(|name| name != "llvm.loop.mustprogress")
        || body.instructions().filter_map(llvm::called_function).any(is_users)
    {
        return None;
    }
    let count = Metadata::integer(context, 1 << count.ilog2());
    properties.push(Metadata::node(context, &[Metadata::string(context, COPIES), count]));
    set_properties(clones.instruction(latch), &properties);
    Some(())
}

/// Unrolls the marked loops, once their variables are in registers again.
pub fn run(function: FunctionValue) {
    let mut marked = vec![];
    for body in LoopInfo::of(function).loops() {
        let Some((latch, mut properties)) = only_latch(body) else { continue };
        let is_mark = |property: &_| name(property).is_some_and(|name| name == COPIES);
        if let Some(at) = properties.iter().position(is_mark)
            && llvm::successors(latch).contains(&body.header())
        {
            let count = properties.remove(at).operands().and_then(|parts| parts[1].as_integer());
            set_properties(latch, &properties);
            marked.extend(count.map(|count| (body.header(), count as u32)));
        }
    }
    marked.into_iter().take(MAX_UNROLLED).for_each(|(header, count)| llvm::unroll(header, count));
}

/// The branch that has the loop's properties, and those. Where there are two, one is an inner loop's.
fn only_latch<'ctx>(body: &Loop<'ctx>) -> Option<(InstructionValue<'ctx>, Vec<Metadata<'ctx>>)> {
    let kind = body.header().get_context().get_kind_id("llvm.loop");
    let branches = body.blocks().iter().copied().filter_map(BasicBlock::get_terminator);
    let mut latches = branches.filter_map(|branch| Some((branch, branch.attachment(kind)?)));
    let (latch, id) = latches.next().filter(|_| latches.next().is_none())?;
    Some((latch, id.operands()?.split_off(1)))
}

fn set_properties<'ctx>(latch: InstructionValue<'ctx>, properties: &[Metadata<'ctx>]) {
    let context = latch.context();
    latch.attach(context.get_kind_id("llvm.loop"), Some(Metadata::loop_id(context, properties)));
}

fn name(property: &Metadata) -> Option<String> {
    property.as_position().is_none().then(|| property.operands()?.first()?.as_string())?
}
