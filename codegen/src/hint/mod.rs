//! Cache hints: `!mem.cache_hint`, from the front end to the instruction.

mod attach;
pub mod node;

pub use attach::attach;
