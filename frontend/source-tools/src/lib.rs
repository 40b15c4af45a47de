//! `atomtool check` and `atomtool migrate`: tools that read source as it is written, with no
//! headers, flags or macro expansion.
//!
//! Neither guesses. Where a macro could make a pragma right, `check` says nothing, and where one
//! could make a migration wrong, `migrate` leaves the block alone.

mod braces;
mod check;
mod diff;
mod error;
mod files;
mod lexer;
mod limits;
mod message;
mod migrate;
mod outline;
mod source;
mod syntax;

pub use check::check;
pub use diff::diff;
pub use error::Error;
pub use files::for_each_source;
pub use message::{Message, render};
pub use migrate::{Migration, Spelling, migrate};
pub use source::Source;
