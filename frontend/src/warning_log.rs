//! The warnings that earlier jobs of the same command gave, for another side of a CUDA or HIP
//! compile. Errors need no log: Clang stops at the first job that has one.

use std::collections::HashSet;
use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::LazyLock;

use atomcc_pragma::WARNING_LOG;
use atomcc_rules::model::Location;

/// Tells whether an earlier job gave this warning, and if not, notes it for the later ones.
pub fn was_reported(place: Option<Location>, message: &str) -> bool {
    static LOG: LazyLock<Option<(File, HashSet<String>)>> = LazyLock::new(open);
    let Some((log, earlier)) = &*LOG else { return false };
    let line = format!("{place:?} {message:?}");
    let was_reported = earlier.contains(&line);
    if !was_reported {
        // The worst that can come of a failure is a repeated warning.
        let _ = (&*log).write_all(format!("{line}\n").as_bytes());
    }
    was_reported
}

fn open() -> Option<(File, HashSet<String>)> {
    let path = format!("/proc/self/fd/{}", env::var(WARNING_LOG).ok()?.parse::<u32>().ok()?);
    // The variable may have outlived the descriptor, which could then be any file.
    fs::read_link(&path).ok()?.to_str()?.strip_prefix("/memfd:")?.strip_prefix(WARNING_LOG)?;
    let log = File::options().read(true).append(true).open(path).ok()?;
    let earlier = io::read_to_string(&log).ok()?.lines().map(String::from).collect();
    Some((log, earlier))
}
