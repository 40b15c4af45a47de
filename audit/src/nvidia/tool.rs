//! Runs one of NVIDIA's programs.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::tempfile;

use crate::blob::Blob;
use crate::error::{Error, Result};

/// Gives what the tool writes. The files have no names, so nothing is left however the run ends.
pub fn run(tool: &'static str, arguments: &[&str], input: Blob) -> Result<File> {
    let program = find(tool).ok_or(Error::MissingTool(tool))?;
    let (mut copy, mut output, mut messages) = (tempfile()?, tempfile()?, tempfile()?);
    input.copy_to(&mut copy)?;
    copy.rewind()?;
    let mut command = Command::new(program);
    command.args(arguments).arg("/dev/stdin").stdin(copy);
    let child = command.stdout(output.try_clone()?).stderr(messages.try_clone()?).spawn();
    let mut child = child.map_err(|error| Error::ToolFailed(tool, error.to_string()))?;

    // A minute, and a second for each 4 KiB, is far more than sound input takes.
    let (start, patience) = (Instant::now(), Duration::from_secs(60 + input.len() / 4096));
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        } else if start.elapsed() > patience {
            child.kill()?;
            child.wait()?;
            return Err(Error::ToolFailed(tool, format!("it ran for {} s", patience.as_secs())));
        }
        thread::sleep(Duration::from_millis(2).max(start.elapsed() / 50));
    };
    if !status.success() {
        let mut bytes = vec![];
        messages.rewind()?;
        messages.take(1 << 16).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let line = text.lines().find(|line| line.contains("error") || line.contains("fatal"));
        let message = line.map_or(status.to_string(), |line| {
            let line = line.trim_start_matches(tool).replace("/dev/stdin, ", "");
            line.replace("/dev/stdin", "input").split_whitespace().collect::<Vec<_>>().join(" ")
        });
        return Err(Error::ToolFailed(tool, message));
    }
    output.rewind()?;
    Ok(output)
}

fn find(tool: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let toolkit = env::var_os("CUDA_HOME").map(|home| PathBuf::from(home).join("bin"));
    let folders = env::split_paths(&path).chain(toolkit);
    folders.map(|folder| folder.join(tool)).find(|program| program.is_file())
}
