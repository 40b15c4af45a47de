//! hipcc is Clang with other defaults, and a few flags of its own.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::super::unit::joined;
use super::command::Command;

pub fn translate(command: &mut Command) {
    let mut arguments: Vec<OsString> = vec!["-O3".into()];
    if command.language().is_none() && command.file.extension().is_none_or(|it| it != "c") {
        arguments.extend(["-x".into(), "hip".into()]);
    }
    for word in &command.arguments {
        arguments.push(match word.as_bytes().strip_prefix(b"--amdgpu-target=") {
            Some(processors) => joined("--offload-arch=", OsStr::from_bytes(processors)),
            None if word == "--genco" => "--offload-device-only".into(),
            None => word.clone(),
        });
    }
    command.arguments = arguments;
}
