//! Errors and warnings.

use std::fmt;

use inkwell::values::InstructionValue;

use crate::llvm::InstructionExt;
use crate::metadata;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The function's name in the IR.
    pub function: String,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A place in the source. Lines and columns count from 1; column 0 means unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Diagnostic {
    pub fn new(severity: Severity, at: InstructionValue, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            function: at.function().get_name().to_string_lossy().into_owned(),
            location: metadata::location(at),
        }
    }

    pub fn error(at: InstructionValue, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, at, message)
    }
}

/// Everything but the severity, which each host prints in its own way.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "in function '{}': {}", self.function, self.message)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
