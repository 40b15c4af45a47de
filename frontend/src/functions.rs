//! What each function of the IR is in the source.

use std::path::{Path, PathBuf};

use atomcc_codegen::{FunctionKind, offloaded_from};

use crate::bridge::{CodeGenerator, Span};
use crate::pragmas::Pragmas;

const BLOCK_LITERAL: &str = "_block_invoke";

/// Parts of the names that Clang gives the functions which it makes from part of another.
const OUTLINED: &[&str] =
    &[".omp", "_omp_", BLOCK_LITERAL, "__captured_stmt", "__await_suspend_wrapper__"];

pub struct Functions<'a> {
    generator: CodeGenerator<'a>,
    pragmas: &'a Pragmas,
    /// From `-fatomic-wrappers=`.
    folders: Vec<PathBuf>,
}

impl<'a> Functions<'a> {
    pub fn new(generator: CodeGenerator<'a>, pragmas: &'a Pragmas, folders: &[String]) -> Self {
        Self {
            generator,
            pragmas,
            folders: folders.iter().flat_map(|folder| spellings(folder)).collect(),
        }
    }

    pub fn kind(&self, symbol: &str) -> FunctionKind {
        let Some(function) =
            self.generator.definition(symbol).filter(|_| !symbol.contains(BLOCK_LITERAL))
        else {
            let is_outlined = OUTLINED.iter().any(|part| symbol.contains(part));
            return if is_outlined { FunctionKind::Outlined } else { FunctionKind::Library };
        };
        let body = self.pragmas.of_block(function.body_end);
        let is_in_folder = || {
            !self.folders.is_empty()
                && spellings(&function.file.read())
                    .any(|file| self.folders.iter().any(|folder| file.starts_with(folder)))
        };
        let is_wrapper = body.and_then(|block| block.atomic?.inherit).unwrap_or_else(|| {
            function.is_inline_or_template && (function.in_system_header || is_in_folder())
        });
        if is_wrapper { FunctionKind::Wrapper } else { FunctionKind::Helper }
    }

    /// The braces of the function's body. For an OpenMP target region, those of its function.
    pub fn body(&self, symbol: &str) -> Option<Span> {
        let of_parent = || self.generator.definition(offloaded_from(symbol)?);
        let function = self.generator.definition(symbol).or_else(of_parent)?;
        Some(Span { begin: function.begin, end: function.body_end })
    }
}

/// A path as it really is, and as written: where preprocessed source is compiled, as under distcc,
/// the headers may not exist.
fn spellings(path: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let written = std::path::absolute(path).ok();
    let has_dot_dot = |path: &PathBuf| path.components().any(|part| part.as_os_str() == "..");
    let real = Path::new(path).canonicalize().ok();
    written.filter(|path| real.is_none() || !has_dot_dot(path)).into_iter().chain(real)
}
