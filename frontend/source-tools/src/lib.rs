//! `atomtool check` and `atomtool migrate`: tools that read source as it is written, with no
//! headers, flags or macro expansion.
//!
//! Neither guesses. Where a macro could make a pragma right, `check` says nothing, and where one
//! could make a migration wrong, `migrate` leaves the block alone.

mod braces;
mod check;
mod diff;
mod files;
mod lexer;
mod message;
mod migrate;
mod outline;
mod source;
mod syntax;

pub use check::check;
pub use diff::diff;
pub use files::for_each_source;
pub use message::{Message, render};
pub use migrate::{Migration, Spelling, migrate};
pub use source::Source;

/// Why a file or folder was refused. The caller names it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Walk(#[from] ignore::Error),
    #[error(transparent)]
    Grammar(#[from] tree_sitter::LanguageError),
    #[error("holds no C, C++, CUDA or HIP file that is not ignored")]
    NoSources,
    #[error("is larger than the limit of {} MiB", source::SIZE_LIMIT_MIB)]
    TooLarge,
    #[error("holds NUL bytes: it is binary, or UTF-16, which Clang does not read")]
    NotText,
    #[error(
        "has pragmas in more than {} '#if' branches that exclude each other",
        syntax::TREE_LIMIT
    )]
    TooManyBranches,
    #[error("cannot be parsed within the limit of {} seconds", syntax::PARSE_LIMIT_SECONDS)]
    TooSlow,
}
