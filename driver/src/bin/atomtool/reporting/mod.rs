//! What `explain` and `audit` share: the gate, and the formats that are not a command's own.
//!
//! A command describes its results as an [`Outline`]. It opens the gate before its work, so that a
//! bad baseline is refused at once, and afterwards has the gate judge the outline.

mod baseline;
mod entry;
mod function;
mod gate;
pub mod html;
mod kind;
mod rule;
pub mod sarif;
mod sources;

pub use self::entry::{
    Cost, Entry, Failure, Listing, Note, Outline, Tool, count, function_name, position,
};
pub use self::function::short_name;
pub use self::gate::GateOptions;
pub use self::kind::Kind;
pub use self::sources::{Sources, visible, word_length};
