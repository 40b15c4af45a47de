//! Which functions are atomic wrappers.

use std::path::{Path, PathBuf};

use crate::bridge::CodeGenerator;
use crate::pragmas::Pragmas;

pub struct Wrappers<'a> {
    generator: CodeGenerator<'a>,
    pragmas: &'a Pragmas,
    /// From `-fatomic-wrappers=`.
    folders: Vec<PathBuf>,
}

impl<'a> Wrappers<'a> {
    pub fn new(generator: CodeGenerator<'a>, pragmas: &'a Pragmas, folders: &[String]) -> Self {
        Self {
            generator,
            pragmas,
            folders: folders.iter().flat_map(|folder| spellings(folder)).collect(),
        }
    }

    pub fn contains(&self, symbol: &str) -> bool {
        let Some(function) = self.generator.definition(symbol) else { return false };
        let body = self.pragmas.of_block(function.body_end);
        let is_in_folder = || {
            spellings(&function.file.read())
                .any(|file| self.folders.iter().any(|folder| file.starts_with(folder)))
        };
        body.and_then(|block| block.atomic?.inherit).unwrap_or_else(|| {
            function.is_inline_or_template && (function.in_system_header || is_in_folder())
        })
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
