//! Which of Clang's two drivers is meant.

/// Whether to act as `clang` or as `clang++`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}
