//! Building code as a front end does: variables, arrays, `if` and `while`. SROA tidies up after it.

use std::ffi::CStr;

use inkwell::basic_block::BasicBlock;
use llvm_sys::core::*;

use super::position::Builder;
use crate::llvm::instruction::InstructionExt;
use crate::llvm::metadata::Metadata;
use crate::llvm::types::Type;
use crate::llvm::value::Value;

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
    /// So seldom that LLVM unrolls a loop as if it had no such exit.
    HardlyEver,
}

impl<'ctx> Builder<'_, 'ctx> {
    /// Allocates a variable in the frame of the function that the builder stands in.
    pub fn variable(&self, ty: Type<'ctx>, name: &CStr) -> Variable<'ctx> {
        let entry = self.function().get_first_basic_block();
        let builder = Self::new(self.module());
        builder.move_to_start(entry.expect("the function has a body"));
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
        let against = match odds {
            Odds::Even => return,
            Odds::Rarely => 63,
            Odds::HardlyEver => 2000,
        };
        let context = self.context();
        let [taken, not_taken] = [1, against].map(|weight| Metadata::integer(context, weight));
        branch
            .attach_node("prof", &[Metadata::string(context, "branch_weights"), taken, not_taken]);
    }

    /// Builds `while (test()) body()`, and goes on after it. `test` must build no branch.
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
}
