//! Reads the new value of a CAS loop as an operation on the old one.

use atomcc_rules::model::{NotRaised, Op, Ty};
use inkwell::module::Module;
use inkwell::values::InstructionValue;

use super::copies::source;
use super::values::{called_operation, operand_of};
use crate::ir::convert::ty_of;
use crate::ir::processor::target_of;
use crate::llvm::{InstructionExt, Opcode, Type, Value, function_attribute};

/// `old op operand`, in the type of the cell.
#[derive(Clone, Debug)]
pub struct LoopOperation<'ctx> {
    pub op: Op,
    pub ty: Type<'ctx>,
    /// The operand is the product of these: two of an `llvm.fmuladd` that is not fused, or one. It
    /// may be wider than the cell. A minimum or maximum by comparisons has none: what stays of
    /// its loop is an attempt in which the operand wins, so that is what the exchange would write.
    pub factors: Vec<Value<'ctx>>,
    /// Why the loop's sum may differ in its last digit from one whose operand is rounded first.
    pub inexact: Option<NotRaised>,
}

impl<'ctx> LoopOperation<'ctx> {
    pub fn exact(op: Op, ty: Type<'ctx>, factors: Vec<Value<'ctx>>) -> Self {
        Self { op, ty, factors, inexact: None }
    }

    pub fn of(module: &Module, new: Value<'ctx>, old: Value<'ctx>) -> Result<Self, NotRaised> {
        let (new, old) = (source(new), source(old));
        let ty = new.ty();
        let is_old_by = |cast, value| operand_of(cast, source(value)).map(source) == Some(old);
        let update = if let Some(wide) = operand_of(Opcode::LLVMFPTrunc, new) {
            Self::read(wide, |value| is_old_by(Opcode::LLVMFPExt, value))?.narrowed(module, ty)?
        } else if let Some(wide) = operand_of(Opcode::LLVMTrunc, new) {
            // No high bit of these operations' operands reaches a low bit of the result.
            let is_old = |v| is_old_by(Opcode::LLVMSExt, v) || is_old_by(Opcode::LLVMZExt, v);
            Self { ty, ..Self::read(wide, is_old)? }
        } else {
            Self::read(new, |value| source(value) == old)?
        };
        check_type(module, ty)?;
        let is_fused = update.factors.len() > 1 && new.as_instruction().is_none_or(may_be_fused);
        Ok(Self { inexact: update.inexact.or(is_fused.then_some(NotRaised::Fused)), ..update })
    }

    fn read(new: Value<'ctx>, is_old: impl Fn(Value<'ctx>) -> bool) -> Result<Self, NotRaised> {
        let instruction = new.as_instruction().ok_or(NotRaised::OtherOperation)?;
        let operands: Vec<_> = new.operands().collect();
        let op = match new.opcode() {
            Some(Opcode::LLVMAdd) => Op::Add,
            Some(Opcode::LLVMSub) => Op::Sub,
            Some(Opcode::LLVMAnd) => Op::And,
            Some(Opcode::LLVMOr) => Op::Or,
            Some(Opcode::LLVMXor) => Op::Xor,
            Some(Opcode::LLVMFAdd) => Op::FAdd,
            Some(Opcode::LLVMFSub) => Op::FSub,
            _ if instruction.callee().is_some_and(|name| name.starts_with("llvm.fmuladd.")) => {
                let sum = Self::exact(Op::FAdd, new.ty(), operands[..2].to_vec());
                return if is_old(operands[2]) { Ok(sum) } else { Err(NotRaised::OtherOperation) };
            }
            // An integer's minimum or maximum is `extremum`'s to read.
            _ => (called_operation(instruction).filter(|op| op.is_float()))
                .ok_or(NotRaised::OtherOperation)?,
        };
        let operand = match (is_old(operands[0]), is_old(operands[1])) {
            (true, false) => operands[1],
            (false, true) if !matches!(op, Op::Sub | Op::FSub) => operands[0],
            _ => return Err(NotRaised::OtherOperation),
        };
        Ok(Self::exact(op, new.ty(), vec![operand]))
    }

    /// A sum of two narrow numbers rounds the same by way of a type with over twice their digits.
    fn narrowed(self, module: &Module, ty: Type<'ctx>) -> Result<Self, NotRaised> {
        let narrow = match ((ty_of(ty, module), ty_of(self.ty, module)), &self.factors[..]) {
            ((Ty::F16, Ty::F32) | (Ty::F16 | Ty::F32, Ty::F64), [wide]) => {
                operand_of(Opcode::LLVMFPExt, *wide).or_else(|| wide.exactly_as(ty))
            }
            _ => None,
        };
        match narrow.filter(|value| value.ty() == ty) {
            Some(narrow) => Ok(Self::exact(self.op, ty, vec![narrow])),
            None if matches!(self.op, Op::FAdd | Op::FSub) => {
                Ok(Self { ty, inexact: Some(NotRaised::ExcessPrecision), ..self })
            }
            None => Err(NotRaised::ExcessPrecision),
        }
    }
}

pub fn check_type(module: &Module, ty: Type) -> Result<(), NotRaised> {
    match ty_of(ty, module) {
        Ty::I8 | Ty::I16 | Ty::I32 | Ty::I64 | Ty::F16 | Ty::F32 | Ty::F64 => Ok(()),
        _ => Err(NotRaised::OtherType),
    }
}

/// Whether the processor may have an instruction for an `llvm.fmuladd`.
fn may_be_fused(call: InstructionValue) -> bool {
    let features = function_attribute(call.function(), "target-features");
    target_of(call).is_none_or(|target| target.may_fuse(features.as_deref()))
}
