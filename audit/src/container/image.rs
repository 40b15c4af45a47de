//! One file in a container.

use crate::blob::Blob;
use crate::error::Result;
use crate::llvm::{self, Compression};

pub struct Image<'a> {
    /// What tells it from the others, such as its processor. Empty if it is the only one.
    pub label: String,
    pub data: Blob<'a>,
    /// How it is compressed, and to what size it expands.
    pub packing: Option<(Packing, u64)>,
}

#[derive(Clone, Copy)]
pub enum Packing {
    Lz4,
    Llvm(Compression),
}

impl Image<'_> {
    /// Its contents, if it is compressed.
    pub fn expand(&self) -> Result<Option<Vec<u8>>> {
        let Some((packing, size)) = self.packing else { return Ok(None) };
        let expand = |input: &[u8], output: &mut [u8]| match packing {
            Packing::Lz4 => lz4_flex::block::decompress_into(input, output).is_ok(),
            Packing::Llvm(method) => llvm::decompress(method, input, output),
        };
        self.data.expand(size, expand).map(Some)
    }
}
