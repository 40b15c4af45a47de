//! The one pass list, and the four programs that run it: Clang, `opt`, lld and `atomtool`.

pub mod clang;
mod link_notice;
pub mod nesting;
pub mod panic;
mod pass_manager;
mod pipeline;
mod plugin;
pub mod run;
pub mod standalone;
mod steps;
