//! Reads the new value of a CAS loop as an operation on the old one.

use atomcc_rules::model::{NotRaised, Op, Ty};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::values::{called_operation, operand_of, source};
use crate::ir::convert::ty_of;
use crate::ir::processor::target_of;
use crate::llvm::{InstructionExt, Opcode, Type, Value, function_attribute};

/// `old op operand`, in the type of the cell.
#[derive(Clone, Debug)]
pub struct LoopOperation<'ctx> {
    pub op: Op,
    pub ty: Type<'ctx>,
    /// The operand is the product of these: two of an `llvm.fmuladd` that is not fused, or one.
    pub factors: Vec<Value<'ctx>>,
}

impl<'ctx> LoopOperation<'ctx> {
    pub fn of(module: &Module, new: Value<'ctx>, old: Value<'ctx>) -> Result<Self, NotRaised> {
        let (new, old) = (source(new), source(old));
        let ty = new.ty();
        let update = match operand_of(Opcode::LLVMFPTrunc, new) {
            Some(wide) => {
                let is_old = |value| operand_of(Opcode::LLVMFPExt, value).map(source) == Some(old);
                Self::read(wide, is_old)?.narrowed(module, ty)?
            }
            None => Self::read(new, |value| source(value) == old)?,
        };
        if !matches!(ty_of(ty, module), Ty::F16 | Ty::F32 | Ty::F64) {
            return Err(NotRaised::OtherType);
        }
        let is_fused = update.factors.len() > 1 && new.as_instruction().is_none_or(may_be_fused);
        if is_fused { Err(NotRaised::Fused) } else { Ok(update) }
    }

    fn read(new: Value<'ctx>, is_old: impl Fn(Value<'ctx>) -> bool) -> Result<Self, NotRaised> {
        let instruction = new.as_instruction().ok_or(NotRaised::OtherOperation)?;
        let operands: Vec<_> = new.operands().collect();
        let op = match new.opcode() {
            Some(Opcode::LLVMFAdd) => Op::FAdd,
            Some(Opcode::LLVMFSub) => Op::FSub,
            Some(Opcode::LLVMSelect) if new.ty().is_float() => {
                return Err(NotRaised::ChoosesByComparing);
            }
            _ if instruction.callee().is_some_and(|name| name.starts_with("llvm.fmuladd.")) => {
                let sum = Self { op: Op::FAdd, ty: new.ty(), factors: operands[..2].to_vec() };
                return if is_old(operands[2]) { Ok(sum) } else { Err(NotRaised::OtherOperation) };
            }
            _ => called_operation(instruction).ok_or(NotRaised::OtherOperation)?,
        };
        let operand = match (is_old(operands[0]), is_old(operands[1])) {
            (true, false) => operands[1],
            (false, true) if op != Op::FSub => operands[0],
            _ => return Err(NotRaised::OtherOperation),
        };
        Ok(Self { op, ty: new.ty(), factors: vec![operand] })
    }

    /// A sum of two narrow numbers rounds the same by way of a type with over twice their digits.
    fn narrowed(self, module: &Module, ty: Type<'ctx>) -> Result<Self, NotRaised> {
        let types = (ty_of(ty, module), ty_of(self.ty, module));
        let ((Ty::F16, Ty::F32) | (Ty::F16 | Ty::F32, Ty::F64), [wide]) =
            (types, &self.factors[..])
        else {
            return Err(NotRaised::ExcessPrecision);
        };
        let narrow = operand_of(Opcode::LLVMFPExt, *wide).or_else(|| wide.exactly_as(ty));
        let narrow = narrow.filter(|value| value.ty() == ty).ok_or(NotRaised::ExcessPrecision)?;
        Ok(Self { op: self.op, ty, factors: vec![narrow] })
    }
}

/// Whether the processor may have an instruction for an `llvm.fmuladd`.
fn may_be_fused(call: InstructionValue) -> bool {
    let features = function_attribute(call.function(), "target-features");
    target_of(call).is_none_or(|target| target.may_fuse(features.as_deref()))
}
