//! What the commands that report share: the gate, and the formats that are not a command's own.
//!
//! `explain` and `audit` describe their results as an [`Outline`]. Each opens the gate before its
//! work, so that a bad baseline is refused at once, and afterwards has the gate judge the outline.

mod baseline;
mod entry;
mod format;
mod function;
mod gate;
pub mod html;
mod kind;
pub mod page;
mod rule;
pub mod sarif;
mod snippet;
mod sources;
pub mod table;

pub use self::entry::{
    Cost, Entry, Failure, Listing, Note, Outline, Tool, count, function_name, position,
};
pub use self::format::Format;
pub use self::function::short_name;
pub use self::gate::GateOptions;
pub use self::kind::Kind;
pub use self::snippet::Snippets;
pub use self::sources::{Sources, visible};
