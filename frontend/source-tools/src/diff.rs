//! Unified diffs that keep a file's bytes, whatever its encoding.

use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, capture_diff_slices_deadline, group_diff_ops};

use crate::Source;

/// The change from `source` to `new`, which `patch -p0` applies.
pub fn diff(source: &Source, new: &[u8]) -> Vec<u8> {
    let old = source.encode(&source.text);
    let [old, new] =
        [&old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    // Past the deadline the diff is still right, though not the shortest.
    let deadline = Instant::now() + Duration::from_secs(5);
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));

    let name = quoted(source.path.as_os_str().as_encoded_bytes());
    let mut diff = format!("--- {name}\n+++ {name}\n").into_bytes();
    for hunk in group_diff_ops(operations, 3) {
        diff.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            diff.extend(change.tag().to_string().bytes());
            diff.extend(change.value());
            if !change.value().ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}

/// As `diff` writes a name: in quotes, with octal escapes, unless it is plain.
fn quoted(name: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    let spell = |byte: &u8| match is_plain(byte) || *byte == b' ' {
        true => char::from(*byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    let spelt: String = name.iter().map(spell).collect();
    if name.iter().all(is_plain) { spelt } else { format!("\"{spelt}\"") }
}
