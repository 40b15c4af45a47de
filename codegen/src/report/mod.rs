//! Listens to the passes: gives each decision the user's line, prints it as a remark, and keeps a
//! record for `atomtool explain`. It runs no pass.

mod describe;
pub mod listener;
mod locate;
mod orderings;
pub mod record;
pub mod recorder;
