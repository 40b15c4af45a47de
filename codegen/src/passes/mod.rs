//! The passes. Each tells a [`Listener`](crate::ir::events::Listener) what it finds and decides, and
//! knows neither the other passes nor how that is shown.

pub mod attach;
pub mod check;
pub mod combine;
pub mod hint;
pub mod inline_ptx;
pub mod lower;
pub mod profile;
pub mod raise;
pub mod repair;
pub mod survey;
pub mod verify;
