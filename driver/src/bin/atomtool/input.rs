//! Reads a module from IR text, bitcode or MLIR.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};

/// A file's name for messages, and its contents as IR text or bitcode.
pub struct Input {
    pub name: String,
    pub ir: Vec<u8>,
}

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const MLIR_MAGIC: &[u8] = b"ML\xEFR";

impl Input {
    /// `-` is standard input. With `locate`, IR from MLIR gets debug info that holds MLIR's lines.
    pub fn read(path: &Path, locate: bool) -> Result<Self> {
        let (name, contents) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("<stdin>".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), fs::read(path))
        };
        let mut ir = contents.with_context(|| format!("cannot read {name}"))?;
        if ir.starts_with(b"\xEF\xBB\xBF") {
            ir.drain(..3);
        }
        let is_bitcode = BITCODE_MAGIC.iter().any(|magic| ir.starts_with(magic));
        if ir.trim_ascii().is_empty() {
            bail!("{name} is empty");
        } else if !is_bitcode && is_mlir(path, &ir) {
            if locate {
                let passes = ["--ensure-debug-info-scope-on-llvm-func", "--mlir-print-debuginfo"];
                ir = run_mlir_tool("mlir-opt", &passes, &name, &ir)?;
                // The tool knows the file as its standard input.
                let quoted = format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
                ir = String::from_utf8_lossy(&ir).replace("\"<stdin>\"", &quoted).into_bytes();
            }
            ir = run_mlir_tool("mlir-translate", &["--mlir-to-llvmir"], &name, &ir)?;
        } else if !is_bitcode && ir.contains(&0) {
            bail!("{name} is not LLVM IR, bitcode or MLIR");
        }
        Ok(Self { name, ir })
    }
}

fn is_mlir(path: &Path, contents: &[u8]) -> bool {
    let defines_function = |line: &[u8]| line.trim_ascii_start().starts_with(b"llvm.func ");
    match path.extension() {
        _ if contents.starts_with(MLIR_MAGIC) => true,
        Some(extension) => extension == "mlir",
        None => contents.split(|&byte| byte == b'\n').any(defines_function),
    }
}

/// Runs Debian's `TOOL-22`, or else `TOOL`, from the `PATH`.
fn run_mlir_tool(tool: &str, arguments: &[&str], name: &str, input: &[u8]) -> Result<Vec<u8>> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let find =
        |file: String| env::split_paths(&folders).map(|it| it.join(&file)).find(|it| it.is_file());
    let program = find(format!("{tool}-22")).or_else(|| find(tool.into())).with_context(|| {
        format!("reading {name} needs {tool}-22: install the package mlir-22-tools")
    })?;

    let mut standard_input = tempfile::tempfile().context("cannot make a temporary file")?;
    standard_input.write_all(input)?;
    standard_input.rewind()?;
    let output = (Command::new(&program).args(arguments).stdin(standard_input).output())
        .with_context(|| format!("cannot run {}", program.display()))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        match message.lines().next().and_then(|line| line.strip_prefix("<stdin>")) {
            Some(located) => bail!("{name}{}", located.replacen(" error:", "", 1)),
            None => bail!("{name}: {tool} failed: {}", message.lines().next().unwrap_or_default()),
        }
    }
    Ok(output.stdout)
}
