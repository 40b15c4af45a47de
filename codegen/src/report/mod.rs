//! Listens to the passes: gives each decision the user's line, prints it as a remark, and keeps a
//! record for `atomtool explain`. It runs no pass.

mod describe;
mod functions;
pub mod listener;
mod locate;
mod loops;
pub mod record;
pub mod recorder;
mod remark;
mod settle;
mod trace;
