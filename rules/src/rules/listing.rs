//! What the machine code has for an atomic that no rule rewrites.

use super::access::predict_access;
use super::decide::predict;
use super::processor::Processor;
use super::reason;
use super::rule::Strategy;
use super::target::arch::Arch;
use crate::model::{
    AccessOp, AccessSite, AtomicSite, Kind, Listed, ListedCode, Op, Operation, Order, Scope, Space,
    Spelling, Ty, WrittenAtomic,
};

/// An atomic on a target that has no rules.
pub fn unknown(
    operation: Operation,
    ty: Option<Ty>,
    spelling: Option<Spelling>,
    reason: String,
) -> Listed {
    Listed { operation, ty, spelling, code: None, is_error: false, reason }
}

/// A load, a store, a fence or a compare-exchange of LLVM's own.
pub fn access(site: &AccessSite, processor: &Processor) -> Listed {
    let ty = Some(site.ty).filter(|_| site.op != AccessOp::Fence);
    let listed = |reason| unknown(site.op.into(), ty, None, reason);
    match predict_access(site, processor) {
        Err(why) => Listed { is_error: true, ..listed(why.into()) },
        Ok(decision) => Listed {
            code: Some(ListedCode {
                kind: decision.kind,
                cost: decision.cost.time(site.result_used),
                cost_is_estimate: decision.cost_is_estimate,
                order: Some(decision.ordering.order),
                scope: decision.ordering.scope,
                space: ty.and(on_gpu(site.space, processor)),
                unfenced_cost: (site.op == AccessOp::CompareExchange
                    && decision.ordering.is_system_wide_fence(processor))
                .then(|| decision.rule.cost.time(site.result_used)),
            }),
            ..listed(decision.reason)
        },
    }
}

/// An atomic of inline assembly or of a call. `space` is where its address is found to point.
pub fn written(
    atomic: &WrittenAtomic,
    spelling: Spelling,
    space: Space,
    result_used: bool,
    processor: &Processor,
) -> Listed {
    let is_gpu = processor.arch.target().is_gpu();
    let site = AccessSite {
        scope: atomic.scope.unwrap_or(if is_gpu { Scope::Device } else { Scope::System }),
        order: atomic.ordering.unwrap_or(Order::SeqCst),
        result_used,
        ..AccessSite::new(
            atomic.operation.access(),
            atomic.ty.unwrap_or(Ty::I32),
            atomic.space.unwrap_or(space),
        )
    };
    let (kind, cost, mut notes) = match spelling {
        Spelling::Library => library_call(atomic, site, processor),
        _ => instruction(atomic, site, processor),
    };
    if spelling != Spelling::Library && atomic.space.is_none() {
        notes.extend(branch_never_taken(atomic, site, processor));
    }
    let space = on_gpu(site.space, processor).filter(|_| site.op != AccessOp::Fence);
    let (order, scope) = (atomic.ordering, site.scope);
    let code = Some(ListedCode {
        kind,
        cost,
        cost_is_estimate: true,
        order,
        scope,
        space,
        unfenced_cost: None,
    });
    let notes: Vec<_> = [format!("it is {spelling}")].into_iter().chain(notes).collect();
    Listed { code, ..unknown(atomic.operation, atomic.ty, Some(spelling), notes.join("; ")) }
}

/// Clang makes the call for a size that has no instruction, or else for a type that is not aligned.
fn library_call(
    atomic: &WrittenAtomic,
    site: AccessSite,
    processor: &Processor,
) -> (Kind, u16, Vec<String>) {
    let op = if site.op == AccessOp::Update { AccessOp::CompareExchange } else { site.op };
    let ty = atomic.ty.unwrap_or(Ty::Huge);
    let like =
        |misaligned| predict_access(&AccessSite { op, ty, misaligned, ..site }, processor).ok();
    let call = [false, true].into_iter().filter_map(like).find(|like| like.kind == Kind::Libcall);
    call.map_or((Kind::Libcall, 0, vec![]), |call| {
        (Kind::Libcall, call.cost.time(true), vec![call.reason])
    })
}

/// It is what it says, unless ptxas makes a loop of it. It costs what the rules give for its like.
fn instruction(
    atomic: &WrittenAtomic,
    site: AccessSite,
    processor: &Processor,
) -> (Kind, u16, Vec<String>) {
    let kind = if atomic.is_exclusive { Kind::LoadLinked } else { Kind::Native };
    if site.op != AccessOp::Update {
        let Ok(like) = predict_access(&site, processor) else { return (kind, 0, vec![]) };
        let notes = Vec::from_iter(like.ordering.note(processor));
        let is_loop = processor.arch == Arch::Nvptx && like.kind == Kind::Cas;
        return match is_loop {
            true => (Kind::Cas, like.cost.time(true), vec![like.reason]),
            false => (kind, like.cost.time(site.result_used), notes),
        };
    }
    let own = match (atomic.operation, site.ty) {
        // A vector's lanes are added as a float is.
        (Operation::Update(_), ty) if ty >= Ty::V2F16 && ty != Ty::Huge => {
            Some((Op::FAdd, Ty::F32))
        }
        (Operation::Update(op), ty) => Some((op, ty)).filter(|_| op.applies_to(ty)),
        _ => None,
    };
    let ruled = |(op, ty)| {
        let AccessSite { scope, order, result_used, space, .. } = site;
        let like = AtomicSite {
            scope,
            order,
            result_used,
            spelled_out: true,
            ..AtomicSite::new(op, ty, space)
        };
        Some((like, predict(&like, processor).ok()?))
    };
    match own.and_then(ruled) {
        Some((like, decision)) if processor.arch == Arch::Nvptx && !decision.has_loop_in_ir() => {
            let kind = if decision.uses(&[Strategy::AssemblerCas]) { Kind::Cas } else { kind };
            (kind, decision.cost.time(site.result_used), reason::notes(&like, &decision, processor))
        }
        _ => {
            let add = ruled((Op::Add, Ty::I32));
            (kind, add.map_or(0, |(_, decision)| decision.cost.time(site.result_used)), vec![])
        }
    }
}

/// ptxas gives a generic instruction a branch for each memory, although only one may be possible.
fn branch_never_taken(
    atomic: &WrittenAtomic,
    site: AccessSite,
    processor: &Processor,
) -> Option<String> {
    let kind_on = |space| instruction(atomic, AccessSite { space, ..site }, processor).0;
    let other = match site.space {
        Space::Global => "a CAS loop for shared memory",
        Space::Shared => "one instruction for global memory",
        _ => return None,
    };
    (kind_on(Space::Global) != kind_on(Space::Shared)).then(|| {
        format!(
            "it names no memory, so the code may also hold {other}, which this address never takes"
        )
    })
}

fn on_gpu(space: Space, processor: &Processor) -> Option<Space> {
    processor.arch.target().is_gpu().then_some(space)
}

/// What an atomic is, and why.
pub fn remark(listed: &Listed) -> String {
    match listed.code {
        Some(code) => {
            format!("{} is {}: {}", subject(listed), reason::noun(code.kind), listed.reason)
        }
        None => format!("{} is left to LLVM: {}", subject(listed), listed.reason),
    }
}

/// Why an atomic does not meet `lowering(native)`. One compare-exchange counts as native even
/// where it is built of LL/SC, since nothing better exists.
pub fn not_native(listed: &Listed) -> Option<String> {
    let kind = listed.code?.kind;
    let is_met = match kind {
        Kind::Native | Kind::Plain => true,
        Kind::Libcall | Kind::Cas => false,
        Kind::LoadLinked => listed.operation == Operation::CompareExchange,
    };
    let (subject, noun) = (subject(listed), reason::noun(kind));
    (!is_met).then(|| {
        format!("lowering(native) cannot be met for {subject}: it needs {noun}: {}", listed.reason)
    })
}

/// What it means that an atomic spans two cache lines.
pub fn split_lock(is_certain: bool, arch: Arch) -> String {
    let spans = if is_certain { "spans" } else { "is not aligned, and may span" };
    let effect = match arch {
        Arch::X86 => {
            "an update then locks the bus, which stalls every core, and a load or store may tear"
        }
        _ => "the processor faults on that",
    };
    format!(
        "this atomic {spans} two cache lines: {effect}; align it, or take it out of the packed struct"
    )
}

fn subject(listed: &Listed) -> String {
    let ty = listed.ty.map(|ty| format!(" {ty}")).unwrap_or_default();
    match listed.code.and_then(|code| code.space).filter(|&space| space != Space::Generic) {
        Some(space) => format!("atomic {}{ty} on {space} memory", listed.operation.name()),
        None => format!("atomic {}{ty}", listed.operation.name()),
    }
}
