//! Atomics whose address is not aligned, although their type says that it is.

use inkwell::module::Module;

use crate::llvm::{Access, Address, PointerOrigin};

const CACHE_LINE: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Crossing {
    Certain,
    /// It depends on where the linker or the allocator puts the object, or on an index.
    Possible,
}

/// Whether the access spans two cache lines. An address of which nothing is known is trusted.
pub fn crossing(access: Access, module: &Module) -> Option<Crossing> {
    let size = access.ty().bits(module) / 8;
    // LLVM hands an access that it knows to be misaligned to the atomic library.
    if size < 2 || u64::from(access.alignment()) < size {
        return None;
    }
    let Address { base, alignment, offset, strides } = Address::of(access.pointer(), module);
    // A step of less than the cell is arithmetic on bytes, whose result may well be aligned.
    if strides.iter().any(|&stride| stride < size) {
        return None;
    }
    let is_object = matches!(base.origin(), PointerOrigin::Global { .. } | PointerOrigin::Stack);
    let is_whole = is_object
        || matches!(base.origin(), PointerOrigin::Argument { .. } | PointerOrigin::LoadedFrom(_));
    // Through a pointer, an odd or negative offset more likely takes off a tag, or finds a member's owner.
    let is_member = offset % 4 == 0 && offset.cast_signed() >= 0;
    if !is_whole || !(is_object || is_member) {
        return None;
    }
    // A pointer is taken to be to the start of something that is aligned at least as the cell is.
    let alignment = if is_object { alignment } else { alignment.max(size) };
    let period = 1
        << strides.iter().fold(alignment | CACHE_LINE, |all, stride| all | stride).trailing_zeros();
    match offset % period + size > period {
        true if period == CACHE_LINE => Some(Crossing::Certain),
        true => Some(Crossing::Possible),
        false => None,
    }
}
