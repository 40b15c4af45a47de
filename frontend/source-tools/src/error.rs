//! The crate's one error type.

use crate::limits;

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
    #[error("is larger than the limit of {} MiB", limits::SIZE_LIMIT_MIB)]
    TooLarge,
    #[error("holds NUL bytes: it is binary, or UTF-16, which Clang does not read")]
    NotText,
    #[error(
        "has pragmas in more than {} '#if' branches that exclude each other",
        limits::TREE_LIMIT
    )]
    TooManyBranches,
    #[error("cannot be parsed within the limit of {} seconds", limits::PARSE_LIMIT_SECONDS)]
    TooSlow,
}
