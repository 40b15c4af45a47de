//! What a function must be before its loops are planned.

use std::ffi::CStr;

use atomcc_rules::model::Obstacle;

use crate::ir::reader::{Environment, Machine};

/// Gives each loop a preheader, and exits of its own.
pub const PREPARE: &CStr = c"loop-simplify";

/// Refuses a function that nothing can be combined in.
pub fn admit<'ctx>(
    environment: Option<Environment<'ctx>>,
    machine: &Machine,
) -> Result<Environment<'ctx>, Obstacle> {
    let environment = environment.ok_or(Obstacle::NoRule)?;
    match () {
        _ if machine.unoptimized || environment.has("optnone") => Err(Obstacle::Unoptimized),
        _ if environment.has("presplitcoroutine") => Err(Obstacle::Irregular),
        _ => Ok(environment),
    }
}
