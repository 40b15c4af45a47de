//! LLVM's operations, types and block frequencies, in the model's terms.

use atomcc_rules::model::{Heat, MemoryOp, Op, Order, Ty};
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::llvm::{self, Access, AccessKind, BlockProfile, Ordering, Shape, Type};

/// The operation of an `atomicrmw`.
pub fn op_of(update: Access) -> Op {
    Op::named(update.operation()).expect("the model has each of LLVM's operations")
}

pub fn memory_op(access: Access) -> MemoryOp {
    match access.kind() {
        AccessKind::Load => MemoryOp::Load,
        AccessKind::Store => MemoryOp::Store,
        AccessKind::Update => MemoryOp::Update,
        AccessKind::CompareExchange => MemoryOp::CompareExchange,
    }
}

/// An unordered access counts as relaxed.
pub fn order_of(ordering: Ordering) -> Order {
    match ordering {
        Ordering::LLVMAtomicOrderingAcquire => Order::Acquire,
        Ordering::LLVMAtomicOrderingRelease => Order::Release,
        Ordering::LLVMAtomicOrderingAcquireRelease => Order::AcqRel,
        Ordering::LLVMAtomicOrderingSequentiallyConsistent => Order::SeqCst,
        _ => Order::Relaxed,
    }
}

pub fn ty_of(ty: Type, module: &Module) -> Ty {
    let shape = ty.shape();
    match (shape, ty.bits(module)) {
        (Shape::Half, _) => Ty::F16,
        (Shape::BFloat, _) => Ty::BF16,
        (Shape::Float, _) => Ty::F32,
        (Shape::WideFloat, 64) => Ty::F64,
        (Shape::WideFloat, 128) => Ty::F128,
        (Shape::Vector(element), 32) if element.shape() == Shape::Half => Ty::V2F16,
        (Shape::Vector(element), 32) if element.shape() == Shape::BFloat => Ty::V2BF16,
        (Shape::Vector(element), 128) if element.bits(module) == 128 => Ty::F128,
        (Shape::Vector(_), 16) => Ty::Vec16,
        (Shape::Vector(_), 32) => Ty::Vec32,
        (Shape::Vector(_), 64) => Ty::Vec64,
        (Shape::Vector(_), 128) => Ty::Vec128,
        (_, bits) => Ty::integer(bits),
    }
}

/// A profile's verdict if there is one, else by runs for each call of the function.
pub fn block_heat(block: BlockProfile) -> Heat {
    match block {
        BlockProfile { hot: true, .. } => Heat::Hot,
        BlockProfile { cold: true, .. } => Heat::Cold,
        // `__builtin_expect` makes a branch 1 in 2,000; a few nested `if`s stay above this.
        BlockProfile { frequency: ..0.002, .. } => Heat::Cold,
        BlockProfile { frequency: 8.0.., .. } => Heat::Hot,
        _ => Heat::Warm,
    }
}

/// The heat of all a function's code, if its attributes settle that.
pub fn function_heat(function: FunctionValue) -> Option<Heat> {
    ["optsize", "minsize", "cold"]
        .iter()
        .any(|name| llvm::has_attribute(function, name))
        .then_some(Heat::Cold)
}
