//! LLVM's block frequencies.

use inkwell::basic_block::BasicBlock;
use llvm_sys::prelude::LLVMBasicBlockRef;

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

unsafe extern "C" {
    fn atomcc_block_profiles(blocks: *const LLVMBasicBlockRef, count: usize, to: *mut BlockProfile);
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
