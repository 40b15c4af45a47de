//! An instruction of any processor, as far as the search for atomics and their loops needs it.

use crate::report::Space;

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub address: u64,
    pub text: String,
    pub flow: Flow,
    pub role: Role,
    pub reads: Vec<Location>,
    pub writes: Vec<Location>,
    /// The place on the stack whose address it takes.
    pub exposes: Option<Location>,
    /// What a call leaves undefined.
    pub clobbers: Vec<Location>,
    /// What it writes depends on a condition, so the old value may stay.
    pub is_predicated: bool,
    /// It puts the same value in its destination each time.
    pub is_constant: bool,
}

/// Where control goes next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Next,
    Call,
    Jump {
        targets: Vec<u64>,
        is_conditional: bool,
    },
    /// A jump through a register or a table.
    IndirectJump,
    /// A return, or a jump to another function.
    Return {
        is_conditional: bool,
    },
    /// A trap, or a call that never returns.
    Stop,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    Padding,
    /// A fence, or a cache operation or wait that orders memory.
    Fence,
    /// Arithmetic that could be the operation of an LL/SC loop.
    Arithmetic(&'static str),
    Atomic(Atomic),
    LoadLinked,
    StoreConditional,
}

/// An atomic instruction, or a call that stands for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub op: &'static str,
    /// The mnemonic, or the callee.
    pub name: String,
    pub form: Form,
    pub space: Option<Space>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Instruction,
    LibraryCall,
    /// A call to a function of the same file that makes a compare-exchange and returns its outcome.
    WrapperCall,
}

/// Something that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// A register, or its smallest part. Each processor numbers them in its own way.
    Register(u32),
    /// A place on the stack, by its offset from the frame pointer or else the stack pointer.
    Slot { from_frame: bool, offset: i64 },
    /// All that a GPU's generic pointers reach. Unoptimised code keeps its variables there.
    GenericMemory,
}

pub const CMPXCHG: &str = "cmpxchg";
/// An update that LLVM's IR has no name for.
pub const OTHER_UPDATE: &str = "rmw";

impl Role {
    pub fn atomic(op: &'static str, mnemonic: &str, space: Option<Space>) -> Self {
        Self::Atomic(Atomic { op, name: mnemonic.into(), form: Form::Instruction, space })
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self, Self::Atomic(_) | Self::LoadLinked | Self::StoreConditional)
    }
}

impl Instruction {
    pub fn mnemonic(&self) -> &str {
        split(&self.text).0
    }
}

/// An instruction's first word, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
