//! Building computations on values.

use llvm_sys::core::*;

use super::position::{Builder, UNNAMED};
use crate::llvm::types::Type;
use crate::llvm::value::Value;
use crate::llvm::{FloatPredicate, IntPredicate, Opcode};

impl<'ctx> Builder<'_, 'ctx> {
    pub fn binary(&self, opcode: Opcode, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        assert_eq!(left.ty(), right.ty());
        // SAFETY: all are live, and the operands have one type.
        Value::new(unsafe {
            match opcode {
                // Only these honour `set_strict_fp`.
                Opcode::LLVMFAdd => LLVMBuildFAdd(self.raw, left.0, right.0, UNNAMED),
                Opcode::LLVMFSub => LLVMBuildFSub(self.raw, left.0, right.0, UNNAMED),
                _ => LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED),
            }
        })
    }

    pub fn float_negate(&self, value: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildFNeg(self.raw, value.0, UNNAMED) })
    }

    pub fn freeze(&self, value: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    /// Builds nothing if the value has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'ctx>, to: Type<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildCast(self.raw, opcode, value.0, to.0, UNNAMED) })
    }

    pub fn compare(&self, how: IntPredicate, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildICmp(self.raw, how, left.0, right.0, UNNAMED) })
    }

    pub fn compare_floats(
        &self,
        how: FloatPredicate,
        left: Value<'ctx>,
        right: Value<'ctx>,
    ) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildFCmp(self.raw, how, left.0, right.0, UNNAMED) })
    }

    pub fn select(&self, test: Value<'ctx>, yes: Value<'ctx>, no: Value<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildSelect(self.raw, test.0, yes.0, no.0, UNNAMED) })
    }

    pub fn field(&self, aggregate: Value<'ctx>, index: u32) -> Value<'ctx> {
        // SAFETY: both are live.
        Value::new(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED) })
    }

    /// One of the lanes of a value whose type came from [`Type::lanes`].
    pub fn lane(&self, of: Value<'ctx>, index: u64, lane: Type<'ctx>) -> Value<'ctx> {
        if of.ty() == lane {
            return of;
        }
        let index = self.integer_type(32).constant(index as i64);
        // SAFETY: all are live, and the value is a vector.
        Value::new(unsafe { LLVMBuildExtractElement(self.raw, of.0, index.0, UNNAMED) })
    }

    /// A vector of some scalars of one type; for one, that scalar.
    pub fn join_lanes(&self, lanes: &[Value<'ctx>]) -> Value<'ctx> {
        if let [only] = lanes {
            return *only;
        }
        let empty = lanes[0].ty().lanes(lanes.len() as u64).poison();
        (0..).zip(lanes).fold(empty, |vector, (index, lane)| {
            let index = self.integer_type(32).constant(index);
            // SAFETY: all are live, and the vector has such a lane.
            Value::new(unsafe {
                LLVMBuildInsertElement(self.raw, vector.0, lane.0, index.0, UNNAMED)
            })
        })
    }

    /// The address `bytes` past `pointer`.
    pub fn offset(&self, pointer: Value<'ctx>, mut bytes: Value<'ctx>) -> Value<'ctx> {
        if bytes.as_integer() == Some(0) {
            return pointer;
        }
        let byte = self.integer_type(8).0;
        // SAFETY: all are live, and there is one index.
        Value::new(unsafe { LLVMBuildGEP2(self.raw, byte, pointer.0, &mut bytes.0, 1, UNNAMED) })
    }
}
