//! Finds a loop that evidently breaks the promise that `combine` would need of it.

use std::collections::{HashMap, HashSet};

use atomcc_rules::model::Op;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;

use crate::ir::convert::op_of;
use crate::ir::exchange;
use crate::ir::pointer::are_found_alike;
use crate::llvm::{self, Access, AccessKind, Address, Loop, Value};

/// How many instructions to look at in the functions that one loop calls.
const MAX_CALLED: usize = 5_000;

/// What an access does to its cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Touch {
    /// An update whose result is unused. A subtraction counts as an add.
    Update(Op),
    Other,
}

/// The bases of a loop's addresses, by the constant offset from them.
type Touched<'ctx> = HashMap<u64, HashSet<(Value<'ctx>, Touch)>>;

/// By a loop's header.
#[derive(Default)]
pub struct Touches<'ctx>(HashMap<BasicBlock<'ctx>, Touched<'ctx>>);

impl<'ctx> Touches<'ctx> {
    /// Whether the loop, or a function that it calls, does anything but `op` to the variable,
    /// member or array that `pointer` is in.
    pub fn has_other(
        &mut self,
        body: &Loop<'ctx>,
        (pointer, op): (Value<'ctx>, Op),
        module: &Module,
    ) -> bool {
        let touched = self.0.entry(body.header()).or_insert_with(|| touched(body, module));
        let own = Address::of(pointer, module);
        let mut alike = touched.get(&own.offset).into_iter().flatten();
        alike.any(|&(base, touch)| touch != update(op) && are_found_alike(base, own.base))
    }
}

fn touched<'ctx>(body: &Loop<'ctx>, module: &Module) -> Touched<'ctx> {
    let (mut code, mut called): (Vec<_>, _) = (body.instructions().collect(), HashSet::new());
    let (most, mut next) = (code.len() + MAX_CALLED, 0);
    while let Some(&instruction) = code.get(next) {
        if let Some(callee) = llvm::called_function(instruction).filter(|&it| called.insert(it)) {
            code.extend(llvm::instructions(callee).take(most - code.len()));
        }
        next += 1;
    }
    let accesses = code.into_iter().filter_map(Access::of);
    // A CAS loop that hands nothing on is an update too, though its kind does not show here.
    let attempts = accesses.clone().filter(|&access| {
        access.kind() == AccessKind::CompareExchange && !exchange::is_result_used(access)
    });
    let in_cas_loops: HashSet<_> = attempts
        .flat_map(|it| exchange::first_loads(it).into_iter().chain([it.instruction()]))
        .collect();
    let mut touched = Touched::new();
    for access in accesses.filter(|access| !in_cas_loops.contains(&access.instruction())) {
        let is_blind =
            access.kind() == AccessKind::Update && Value::from(access.instruction()).is_unused();
        let touch = if is_blind { update(op_of(access)) } else { Touch::Other };
        let Address { base, offset, .. } = Address::of(access.pointer(), module);
        touched.entry(offset).or_default().insert((base, touch));
    }
    touched
}

fn update(op: Op) -> Touch {
    Touch::Update(match op {
        Op::Sub => Op::Add,
        Op::FSub => Op::FAdd,
        _ => op,
    })
}
