//! LLVM's offload binary, which Clang's new driver and OpenMP use: one image, and strings about it.

use super::image::Image;
use crate::blob::{Blob, c_string};
use crate::error::{Error, Result};

pub const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";

const HEADER_SIZE: u64 = 32;
const LONGEST_STRING: u64 = 256;

/// The image of the binary that starts `blob`, and its size.
pub fn open(blob: Blob) -> Result<(Vec<Image>, u64)> {
    let version = blob.number(4, 4)?;
    if version != 1 {
        return Err(Error::Foreign(format!("it is an offload binary of version {version}")));
    }
    let binary = blob.slice(0, blob.number(8, 8)?, "an offload binary")?;
    let entry = binary.after(binary.number(16, 8)?);
    let (strings, offset) = (binary.after(entry.number(8, 8)?), entry.number(24, 8)?);
    if offset < HEADER_SIZE {
        return Err(Error::damaged("an offload image overlaps its header"));
    }
    let data = binary.slice(offset, entry.number(32, 8)?, "an offload image")?;
    let string = |at| -> Result<String> {
        Ok(c_string(&binary.window(strings.number(at, 8)?, LONGEST_STRING).read()?).into())
    };
    let mut label = String::new();
    for pair in 0..entry.number(16, 8)? {
        if string(pair * 16)? == "arch" {
            label = string(pair * 16 + 8)?;
        }
    }
    Ok((vec![Image { label, data, packing: None }], binary.len()))
}
