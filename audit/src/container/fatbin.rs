//! NVIDIA's fatbin: a header, then entries that each have a header and a cubin, PTX or IR.

use super::image::{Image, Packing};
use crate::blob::Blob;
use crate::error::{Error, Result};
use crate::llvm::Compression;

pub const MAGIC: &[u8] = b"\x50\xED\x55\xBA";

const PTX: u64 = 1;
const CUBIN: u64 = 2;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const SHORTEST_ENTRY_HEADER: u64 = 48;

/// The images of the fatbin that starts `blob`, and its size.
///
/// PTX is left out if a cubin for the same processor is there, since that is what runs.
pub fn open(blob: Blob) -> Result<(Vec<Image>, u64)> {
    let (header_size, size) = (blob.number(6, 2)?, blob.number(8, 8)?);
    let mut rest = blob.slice(header_size, size, "a fatbin")?;
    let mut entries = vec![];
    while rest.len() > 0 {
        let (kind, header_size, size) =
            (rest.number(0, 2)?, rest.number(4, 4)?, rest.number(8, 8)?);
        if header_size < SHORTEST_ENTRY_HEADER {
            return Err(Error::damaged("a fatbin's entry has no header"));
        }
        let mut data = rest.slice(header_size, size, "a fatbin's entry")?;
        let (processor, flags) = (rest.number(28, 4)?, rest.number(40, 8)?);
        let mut packing = None;
        if flags & (LZ4 | ZSTD) != 0 {
            let method =
                if flags & LZ4 != 0 { Packing::Lz4 } else { Packing::Llvm(Compression::Zstd) };
            packing = Some((method, rest.number(56, 8)?));
            data = data.window(0, rest.number(16, 4)?);
        }
        let prefix = match kind {
            PTX => "compute",
            CUBIN => "sm",
            _ => "lto",
        };
        let label = format!("{prefix}_{processor}");
        entries.push((kind, processor, Image { label, data, packing }));
        rest = rest.after(header_size + size);
    }
    let cubins = entries.iter().filter(|(kind, ..)| *kind == CUBIN);
    let assembled: Vec<_> = cubins.map(|&(_, processor, _)| processor).collect();
    entries.retain(|(kind, processor, _)| *kind != PTX || !assembled.contains(processor));
    Ok((entries.into_iter().map(|(.., image)| image).collect(), header_size + size))
}
