//! atomcc's middle-end.

pub mod attach;
pub mod cost;
mod diagnostic;
pub mod llvm;
pub mod metadata;
pub mod pipeline;
pub mod processor;
mod raise;
pub mod site;
pub mod space;
pub mod target;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use site::Scope;
