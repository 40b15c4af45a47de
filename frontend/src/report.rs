//! Writes a compile's decisions to the file that `-fplugin-arg-atomcc-report=` names.

use std::fs::OpenOptions;
use std::io::{self, Write};

use atomcc_codegen::record::Compile;
use atomcc_codegen::{Compilation, Settings};
use atomcc_pragma::flags::Flags;

use crate::bridge::{Clang, Level, Loc};

pub fn compilation(clang: Clang, settings: Settings, flags: &Flags) -> Compilation {
    let Some(file) = flags.report.clone() else { return Compilation::new(settings) };
    Compilation::recording(settings, flags, move |compile| {
        if let Err(error) = append(&file, compile) {
            let message = format!("cannot write the report '{file}': {error}");
            clang.report(Level::Error, Loc::NOWHERE, &message, &[]);
        }
    })
}

/// One line, in one write: each side of a CUDA or HIP compile adds its own.
fn append(file: &str, compile: &Compile) -> io::Result<()> {
    let mut line = serde_json::to_vec(compile)?;
    line.push(b'\n');
    OpenOptions::new().create(true).append(true).open(file)?.write_all(&line)
}
