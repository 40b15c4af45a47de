//! Building code as a front end does: variables, arrays, `if` and `while`. SROA tidies up after it.

use std::ffi::CStr;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use llvm_sys::{LLVMFastMathAllowReassoc, prelude::LLVMTypeRef};

use super::{Builder, InstructionExt, Metadata, Shape, Type, Value};

/// Private memory that holds one value.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'ctx> {
    pub address: Value<'ctx>,
    pub ty: Type<'ctx>,
}

/// How often the condition of a branch holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Odds {
    Even,
    Rarely,
}

impl<'ctx> Builder<'_, 'ctx> {
    /// Allocates a variable in the frame of the function that the builder stands in.
    pub fn variable(&self, ty: Type<'ctx>, name: &CStr) -> Variable<'ctx> {
        let entry = self.block().get_parent().and_then(|it| it.get_first_basic_block());
        let builder = Self::new(self.module());
        builder.move_to_start(entry.expect("the block is in a function"));
        // SAFETY: both are live.
        let address = Value::new(unsafe { LLVMBuildAlloca(builder.raw, ty.0, name.as_ptr()) });
        Variable { address, ty }
    }

    /// The variable `index` places after `first`, in an array.
    pub fn element(&self, first: Variable<'ctx>, mut index: Value<'ctx>) -> Variable<'ctx> {
        let (ty, base, name) = (first.ty.0, first.address.0, c"".as_ptr());
        // SAFETY: all are live, and there is one index.
        let address = unsafe { LLVMBuildInBoundsGEP2(self.raw, ty, base, &mut index.0, 1, name) };
        Variable { address: Value::new(address), ..first }
    }

    pub fn get(&self, from: Variable<'ctx>) -> Value<'ctx> {
        // SAFETY: all are live.
        Value::new(unsafe { LLVMBuildLoad2(self.raw, from.ty.0, from.address.0, c"".as_ptr()) })
    }

    pub fn set(&self, to: Variable<'ctx>, value: Value<'ctx>) {
        assert_eq!(to.ty, value.ty());
        // SAFETY: all are live.
        unsafe { LLVMBuildStore(self.raw, value.0, to.address.0) };
    }

    /// Builds `if (test) then()`, and goes on after it.
    pub fn when(&self, test: Value<'ctx>, odds: Odds, then: impl FnOnce()) {
        self.either(test, odds, then, || {});
    }

    /// Builds `if (test) then() else otherwise()`, and goes on after it.
    pub fn either(
        &self,
        test: Value<'ctx>,
        odds: Odds,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        let after = self.split(c"after");
        let arms = [c"then", c"else"].map(|name| self.new_block_before(after, name));
        self.branch_with_odds(test, odds, arms);
        self.fill(arms[0], after, then);
        self.fill(arms[1], after, otherwise);
        self.move_to_start(after);
    }

    /// Ends the block with a branch to the first of `arms` if `test` holds, or else to the second.
    pub fn branch_with_odds(&self, test: Value<'ctx>, odds: Odds, arms: [BasicBlock<'ctx>; 2]) {
        let branch = self.branch(test, arms[0], arms[1]);
        if odds == Odds::Rarely {
            let context = self.context();
            let [taken, not_taken] = [1, 63].map(|weight| Metadata::integer(context, weight));
            let weights = [Metadata::string(context, "branch_weights"), taken, not_taken];
            branch.attach(context.get_kind_id("prof"), Some(Metadata::node(context, &weights)));
        }
    }

    /// Builds `while (test()) body()`, and goes on after it. `test`
    /// builds no branch.
    pub fn repeat_while(&self, test: impl FnOnce() -> Value<'ctx>, body: impl FnOnce()) {
        let after = self.split(c"after");
        let [head, rest] = [c"while", c"do"].map(|name| self.new_block_before(after, name));
        self.jump(head);
        self.move_to_end(head);
        self.branch(test(), rest, after);
        self.fill(rest, head, body);
        self.move_to_start(after);
    }

    fn fill(&self, block: BasicBlock<'ctx>, next: BasicBlock<'ctx>, body: impl FnOnce()) {
        self.move_to_end(block);
        self.move_before(self.jump(next));
        body();
    }

    /// Copies an instruction, with its metadata and location, and gives it other operands.
    pub fn copy(
        &self,
        original: InstructionValue<'ctx>,
        operands: &[Value<'ctx>],
    ) -> InstructionValue<'ctx> {
        assert!(
            Value::from(original).operands().map(Value::ty).eq(operands.iter().map(|it| it.ty()))
        );
        // SAFETY: all are live, and each operand takes the place of one of its type.
        unsafe {
            let copy = LLVMInstructionClone(original.as_value_ref());
            (0..).zip(operands).for_each(|(index, it)| LLVMSetOperand(copy, index, it.0));
            LLVMInsertIntoBuilder(self.raw, copy);
            LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(original.as_value_ref()));
            InstructionValue::new(copy)
        }
    }

    /// Calls an intrinsic, which is overloaded on `types`.
    pub fn call(&self, name: &str, types: &[Type<'ctx>], operands: &[Value<'ctx>]) -> Value<'ctx> {
        let mut types: Vec<LLVMTypeRef> = types.iter().map(|it| it.0).collect();
        self.call_intrinsic(name, &mut types, operands)
    }
}

impl<'ctx> Value<'ctx> {
    /// Lets the optimiser reorder a floating-point addition.
    pub fn allow_reassociation(self) -> Self {
        // SAFETY: the value is live, and changed only if it is an instruction that has the flags.
        unsafe {
            if self.as_instruction().is_some() && LLVMCanValueUseFastMathFlags(self.0) != 0 {
                LLVMSetFastMathFlags(self.0, LLVMFastMathAllowReassoc);
            }
        }
        self
    }
}

impl<'ctx> Type<'ctx> {
    pub fn array(self, length: u64) -> Self {
        // SAFETY: the type is live.
        Self::new(unsafe { LLVMArrayType2(self.0, length) })
    }

    /// Zero, or the null pointer.
    pub fn null(self) -> Value<'ctx> {
        // SAFETY: the type is live.
        Value::new(unsafe { LLVMConstNull(self.0) })
    }

    pub fn float(self, value: f64) -> Value<'ctx> {
        assert!(matches!(
            self.shape(),
            Shape::Half | Shape::BFloat | Shape::Float | Shape::WideFloat
        ));
        // SAFETY: the type is a floating-point one.
        Value::new(unsafe { LLVMConstReal(self.0, value) })
    }
}
