//! A function's loops, which of its accesses overlap, and what an instruction may do.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::Access;

/// LLVM's analyses of one function. They hold until the function changes.
pub struct Analyses<'ctx>(*mut c_void, PhantomData<&'ctx ()>);

/// A natural loop.
#[derive(Clone, Debug)]
pub struct Loop<'ctx> {
    /// The header comes first. Those of inner loops are among them.
    pub blocks: Vec<BasicBlock<'ctx>>,
    /// `None` unless the loop has a preheader, one latch, and exits that only it leads to.
    pub preheader: Option<BasicBlock<'ctx>>,
    /// A constant bound on its trips.
    pub max_trips: Option<u32>,
    /// It cannot run for ever, whatever memory holds.
    pub ends: bool,
}

/// What an instruction may do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    /// It neither throws nor stays away.
    pub returns: bool,
    pub returns_twice: bool,
    /// It is no call that may synchronise.
    pub no_sync: bool,
    /// It is no call that may free memory.
    pub no_free: bool,
    pub convergent: bool,
    pub volatile: bool,
    /// It is a call that touches no memory but `errno`.
    pub only_errno: bool,
}

/// Whether two instructions touch the same bytes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    No,
    Maybe,
    Certain,
}

/// Which runs of two instructions to compare.
#[derive(Clone, Copy, Debug)]
pub enum Runs {
    /// Those of one trip through the loops around them.
    SameTrip,
    /// Any two. `scopes` says that they lie in one instance of each `restrict` scope.
    AnyTrips { scopes: bool },
}

#[repr(C)]
struct RawLoop {
    blocks: *const LLVMBasicBlockRef,
    size: usize,
    preheader: LLVMBasicBlockRef,
    max_trips: u32,
    ends: bool,
}

unsafe extern "C" {
    fn atomcc_analyses(function: LLVMValueRef) -> *mut c_void;
    fn atomcc_analyses_drop(analyses: *mut c_void);
    fn atomcc_is_irreducible(analyses: *mut c_void) -> bool;
    fn atomcc_loops(
        analyses: *mut c_void,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, &RawLoop),
    );
    fn atomcc_overlap(
        analyses: *mut c_void,
        access: LLVMValueRef,
        other: LLVMValueRef,
        across_trips: bool,
        use_scopes: bool,
    ) -> Overlap;
    fn atomcc_effects(instruction: LLVMValueRef, to: &mut Effects);
}

impl<'ctx> Analyses<'ctx> {
    pub fn of(function: FunctionValue<'ctx>) -> Self {
        assert!(function.get_first_basic_block().is_some());
        // SAFETY: the function is live, and has a body.
        Self(unsafe { atomcc_analyses(function.as_value_ref()) }, PhantomData)
    }

    /// Whether the function has a cycle that is no natural loop.
    pub fn is_irreducible(&self) -> bool {
        // SAFETY: this owns the analyses.
        unsafe { atomcc_is_irreducible(self.0) }
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> Vec<Loop<'ctx>> {
        unsafe extern "C" fn push(state: *mut c_void, raw: &RawLoop) {
            // SAFETY: the state is the vector below. The blocks are live and come with their
            // number, and the preheader is live or null.
            unsafe {
                let blocks = slice::from_raw_parts(raw.blocks, raw.size);
                (*state.cast::<Vec<Loop>>()).push(Loop {
                    blocks: blocks.iter().filter_map(|&it| BasicBlock::new(it)).collect(),
                    preheader: BasicBlock::new(raw.preheader),
                    max_trips: Some(raw.max_trips).filter(|&it| it != 0),
                    ends: raw.ends,
                });
            }
        }
        let mut loops = Vec::new();
        // SAFETY: this owns the analyses, and the visitor comes with its state.
        unsafe { atomcc_loops(self.0, (&raw mut loops).cast(), push) };
        loops
    }

    /// Whether `other`, which may be a call, touches bytes that `access` does.
    pub fn overlap(&self, access: Access, other: InstructionValue, runs: Runs) -> Overlap {
        let (access, other) = (access.instruction().as_value_ref(), other.as_value_ref());
        let (across, scopes) = match runs {
            Runs::SameTrip => (false, true),
            Runs::AnyTrips { scopes } => (true, scopes),
        };
        // SAFETY: all are live, and an access has a memory location.
        unsafe { atomcc_overlap(self.0, access, other, across, scopes) }
    }
}

impl Drop for Analyses<'_> {
    fn drop(&mut self) {
        // SAFETY: this owns the analyses.
        unsafe { atomcc_analyses_drop(self.0) }
    }
}

impl Effects {
    pub fn of(instruction: InstructionValue) -> Self {
        let mut effects = Self::default();
        // SAFETY: the instruction is live.
        unsafe { atomcc_effects(instruction.as_value_ref(), &mut effects) };
        effects
    }
}
