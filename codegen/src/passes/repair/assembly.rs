//! Atomics in inline assembly that is not volatile and names no memory, as in CUDA's `atomicAdd` of
//! a `float4`. LLVM takes such assembly for a pure function, and deletes, merges and hoists it.
//!
//! To tell whether it does so here, two copies of the module are optimised, one with the assembly
//! made volatile, and compared.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;
use std::iter;

use atomcc_rules::model::{Event, Location, Miscompile, Miscompiled, Severity, Ty};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{CallSiteValue, FunctionValue, InstructionValue};

use crate::ir::convert::ty_of;
use crate::ir::events::{Code, Listener};
use crate::ir::source::{FrontEnd, FunctionKind, locate_call};
use crate::ir::written::AtomicCall;
use crate::llvm::{self, Call, InstructionExt, LoopInfo, Metadata, Value};

/// The part of `-O1` that can lose an atomic. It copies no loop, so the two modules stay alike.
const PIPELINE: &CStr = c"function(sroa,early-cse,simplifycfg),ipsccp,\
    cgscc(inline,function-attrs,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    simplifycfg,loop-mssa(loop-rotate,licm),gvn,adce)),globaldce";

/// LLVM keeps metadata of this kind when it moves an instruction.
const NUMBER: &str = "annotation";

/// How often an atomic is in a module, and in how many loops those copies lie in all.
#[derive(Clone, Copy, Default)]
struct Copies {
    count: usize,
    depth: usize,
}

/// Makes all such assembly volatile, and returns whether there was any.
pub fn repair(module: &Module) -> bool {
    let found = llvm::module_instructions(module).filter(|&inst| exposed(inst).is_some());
    found.map(llvm::make_volatile).count() > 0
}

/// Warns of each update that the optimiser is going to lose, and changes nothing.
pub fn diagnose<'ctx>(
    module: &Module<'ctx>,
    front_end: &dyn FrontEnd,
    events: &dyn Listener<'ctx>,
) {
    let is_wrapper = |function: FunctionValue| {
        front_end.function_kind(&llvm::name_of(function)) == FunctionKind::Wrapper
    };
    let uses = Uses::of(module, &is_wrapper);
    let is_optimised = |site: &InstructionValue| !llvm::has_attribute(site.function(), "optnone");
    if !uses.sites.iter().any(is_optimised) {
        return;
    }
    let [Some((origins, needed)), Some((_, left))] =
        [true, false].map(|volatile| optimise_copy(module, &is_wrapper, volatile))
    else {
        return;
    };
    let mut reported = HashSet::new();
    for ((Origin { site, op, ty }, needed), left) in origins.into_iter().zip(needed).zip(left) {
        let how = match () {
            _ if left.count < needed.count => Miscompile::Deleted,
            _ if left.count == needed.count && left.depth < needed.depth => Miscompile::Hoisted,
            _ => continue,
        };
        if reported.insert(site) {
            let (site, found) = (uses.sites[site], Miscompiled { how, op, ty });
            let mut code = Code::of(site);
            // The front end spells the file as Clang's diagnostics do, but may know only the function.
            let agrees = |at: &Location| code.location.as_ref().is_none_or(|it| it.line == at.line);
            code.location = locate_call(site, front_end).filter(agrees).or(code.location);
            events.notify(code, Event::Diagnostic(Severity::NewWarning, &found.message()));
            events.decided(site, Event::Miscompiled(found));
        }
    }
}

fn exposed(instruction: InstructionValue<'_>) -> Option<AtomicCall<'_>> {
    let call = llvm::is_pure_assembly(instruction).then(|| AtomicCall::of(instruction))?;
    call.filter(|call| !call.atomics.is_empty())
}

fn is_exposed_update(instruction: InstructionValue) -> bool {
    exposed(instruction).is_some_and(|call| call.update().is_some())
}

/// The ways from the user's code to such updates.
struct Uses<'ctx> {
    /// The wrappers that hold one, or lead to one.
    wrappers: HashSet<FunctionValue<'ctx>>,
    /// In other functions, the updates and the calls of those wrappers, in the module's order.
    sites: Vec<InstructionValue<'ctx>>,
}

/// One update, as one site reaches it.
struct Origin {
    site: usize,
    op: &'static str,
    ty: Ty,
}

impl<'ctx> Uses<'ctx> {
    fn of(module: &Module<'ctx>, is_wrapper: &dyn Fn(FunctionValue) -> bool) -> Self {
        let mut pending: Vec<_> =
            llvm::module_instructions(module).filter(|&inst| is_exposed_update(inst)).collect();
        let (mut wrappers, mut sites) = (HashSet::new(), HashSet::new());
        while let Some(instruction) = pending.pop() {
            let function = instruction.function();
            if !is_wrapper(function) {
                sites.insert(instruction);
            } else if wrappers.insert(function) {
                pending.extend(llvm::calls_of(function));
            }
        }
        let in_order = llvm::module_instructions(module).filter(|inst| sites.contains(inst));
        Self { wrappers, sites: in_order.take(sites.len()).collect() }
    }

    /// Gives each site its own copies of the wrappers, and numbers the updates.
    fn separate(&self, module: &Module<'ctx>) -> Vec<Origin> {
        let mut origins = Vec::new();
        for (site, &start) in self.sites.iter().enumerate() {
            let (mut pending, mut copies) = (vec![start], HashMap::new());
            while let Some(at) = pending.pop() {
                if let Some(update) = exposed(at).and_then(|call| call.update()) {
                    let number = Metadata::string(at.context(), &origins.len().to_string());
                    at.attach_node(NUMBER, &[number]);
                    let ty = update.ty.unwrap_or_else(|| ty_of(Value::from(at).ty(), module));
                    origins.push(Origin { site, op: update.operation.name(), ty });
                } else if let Some(callee) = llvm::called_function(at)
                    && self.wrappers.contains(&callee)
                {
                    let copy = *copies.entry(callee).or_insert_with(|| {
                        let copy = llvm::private_copy(callee, "");
                        pending.extend(llvm::instructions(copy));
                        copy
                    });
                    let call = Value::from(at);
                    call.set_operand(call.operands().count() - 1, copy.into());
                }
            }
        }
        origins
    }
}

/// The updates, and what is left of each in the functions that are optimised.
fn optimise_copy(
    module: &Module,
    is_wrapper: &dyn Fn(FunctionValue) -> bool,
    volatile: bool,
) -> Option<(Vec<Origin>, Vec<Copies>)> {
    let context = Context::create();
    let module = llvm::copy_module(module, &context)?;
    let origins = Uses::of(&module, is_wrapper).separate(&module);
    if volatile {
        repair(&module);
    }
    llvm::run_module_passes(&module, PIPELINE);
    // The backend also deletes unused assembly that the optimiser keeps because it may not return.
    let returns = context.create_enum_attribute(Attribute::get_named_enum_kind_id("willreturn"), 0);
    let calls = llvm::module_instructions(&module).filter(|&inst| is_exposed_update(inst));
    for call in calls.flat_map(CallSiteValue::try_from) {
        call.add_attribute(AttributeLoc::Function, returns);
    }
    llvm::run_module_passes(&module, c"function(adce)");

    let (kind, mut left) = (context.get_kind_id(NUMBER), vec![Copies::default(); origins.len()]);
    let number = |instruction: InstructionValue| {
        let node = instruction.attachment(kind)?;
        Call::of(instruction)?.assembly()?;
        node.operands()?.first()?.as_string()?.parse::<usize>().ok()
    };
    for function in module.get_functions() {
        let mut loops = None;
        for (at, number) in llvm::instructions(function).filter_map(|it| Some((it, number(it)?))) {
            let loops = &*loops.get_or_insert_with(|| LoopInfo::of(function));
            let nest = iter::successors(loops.around(at), |it| loops.loops().get(it.parent?));
            left[number].count += 1;
            left[number].depth += nest.count();
        }
    }
    Some((origins, left))
}
