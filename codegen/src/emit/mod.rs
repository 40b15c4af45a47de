//! Builds code: CAS loops, arithmetic, PTX and the joining of a warp's lanes. Nothing here knows why
//! it is called.

pub mod arithmetic;
pub mod backoff;
pub mod cas;
pub mod copy_metadata;
pub mod early_exit;
pub mod emitter;
pub mod expand;
pub mod global_first;
pub mod ptx;
pub mod warp;
