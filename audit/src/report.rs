//! What an audit is asked for, and what it finds. docs/audit.md describes each field.

use serde::Serialize;

/// What to work out besides the sites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Fill in [`Site::listing`].
    pub listings: bool,
}

/// All that was found in one file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// In the order of the file.
    pub sites: Vec<Site>,
    /// Code that may hold an atomic, and was not understood.
    pub unread: Vec<Unread>,
    /// The objects that have no symbol table, and so name only the functions that they export.
    pub stripped: Vec<String>,
}

/// An atomic instruction, an LL/SC loop, or a call to a library's atomic.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    /// The function whose code holds it, demangled.
    pub function: String,
    /// That function's symbol. `None` where it was stripped.
    pub symbol: Option<String>,
    /// The GPU, such as `sm_80` or `gfx90a`, or else `x86_64`, `aarch64` or `riscv64`.
    pub target: String,
    /// The operation as LLVM's IR spells it, or `rmw` for an update that has no name there.
    pub op: &'static str,
    /// What kind of code it is.
    pub lowering: Lowering,
    /// The mnemonic, or `call` and the callee.
    pub instruction: String,
    /// The library's function, if it calls one.
    pub library_call: Option<String>,
    /// On a GPU, the memory that the instruction addresses.
    pub space: Option<Space>,
    /// The user's source file. Like the next three, it needs debug info.
    pub file: Option<String>,
    /// The user's line.
    pub line: Option<u32>,
    /// The user's column.
    pub column: Option<u32>,
    /// The inlined calls that lead to it, outermost first. The user's line is one of them.
    pub frames: Vec<Frame>,
    /// The file that was read, then in parentheses any member or embedded image.
    pub object: String,
    /// The section that holds it.
    pub section: String,
    /// As a disassembler shows it: in an object or a cubin, the offset in the section.
    pub address: u64,
    /// If asked for, its loop or else the instruction, with the fences around: one
    /// `ADDRESS: INSTRUCTION` a line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listing: Vec<String>,
}

/// What kind of code an atomic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Lowering {
    /// One instruction.
    Native,
    /// A loop of a load-linked and a store-conditional that makes an update.
    Llsc,
    /// A compare-exchange that is retried, be it an instruction, an LL/SC pair or a call.
    Cas,
    /// A compare-exchange that is not retried.
    Cmpxchg,
    /// Any other call to a library.
    Libcall,
}

/// The memory that a GPU's instruction addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// The device's memory.
    Global,
    /// A block's own memory, which AMD calls LDS.
    Shared,
    /// Whichever the pointer leads to.
    Generic,
}

/// A line that leads to a site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    /// Demangled. A cubin does not name the functions that were inlined.
    pub function: Option<String>,
    /// The source file.
    pub file: String,
    /// Counted from 1.
    pub line: Option<u32>,
    /// Counted from 1.
    pub column: Option<u32>,
}

/// Code that may hold an atomic, and was not understood.
#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    /// As in [`Site::object`].
    pub object: String,
    /// As in [`Site::target`], if that much is known.
    pub target: Option<String>,
    /// As in [`Site::function`], if only a part of one function is unread.
    pub function: Option<String>,
    /// Why.
    pub reason: String,
}

impl Report {
    /// Adds another file's findings.
    pub fn append(&mut self, other: Self) {
        self.sites.extend(other.sites);
        self.unread.extend(other.unread);
        self.stripped.extend(other.stripped);
    }
}

impl Lowering {
    /// As in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Llsc => "llsc",
            Self::Cas => "cas",
            Self::Cmpxchg => "cmpxchg",
            Self::Libcall => "libcall",
        }
    }
}

impl Space {
    /// As in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Generic => "generic",
        }
    }
}

impl Unread {
    /// The whole of an object.
    pub fn object(object: &str, reason: impl ToString) -> Self {
        Self { object: object.into(), target: None, function: None, reason: reason.to_string() }
    }
}
