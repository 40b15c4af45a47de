//! For a report: what `combine` would do with the updates that are not under it.

use std::collections::HashMap;

use atomcc_pragma::{AtomicOptions, Combine, Cover};
use atomcc_rules::model::{CombineDecision, Event};
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::hazard::Callees;
use super::round::{Round, admit, decision};
use crate::ir::events::{Code, Listener};
use crate::ir::metadata::{self, Tag, Tags};
use crate::ir::reader::{Machine, Reader};
use crate::llvm::{self, Access, LoopInfo, Value};

/// No mark has this number, so it stands for any loop.
const ANY_LOOP: Cover = Cover { source_loop: Some(u32::MAX), callers: false };

/// Plans each function on a scratch copy, under each value. `on` promises less, so it comes last and
/// wins where both would do.
pub fn advise<'ctx>(module: &Module<'ctx>, machine: &Machine, events: &dyn Listener<'ctx>) {
    let mut callees = None;
    for function in module.get_functions().collect::<Vec<_>>() {
        let originals = free_updates(function, module);
        if originals.is_empty() {
            continue;
        }
        events.enter(function);
        let callees = &*callees.get_or_insert_with(|| Callees::of(module));
        let mut found = vec![];
        for combine in [Combine::Reduction(ANY_LOOP), Combine::On(ANY_LOOP)] {
            found.extend(llvm::with_scratch_copy(function, |copy| {
                plan(copy, combine, callees, module, machine)
            }));
        }
        for (index, decision) in &found {
            events.notify(Code::of(originals[*index]), Event::Combinable(decision));
        }
    }
}

/// The updates in loops that have an unused result, and no `combine`.
fn free_updates<'ctx>(
    function: FunctionValue<'ctx>,
    module: &Module<'ctx>,
) -> Vec<InstructionValue<'ctx>> {
    let is_free = |&update: &_| Access::update(update).is_some() && Value::from(update).is_unused();
    let mut updates: Vec<_> = llvm::instructions(function).filter(is_free).collect();
    if !updates.is_empty() {
        let (tags, loops) = (Tags::of(module.get_context()), LoopInfo::of(function));
        updates.retain(|&update| {
            loops.around(update).is_some() && tags.on(update).all(|(tag, _)| tag != Tag::Combine)
        });
    }
    updates
}

/// The decision for each free update that would be gathered, by its index.
fn plan<'ctx>(
    function: FunctionValue<'ctx>,
    combine: Combine,
    callees: &Callees<'ctx>,
    module: &Module<'ctx>,
    machine: &Machine,
) -> Vec<(usize, CombineDecision)> {
    let updates = free_updates(function, module);
    let options = AtomicOptions { combine: Some(combine), ..AtomicOptions::default() };
    updates.iter().for_each(|&update| metadata::apply(update, &options));
    let mut reader = Reader::new(module, machine);
    let Ok(environment) = admit(reader.environment(function), machine) else { return vec![] };
    let (round, _) = Round::first(&reader, &environment);
    let mut planner = round.planner(callees);
    let indices: HashMap<_, _> = updates.into_iter().zip(0..).collect();
    let decisions = round.candidates().filter_map(|candidate| {
        let index = *indices.get(&candidate.instruction())?;
        Some((index, decision(candidate.access, Ok(planner.add(candidate).ok()?), &reader)))
    });
    decisions.collect()
}
