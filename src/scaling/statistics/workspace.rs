//! The working memory of one pass over a tensor.

use bytemuck::{Pod, cast_slice_mut};

use super::traversal::Traversal;
use crate::error::Result;
use crate::memory::{Scratch, take_lines};

/// Enough for the largest pass, the gradients of batch norm, with the largest chunks.
const BYTES: usize = 512 << 10;

/// Hands out the buffers of a pass. Their sizes follow from the chunk's, so their sum is bounded whatever the tensor.
pub struct Workspace<'a> {
    /// How the tensor is visited.
    pub traversal: &'a Traversal,
    rest: &'a mut [u8],
}

impl<'a> Workspace<'a> {
    /// For a pass by `traversal`.
    pub fn new(traversal: &'a Traversal, scratch: &'a mut Scratch) -> Result<Self> {
        let [rest] = scratch.split([BYTES])?;
        Ok(Self { traversal, rest })
    }

    /// Room for `len` items, with any values.
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        cast_slice_mut(take_lines(&mut self.rest, len * size_of::<T>()))
    }

    /// Room for an item for each group of any block, or for each run of a chunk, rounded up to whole vectors.
    pub fn per_group<T: Pod>(&mut self) -> &'a mut [T] {
        self.take(self.traversal.run_groups().len().next_multiple_of(16))
    }
}
