//! Finds the atomics in finished code, whichever compiler made it. docs/audit.md says what is read
//! and how a retried compare-exchange is told from a lone one.
//!
//! ```ignore
//! let report = atomcc_audit::read_file("kernel.o".as_ref(), Options::default())?;
//! let loops = report.sites.iter().filter(|site| site.lowering == Lowering::Cas);
//! ```
//!
//! A file goes down through these modules:
//!
//! | Module | Job |
//! |---|---|
//! | `walk` | Tells what a file is, and opens what it contains |
//! | `container`, `elf` | Read the formats |
//! | `sweep`, `nvidia` | Disassemble, with LLVM and with `nvdisasm` |
//! | `isa` | Says what each processor's instructions do, as an `instruction::Instruction` |
//! | `flow` | Finds a function's atomics and their loops, and knows no processor |

#![deny(missing_docs)]

mod blob;
mod container;
mod elf;
mod error;
mod flow;
mod instruction;
mod isa;
mod llvm;
mod nvidia;
mod report;
mod source;
mod sweep;
mod variables;
mod walk;

pub use self::error::Error;
pub use self::report::{Frame, Lowering, Options, Report, Site, Space, Unread};
pub use self::variables::Variables;
pub use self::walk::{read_bytes, read_file};
