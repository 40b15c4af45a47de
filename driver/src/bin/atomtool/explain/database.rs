//! Reads compile_commands.json with libclang, so that it means what it means to clangd.

#![allow(unsafe_code)]

use std::env;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use atomcc::{Language, Name};
use clang_sys::*;

use super::compile::Unit;
use crate::interrupt::Scratch;

const NAME: &str = "compile_commands.json";

/// Takes the file or its folder. Must be called before any thread is started.
pub fn read(path: &Path) -> Result<Vec<Unit>> {
    let file = if path.is_dir() { path.join(NAME) } else { path.into() };
    ensure!(file.is_file(), "cannot find {}", file.display());
    let folder = file.parent().unwrap_or(path);
    // SAFETY: the program has one thread. The variable spares a search for every Clang there is.
    unsafe { env::set_var("LIBCLANG_PATH", env!("ATOMCC_LLVM_LIB_DIR")) };
    // libclang takes only a folder, and would prefer a compile_flags.txt there.
    let alone = Scratch::new()?;
    symlink(file.canonicalize()?, alone.path().join(NAME))
        .context("cannot make a temporary link")?;
    load().map_err(|why| anyhow!(why)).context("cannot load libclang")?;

    let name = CString::new(alone.path().as_os_str().as_bytes())?;
    let mut error = CXCompilationDatabase_NoError;
    // SAFETY: the library is loaded; each handle is read before it is disposed of, and each index
    // is below its count.
    let units = unsafe {
        let database = clang_CompilationDatabase_fromDirectory(name.as_ptr(), &mut error);
        ensure!(error == CXCompilationDatabase_NoError, "cannot read {}", file.display());
        let commands = clang_CompilationDatabase_getAllCompileCommands(database);
        let unit = |index| {
            let command = clang_CompileCommands_getCommand(commands, index);
            let count = clang_CompileCommand_getNumArgs(command);
            let mut words = (0..count).map(|nth| take(clang_CompileCommand_getArg(command, nth)));
            // libclang gives any compiler whose name ends in `++` its driver mode.
            let compiler = Name::parse(words.next().unwrap_or_default().as_ref(), Language::C);
            Unit {
                folder: folder.join(take(clang_CompileCommand_getDirectory(command))),
                file: PathBuf::from(take(clang_CompileCommand_getFilename(command))),
                compiler,
                arguments: words.collect(),
                processor: None,
            }
        };
        let units: Vec<_> = (0..clang_CompileCommands_getSize(commands)).map(unit).collect();
        clang_CompileCommands_dispose(commands);
        clang_CompilationDatabase_dispose(database);
        units
    };
    ensure!(!units.is_empty(), "{} lists no file", file.display());
    Ok(units)
}

/// # Safety
/// libclang is loaded, and `string` is one of its own that nothing else disposes of.
unsafe fn take(string: CXString) -> OsString {
    // SAFETY: the caller's promise; the bytes are copied first.
    unsafe {
        let start = clang_getCString(string);
        let bytes = if start.is_null() { &[] } else { CStr::from_ptr(start).to_bytes() };
        let copy = OsStr::from_bytes(bytes).into();
        clang_disposeString(string);
        copy
    }
}
