//! A place in memory, as the way there from a variable or a parameter.

use std::ops::Add;

use inkwell::module::Module;
use inkwell::values::InstructionValue;

use crate::ir::source::DataPath;
use crate::llvm::{Address, Value};

/// No name's data lies behind more pointers than this, as seen from any function.
const MAX_LOADS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place<'ctx> {
    pub base: Base<'ctx>,
    /// The offset of each pointer to load, from the pointer before.
    pub loads: Vec<Offset>,
    /// From the last of them.
    pub offset: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<'ctx> {
    /// The address of a local variable.
    Slot(Value<'ctx>),
    /// The pointer that is `part` bytes into a parameter, which may be a whole struct.
    Parameter {
        index: usize,
        part: i64,
    },
    /// The address of a variable that names start at, by its site.
    Variable(u32),
    /// The answer to a question that is still open, as in `p = p + 1`.
    Cycle(Question<'ctx>),
    Unknown,
}

/// Asks for the pointer at an offset into a value or, if that is a slot, into what it holds. A slot
/// may hold different things at different loads.
pub type Question<'ctx> = (Value<'ctx>, i64, Option<InstructionValue<'ctx>>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    pub bytes: i64,
    /// An index adds to it.
    pub varies: bool,
}

impl<'ctx> Place<'ctx> {
    pub const UNKNOWN: Self = Self::at(Base::Unknown);

    pub const fn at(base: Base<'ctx>) -> Self {
        Self { base, loads: vec![], offset: Offset { bytes: 0, varies: false } }
    }

    #[must_use]
    pub fn moved(self, by: Offset) -> Self {
        match self.base {
            Base::Cycle(_) | Base::Unknown => self,
            _ => Self { offset: self.offset + by, ..self },
        }
    }

    /// Where the pointer that is here points.
    #[must_use]
    pub fn loaded(mut self) -> Self {
        if matches!(self.base, Base::Parameter { .. } | Base::Variable(_))
            && self.loads.len() < MAX_LOADS
        {
            self.loads.push(self.offset);
            return Self { offset: Offset::default(), ..self };
        }
        Self::UNKNOWN
    }

    /// What is left of a path from the base, if it comes by here.
    pub fn rest_of(&self, path: &DataPath) -> Option<DataPath> {
        let (done, rest) = path.loads.split_at_checked(self.loads.len())?;
        if !self.loads.iter().map(|load| load.bytes).eq(done.iter().copied()) {
            return None;
        }
        let from_here = |offset: i64| offset.saturating_sub(self.offset.bytes);
        let mut rest = DataPath { loads: rest.to_vec(), array: path.array.clone() };
        match rest.loads.first_mut() {
            Some(next) => *next = Some(from_here(*next)).filter(|&ahead| ahead >= 0)?,
            None => {
                rest.array = rest.array.map(|array| from_here(array.start)..from_here(array.end))
            }
        }
        Some(rest)
    }
}

impl Offset {
    pub const ANY: Self = Self { bytes: 0, varies: true };

    pub fn exactly(bytes: i64) -> Self {
        Self { bytes, varies: false }
    }

    /// What one `getelementptr` adds to its pointer.
    pub fn added_by(step: Value, module: &Module) -> Self {
        let pointer = step.operands().next().expect("a getelementptr has a base");
        let (before, after) = (Address::of(pointer, module), Address::of(step, module));
        if before.base != after.base {
            return Self::ANY;
        }
        let varies = step.operands().skip(1).any(|index| index.as_integer().is_none());
        Self { bytes: after.offset.wrapping_sub(before.offset) as i64, varies }
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes.wrapping_add(other.bytes), varies: self.varies || other.varies }
    }
}
