//! The grammar of atomcc's pragmas and flags, their option sets, and the scope stack.
//!
//! This crate knows nothing of LLVM or Clang, and does no I/O.

pub mod atomic;
pub mod cache_hint;
mod combine;
mod cursor;
mod finding;
pub mod flags;
pub mod hint;
pub mod hint_name;
mod keys;
pub mod loops;
mod options;
pub mod placement;
mod scope;
mod thread_scope;
pub mod wording;

pub use combine::{Combine, Cover};
pub use finding::{Finding, Fix, Severity};
pub use keys::Setting;
pub use options::{AtomicOptions, LowerMode, Lowering, Ordering, Reach};
pub use scope::{InForce, ScopeStack};
pub use thread_scope::{ThreadScope, Threads};

/// Names the file in which the jobs of one command list their warnings, and the environment
/// variable by which the driver tells them its descriptor.
pub const WARNING_LOG: &str = "ATOMCC_WARNING_LOG";

/// Names the environment variable in which the driver gives a compile the warning or error for a
/// file that leaves work to the link, when that link will have no plugin.
pub const LINK_NOTICE: &str = "ATOMCC_LINK_NOTICE";
