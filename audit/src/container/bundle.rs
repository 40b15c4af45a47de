//! Clang's offload bundle, which HIP uses: a table of targets, each with the range of its image.

use super::image::{Image, Packing};
use crate::blob::Blob;
use crate::error::{Error, Result};
use crate::llvm::Compression;

/// Also what the name of an object's section starts with, if that holds one image.
pub const MAGIC: &str = "__CLANG_OFFLOAD_BUNDLE__";
pub const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The images of the bundle that starts `blob`, and its size.
pub fn open(blob: Blob) -> Result<(Vec<Image>, u64)> {
    let mut at = MAGIC.len() as u64 + 8;
    let (mut images, mut end) = (vec![], 0);
    for _ in 0..blob.number(at - 8, 8)? {
        let (offset, size) = (blob.number(at, 8)?, blob.number(at + 8, 8)?);
        let target = blob.slice(at + 24, blob.number(at + 16, 8)?, "a bundle's table")?;
        let data = blob.slice(offset, size, "a bundle's image")?;
        at += 24 + target.len();
        if size > 0 {
            if offset < at {
                return Err(Error::damaged("a bundle's image overlaps its table"));
            }
            end = end.max(offset + size);
            let label = label(&String::from_utf8_lossy(&target.read()?));
            images.push(Image { label, data, packing: None });
        }
    }
    Ok((images, end.max(at)))
}

/// The one image of a compressed bundle is a bundle.
pub fn open_compressed(blob: Blob) -> Result<(Vec<Image>, u64)> {
    let method = if blob.number(6, 2)? == 0 { Compression::Zlib } else { Compression::Zstd };
    let (size, expanded, header_size) = match blob.number(4, 2)? {
        1 => (blob.len(), blob.number(8, 4)?, 20),
        2 => (blob.number(8, 4)?, blob.number(12, 4)?, 24),
        3 => (blob.number(8, 8)?, blob.number(16, 8)?, 32),
        version => {
            return Err(Error::Foreign(format!("it is a compressed bundle of version {version}")));
        }
    };
    let data = blob.slice(0, size, "a compressed bundle")?.after(header_size);
    let packing = Some((Packing::Llvm(method), expanded));
    Ok((vec![Image { label: String::new(), data, packing }], size.max(header_size)))
}

/// The processor in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`.
pub fn label(target: &str) -> String {
    target.find("gfx").or(target.find("sm_")).map_or(target, |at| &target[at..]).into()
}
