//! Reads a module from IR text, bitcode or MLIR.

use std::io::{self, Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use atomcc_codegen::nesting_refusal;
use rustix::process::Signal;

pub struct Input {
    /// For messages.
    pub name: String,
    pub is_mlir: bool,
    contents: Vec<u8>,
}

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const MLIR_MAGIC: &[u8] = b"ML\xEFR";

/// MLIR's parser takes quadratic time over nested types, and a few thousand levels fill its stack.
const MLIR_DEPTH_LIMIT: usize = 1000;

impl Input {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, contents) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("<stdin>".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), fs::read(path))
        };
        let mut contents = contents.with_context(|| format!("cannot read {name}"))?;
        if contents.starts_with(b"\xEF\xBB\xBF") {
            contents.drain(..3);
        }
        let is_bitcode = BITCODE_MAGIC.iter().any(|magic| contents.starts_with(magic));
        let is_mlir = !is_bitcode && is_mlir(path, &contents);
        if contents.trim_ascii().is_empty() {
            bail!("{name} is empty");
        } else if !is_bitcode && !is_mlir && contents.contains(&0) {
            bail!("{name} is not LLVM IR, bitcode or MLIR");
        } else if is_mlir
            && !contents.starts_with(MLIR_MAGIC)
            && let Some(refusal) = nesting_refusal(&name, &contents, b"//", MLIR_DEPTH_LIMIT)
        {
            bail!(refusal);
        }
        Ok(Self { name, is_mlir, contents })
    }

    /// IR text or bitcode.
    pub fn into_ir(self) -> Result<Vec<u8>> {
        if self.is_mlir { self.translate(&self.contents) } else { Ok(self.contents) }
    }

    /// MLIR as IR text with debug info that holds its lines.
    pub fn located_ir(&self) -> Result<Vec<u8>> {
        let passes = ["--ensure-debug-info-scope-on-llvm-func", "--mlir-print-debuginfo"];
        let located = run_mlir_tool("mlir-opt", &passes, &self.name, &self.contents)?;
        // The tool knows the file as its standard input.
        let quoted = format!("\"{}\"", self.name.replace('\\', "\\\\").replace('"', "\\\""));
        self.translate(String::from_utf8_lossy(&located).replace("\"<stdin>\"", &quoted).as_bytes())
    }

    fn translate(&self, mlir: &[u8]) -> Result<Vec<u8>> {
        run_mlir_tool("mlir-translate", &["--mlir-to-llvmir"], &self.name, mlir)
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
    let find = |file: String| {
        env::split_paths(&folders).map(|dir| dir.join(&file)).find(|it| it.is_file())
    };
    let program = find(format!("{tool}-22")).or_else(|| find(tool.into())).with_context(|| {
        format!("reading {name} needs {tool}-22: install the package mlir-22-tools")
    })?;

    let mut standard_input = tempfile::tempfile().context("cannot make a temporary file")?;
    standard_input.write_all(input)?;
    standard_input.rewind()?;
    let mut command = Command::new(&program);
    // Nobody reads the backtrace of a crash, and to name its frames takes long.
    command.args(arguments).stdin(standard_input).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    if output.status.signal() == Some(Signal::SEGV.as_raw()) {
        bail!("{name}: {tool} crashed on it, as it does on what is nested too deeply");
    } else if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        match message.lines().next().and_then(|line| line.strip_prefix("<stdin>")) {
            Some(located) => bail!("{name}{}", located.replacen(" error:", "", 1)),
            None => bail!("{name}: {tool} failed: {}", message.lines().next().unwrap_or_default()),
        }
    }
    Ok(output.stdout)
}
