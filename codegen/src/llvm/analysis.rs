//! LLVM's analyses: block frequencies, aliasing, trip counts, uniformity and effects.

use std::collections::HashSet;
use std::ffi::c_void;
use std::marker::PhantomData;

use inkwell::basic_block::BasicBlock;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::access::Access;
use super::ffi::{VisitValue, collect_values};
use super::value::Value;

/// How often a block runs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockProfile {
    /// Runs for each call of the function.
    pub frequency: f64,
    /// A profile puts it among the program's hottest blocks.
    pub hot: bool,
    /// A profile puts it among the program's coldest blocks.
    pub cold: bool,
}

/// What is known of how often a loop runs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Trips {
    /// A constant bound, or else `u32::MAX`.
    pub most: u32,
    /// It cannot run for ever, whatever memory holds.
    pub ends: bool,
}

unsafe extern "C" {
    fn atomcc_block_profiles(blocks: *const LLVMBasicBlockRef, count: usize, to: *mut BlockProfile);
    fn atomcc_analyses(function: LLVMValueRef) -> *mut c_void;
    fn atomcc_analyses_drop(analyses: *mut c_void);
    fn atomcc_is_irreducible(analyses: *mut c_void) -> bool;
    fn atomcc_trips(analyses: *mut c_void, header: LLVMBasicBlockRef) -> Trips;
    fn atomcc_is_strided(
        analyses: *mut c_void,
        value: LLVMValueRef,
        header: LLVMBasicBlockRef,
    ) -> bool;
    fn atomcc_distance(
        analyses: *mut c_void,
        from: LLVMValueRef,
        to: LLVMValueRef,
        bytes: &mut i64,
    ) -> bool;
    fn atomcc_known_alignment(
        analyses: *mut c_void,
        address: LLVMValueRef,
        at: LLVMValueRef,
    ) -> u64;
    fn atomcc_overlap(
        analyses: *mut c_void,
        access: LLVMValueRef,
        other: LLVMValueRef,
        across_trips: bool,
        use_scopes: bool,
    ) -> Overlap;
    fn atomcc_effects(instruction: LLVMValueRef, to: &mut Effects);
    fn atomcc_divergent_values(
        function: LLVMValueRef,
        sources: *const LLVMValueRef,
        count: usize,
        uniform: *const LLVMValueRef,
        uniform_count: usize,
        state: *mut c_void,
        visit: VisitValue,
    );
}

/// The profile of each of some blocks of one function. Analyses the whole function once.
pub fn block_profiles(blocks: &[BasicBlock]) -> Vec<BlockProfile> {
    let raw: Vec<_> = blocks.iter().map(BasicBlock::as_mut_ptr).collect();
    let mut profiles = vec![BlockProfile::default(); raw.len()];
    if !raw.is_empty() {
        // SAFETY: there is a first block, all are live, and both arrays have the length given.
        unsafe { atomcc_block_profiles(raw.as_ptr(), raw.len(), profiles.as_mut_ptr()) };
    }
    profiles
}

/// The values that may differ between a GPU's lanes, given those that the difference starts from
/// and those that are `uniform` whatever their operands.
pub fn divergent_values<'ctx>(
    function: FunctionValue<'ctx>,
    sources: &[Value<'ctx>],
    uniform: &[Value<'ctx>],
) -> HashSet<Value<'ctx>> {
    assert!(function.get_first_basic_block().is_some());
    let [raw, same] = [sources, uniform].map(|all| Vec::from_iter(all.iter().map(|it| it.0)));
    // SAFETY: all are live, each array comes with its length, and the visitor with its state.
    let found = collect_values(|state, visit| unsafe {
        atomcc_divergent_values(
            function.as_value_ref(),
            raw.as_ptr(),
            raw.len(),
            same.as_ptr(),
            same.len(),
            state,
            visit,
        );
    });
    found.into_iter().map(Value::new).collect()
}

/// LLVM's analyses of one function. They hold until the function changes.
pub struct Analyses<'ctx>(*mut c_void, PhantomData<&'ctx ()>);

/// What an instruction may do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    /// It neither throws nor runs for ever.
    pub returns: bool,
    pub returns_twice: bool,
    /// It is not a call that may synchronise.
    pub no_sync: bool,
    /// It is not a call that may free memory.
    pub no_free: bool,
    pub convergent: bool,
    pub volatile: bool,
    /// It is a call that touches no memory but `errno`.
    pub only_errno: bool,
    /// It is a call that writes no memory but `errno`.
    pub writes_only_errno: bool,
    /// It is a call that may throw, in a function that may too.
    pub unwinds: bool,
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

impl<'ctx> Analyses<'ctx> {
    pub fn of(function: FunctionValue<'ctx>) -> Self {
        assert!(function.get_first_basic_block().is_some());
        // SAFETY: the function is live, and has a body.
        Self(unsafe { atomcc_analyses(function.as_value_ref()) }, PhantomData)
    }

    /// Whether the function has a cycle that is not a natural loop.
    pub fn is_irreducible(&self) -> bool {
        // SAFETY: this owns the analyses.
        unsafe { atomcc_is_irreducible(self.0) }
    }

    /// What is known of the trips of the loop with this header.
    pub fn trips(&self, header: BasicBlock<'ctx>) -> Trips {
        // SAFETY: this owns the analyses, and the block is live.
        unsafe { atomcc_trips(self.0, header.as_mut_ptr()) }
    }

    /// Whether a value moves by one step, which is not zero, on each trip of the loop with this header.
    pub fn is_strided(&self, value: Value<'ctx>, header: BasicBlock<'ctx>) -> bool {
        // SAFETY: this owns the analyses, and both are live.
        unsafe { atomcc_is_strided(self.0, value.0, header.as_mut_ptr()) }
    }

    /// How many bytes the address of `to` is past that of `from`, if that is a constant other than 0.
    pub fn distance(&self, from: Access<'ctx>, to: Access<'ctx>) -> Option<i64> {
        let mut bytes = 0;
        // SAFETY: this owns the analyses, and both addresses are live pointers.
        unsafe { atomcc_distance(self.0, from.pointer().0, to.pointer().0, &mut bytes) }
            .then_some(bytes)
    }

    /// What the access's address is known to be a multiple of, by assumptions too.
    pub fn alignment(&self, access: Access<'ctx>) -> u64 {
        let (address, at) = (access.pointer().0, access.instruction().as_value_ref());
        // SAFETY: this owns the analyses, and both are live.
        unsafe { atomcc_known_alignment(self.0, address, at) }.max(access.alignment().into())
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
    pub fn touches_memory(self) -> bool {
        self.reads || self.writes
    }

    pub fn of(instruction: InstructionValue) -> Self {
        let mut effects = Self::default();
        // SAFETY: the instruction is live.
        unsafe { atomcc_effects(instruction.as_value_ref(), &mut effects) };
        effects
    }
}
