//! Finds the plugin: beside the program, or else inside it.

mod trust;
mod unpack;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use self::unpack::Embedded;

/// How the file name of every copy of the plugin starts.
const NAME: &str = "libatomcc_plugin";

/// Empty unless the programs were built without the workspace, as `cargo install` does.
static EMBEDDED: Embedded = Embedded {
    name: NAME,
    extension: "so",
    bytes: include_bytes!(concat!(env!("OUT_DIR"), "/embedded")),
    digest: env!("ATOMCC_EMBEDDED_DIGEST"),
};

/// The path of a plugin that no other user could have replaced.
pub fn find() -> Result<PathBuf> {
    let program = env::current_exe().context("cannot find this program's own path")?;
    let adjacent = program.with_file_name(format!("{NAME}.so"));
    match adjacent.is_file().then(|| trust::check_adjacent(&adjacent, &program)) {
        Some(Ok(())) => Ok(adjacent),
        _ if !EMBEDDED.bytes.is_empty() => EMBEDDED.unpack(),
        Some(Err(doubt)) => Err(doubt.context("another user could have replaced the plugin")),
        None => bail!("the plugin {} is missing; `cargo build` makes it", adjacent.display()),
    }
}

/// The path in `argument`, if that is `option` followed by the path of some copy of the plugin.
pub fn named_by<'a>(argument: &'a OsStr, option: &str) -> Option<&'a Path> {
    let path = Path::new(OsStr::from_bytes(argument.as_bytes().strip_prefix(option.as_bytes())?));
    path.file_name()?.as_bytes().starts_with(NAME.as_bytes()).then_some(path)
}

/// Tells one build of a file from another. It reads the whole file.
pub fn digest(file: &Path) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(format!("{:032x}", xxh3_128(&bytes)))
}
