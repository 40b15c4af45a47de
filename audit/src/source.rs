//! Names and lines as the user knows them.

use std::path::{Component, Path, PathBuf};

use crate::llvm;
use crate::report::Frame;

/// What a function is called when its symbol was stripped.
pub const UNNAMED: &str = "(unnamed)";

/// LLVM's demangler recurses once for each level of a name.
const LONGEST_MANGLED_NAME: usize = 16 << 10;

pub fn demangle(symbol: &str) -> String {
    // Rust's older scheme is C++'s with escapes and a hash, which would change with each build.
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    match rustc_demangle::try_demangle(symbol) {
        Ok(name) if is_rust => format!("{name:#}"),
        _ if symbol.len() > LONGEST_MANGLED_NAME => symbol.into(),
        _ => llvm::demangle(symbol),
    }
}

/// The innermost frame that is not a library's, or else the outermost.
pub fn users_frame(frames: &[Frame]) -> Option<&Frame> {
    let outermost = frames.first()?;
    let is_users = |frame: &&Frame| !is_library(&frame.file, &outermost.file);
    frames.iter().rfind(is_users).or(Some(outermost))
}

/// Debug info does not say which headers are the system's, so this goes by the path: a library is
/// installed, or has an `include` folder that is not beside the code that uses it.
fn is_library(file: &str, user: &str) -> bool {
    const INSTALLED: [&str; 5] =
        ["/usr/include/", "/usr/lib/", "/rustc/", "/.cargo/registry/", "/rustlib/src/"];
    let folder = file.rsplit_once("/include/").map(|(folder, _)| folder);
    INSTALLED.iter().any(|prefix| file.contains(prefix))
        || folder.is_some_and(|folder| !Path::new(user).starts_with(folder))
}

/// Takes the `.` and `..` out of a path that need not exist here.
pub fn tidy(path: &str) -> String {
    let mut tidy = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    tidy.display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_frame_is_the_innermost_outside_libraries() {
        let check = |files: &[&str], expected: &str| {
            let frame =
                |file: &&str| Frame { function: None, file: tidy(file), line: None, column: None };
            let frames: Vec<_> = files.iter().map(frame).collect();
            assert_eq!(users_frame(&frames).unwrap().file, expected);
        };
        check(&["/p/a.cc", "/usr/bin/../include/c++/12/atomic"], "/p/a.cc");
        check(&["/p/src/a.cc", "/p/include/b.h", "/opt/rocm/include/hip.h"], "/p/include/b.h");
        check(&["/p/a.cu", "/p/sdk/cuda/bin/../include/cuda_fp16.hpp"], "/p/a.cu");
        check(&["/usr/include/tbb/for.h", "/p/a.cc", "/usr/include/atomic"], "/p/a.cc");
        check(&["/p/a.rs", "/rustc/0123/library/core/src/sync/atomic.rs"], "/p/a.rs");
        check(&["/usr/include/a.h", "/usr/include/b.h"], "/usr/include/a.h");
    }
}
