//! atomcc's middle-end.

pub mod attach;
mod carrier;
pub mod combine;
pub mod cost;
pub mod decide;
mod diagnostic;
pub mod hint;
pub mod llvm;
pub mod lower;
pub mod metadata;
mod origin;
pub mod pipeline;
pub mod processor;
pub mod raise;
pub mod read;
mod remark;
pub mod report;
pub mod rules;
pub mod site;
pub mod space;
pub mod standalone;
pub mod table;
pub mod target;
pub mod verify;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use site::Scope;
