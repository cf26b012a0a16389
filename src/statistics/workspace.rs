//! The working memory of one pass over a tensor.

use bytemuck::{Pod, cast_slice_mut};

use super::Tiling;
use crate::buffer::Scratch;
use crate::error::Result;

/// Enough for the largest pass, the gradients of batch norm, with the largest tiles.
const BYTES: usize = 512 << 10;

/// Hands out the buffers of a pass. Their sizes follow from the tile's, so their sum is bounded whatever the tensor.
pub struct Workspace<'a> {
    /// How the tensor is visited.
    pub tiling: &'a Tiling,
    rest: &'a mut [u8],
}

impl<'a> Workspace<'a> {
    /// For a pass by `tiling`.
    #[inline(never)]
    pub fn new(tiling: &'a Tiling, scratch: &'a mut Scratch) -> Result<Self> {
        let [rest] = scratch.split([BYTES])?;
        Ok(Self { tiling, rest })
    }

    /// Room for `len` items, with any values.
    #[inline(always)]
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        cast_slice_mut(self.bytes(len * size_of::<T>()))
    }

    /// Room for an item for each group of any block.
    #[inline(always)]
    pub fn per_group<T: Pod>(&mut self) -> &'a mut [T] {
        self.take(self.tiling.owners().len())
    }

    #[inline(never)]
    fn bytes(&mut self, len: usize) -> &'a mut [u8] {
        let (head, rest) = std::mem::take(&mut self.rest).split_at_mut(len.next_multiple_of(64));
        self.rest = rest;
        &mut head[..len]
    }
}
