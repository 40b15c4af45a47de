//! The types shared with the C++ shim, and the calls into it. Its calls into Rust are in `entry`.

mod clang;
mod types;

pub use clang::{Clang, CodeGenerator, Names};
pub use types::{
    Compile, Construct, ConstructKind, Edit, Field, Level, Loc, Number, OperatorFacts, PragmaToken,
    Side, Span, Text, TypeKind, Variable, array,
};
