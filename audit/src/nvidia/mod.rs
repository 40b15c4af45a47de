//! Reads NVIDIA's code with NVIDIA's programs. PTX is assembled first, since `ptxas` makes loops of
//! some atomics.

mod disassembly;
mod tool;

use std::io::BufReader;

use crate::blob::Blob;
use crate::error::{Error, Result};
use crate::report::{Options, Report};

pub fn read_cubin(cubin: Blob, object: &str, options: Options) -> Result<Report> {
    let text = tool::run("nvdisasm", &["--print-code", "--print-line-info-inline"], cubin)?;
    disassembly::read(BufReader::new(text), object, options)
}

pub fn read_ptx(ptx: Blob, object: &str, options: Options) -> Result<Report> {
    let bytes = ptx.read()?;
    // In a fatbin, zeros follow it.
    let text = crate::blob::c_string(&bytes);
    let target = directives(&text).find_map(|line| line.strip_prefix(".target"));
    let target =
        target.and_then(|list| list.split([' ', '\t', ',']).find(|it| it.starts_with("sm_")));
    let target = target.ok_or_else(|| Error::damaged("the PTX has no .target"))?;

    let architecture = format!("--gpu-name={target}");
    let mut arguments = vec![architecture.as_str(), "--output-file=/dev/stdout"];
    let has = |words: &[&str]| {
        directives(&text)
            .any(|line| line.split_whitespace().take(words.len()).eq(words.iter().copied()))
    };
    // As a whole program, it would lose the functions that no kernel calls.
    if has(&[".visible", ".func"]) || !text.contains(".entry") || needs_linking(&text) {
        arguments.push("--compile-only");
    }
    if has(&[".loc"]) {
        arguments.push("--generate-line-info");
    }
    let cubin = tool::run("ptxas", &arguments, Blob::Memory(text.as_bytes()))?;
    read_cubin(Blob::of_file(&cubin)?, object, options)
}

/// Whether a file that starts with this text is PTX, which starts with its version.
pub fn is_ptx(head: &str) -> bool {
    directives(head).next().is_some_and(|line| line.starts_with(".version"))
}

/// Dynamic shared memory is declared as external too, but no other file defines it.
fn needs_linking(ptx: &str) -> bool {
    directives(ptx).any(|line| line.starts_with(".extern") && !line.contains(".shared"))
}

fn directives(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.lines().map(str::trim_start).filter(|line| line.starts_with('.'))
}
