//! The one pass list, and the four programs that run it: Clang, `opt`, lld and `atomtool`.

pub mod clang;
pub mod panic;
mod pass_manager;
pub mod pipeline;
mod plugin;
pub mod standalone;
