//! Reads the new value of a CAS loop as an operation on the old one.

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::reason::Reason;
use super::term::source;
use crate::llvm::{InstructionExt, Opcode, Shape, Type, Value, function_attribute};
use crate::site::{Op, Ty};
use crate::target::Arch;

/// `old op operand`, in the type of the cell.
#[derive(Clone, Debug)]
pub struct Update<'ctx> {
    pub op: Op,
    pub ty: Type<'ctx>,
    /// The operand is the product of these: two of an `llvm.fmuladd` that is not fused, or one.
    pub factors: Vec<Value<'ctx>>,
}

impl<'ctx> Update<'ctx> {
    pub fn of(module: &Module, new: Value<'ctx>, old: Value<'ctx>) -> Result<Self, Reason> {
        let (new, old) = (source(new), source(old));
        let ty = new.ty();
        let update = match operand_of(Opcode::LLVMFPTrunc, new) {
            Some(wide) => {
                let is_old = |it| operand_of(Opcode::LLVMFPExt, it).map(source) == Some(old);
                Self::read(wide, is_old)?.narrowed(module, ty)?
            }
            None => Self::read(new, |it| source(it) == old)?,
        };
        if !matches!(Ty::of(ty, module), Ty::F16 | Ty::F32 | Ty::F64) {
            return Err(Reason::OtherType);
        }
        let is_fused = update.factors.len() > 1 && new.as_instruction().is_none_or(may_be_fused);
        if is_fused { Err(Reason::Fused) } else { Ok(update) }
    }

    fn read(new: Value<'ctx>, is_old: impl Fn(Value<'ctx>) -> bool) -> Result<Self, Reason> {
        let instruction = new.as_instruction().ok_or(Reason::OtherOperation)?;
        let operands: Vec<_> = new.operands().collect();
        let op = match new.opcode() {
            Some(Opcode::LLVMFAdd) => Op::FAdd,
            Some(Opcode::LLVMFSub) => Op::FSub,
            Some(Opcode::LLVMSelect) if is_float(new.ty()) => {
                return Err(Reason::ChoosesByComparing);
            }
            _ if instruction.callee().is_some_and(|it| it.starts_with("llvm.fmuladd.")) => {
                let sum = Self { op: Op::FAdd, ty: new.ty(), factors: operands[..2].to_vec() };
                return if is_old(operands[2]) { Ok(sum) } else { Err(Reason::OtherOperation) };
            }
            _ => called_operation(instruction).ok_or(Reason::OtherOperation)?,
        };
        let operand = match (is_old(operands[0]), is_old(operands[1])) {
            (true, false) => operands[1],
            (false, true) if op != Op::FSub => operands[0],
            _ => return Err(Reason::OtherOperation),
        };
        Ok(Self { op, ty: new.ty(), factors: vec![operand] })
    }

    /// A sum of two narrow numbers rounds the same by way of a type with over twice their digits.
    fn narrowed(self, module: &Module, ty: Type<'ctx>) -> Result<Self, Reason> {
        let types = (Ty::of(ty, module), Ty::of(self.ty, module));
        let ((Ty::F16, Ty::F32) | (Ty::F16 | Ty::F32, Ty::F64), [wide]) =
            (types, &self.factors[..])
        else {
            return Err(Reason::ExcessPrecision);
        };
        let narrow = operand_of(Opcode::LLVMFPExt, *wide).or_else(|| wide.exactly_as(ty));
        let narrow = narrow.filter(|it| it.ty() == ty).ok_or(Reason::ExcessPrecision)?;
        Ok(Self { op: self.op, ty, factors: vec![narrow] })
    }
}

/// Whether the processor may have an instruction for an `llvm.fmuladd`. Clang lists every feature
/// of an x86 function, and the prefix covers FMA4 too.
fn may_be_fused(call: InstructionValue) -> bool {
    let features = function_attribute(call.function(), "target-features");
    Arch::of(&call.triple()) != Some(Arch::X86) || features.is_none_or(|it| it.contains("+fma"))
}

/// The minimum or maximum that a call computes.
pub fn called_operation(call: InstructionValue) -> Option<Op> {
    let callee = call.callee()?;
    // CUDA's fmin and fmax. Their bodies make sense only to the backend.
    let is_nvptx = || Arch::of(&call.triple()) == Some(Arch::Nvptx);
    match callee.rsplit_once('.').map_or(&*callee, |(name, _type)| name) {
        "llvm.minnum" => Some(Op::FMin),
        "llvm.maxnum" => Some(Op::FMax),
        "llvm.minimum" => Some(Op::FMinimum),
        "llvm.maximum" => Some(Op::FMaximum),
        "__nv_fminf" | "__nv_fmin" if is_nvptx() => Some(Op::FMin),
        "__nv_fmaxf" | "__nv_fmax" if is_nvptx() => Some(Op::FMax),
        _ => None,
    }
}

pub fn is_float(ty: Type) -> bool {
    matches!(ty.shape(), Shape::Half | Shape::BFloat | Shape::Float | Shape::WideFloat)
}

pub fn operand_of(cast: Opcode, value: Value<'_>) -> Option<Value<'_>> {
    value.operands().next().filter(|_| value.opcode() == Some(cast))
}
