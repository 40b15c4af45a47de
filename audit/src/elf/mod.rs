//! Reads an ELF file's tables. Its code stays in the file until it is asked for.

mod file;
mod lines;
mod links;
mod symbols;

pub use self::file::{Elf, Section};
pub use self::lines::Lines;
pub use self::links::{Links, Relocations};
pub use self::symbols::Symbols;
