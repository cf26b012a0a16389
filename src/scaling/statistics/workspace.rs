//! The working memory of one pass over a tensor.

use bytemuck::{Pod, cast_slice_mut};

use super::traversal::Traversal;
use crate::base::error::Result;
use crate::base::memory::{Scratch, take_aligned};

/// Enough for the largest pass, the gradients of batch norm, with the largest chunks.
const BYTES: usize = 512 << 10;

/// A bump allocator for the buffers of a pass. Their sizes follow from the chunk's, so their sum is bounded.
pub struct Workspace<'a> {
    pub traversal: &'a Traversal,
    rest: &'a mut [u8],
}

impl<'a> Workspace<'a> {
    pub fn new(traversal: &'a Traversal, scratch: &'a mut Scratch) -> Result<Self> {
        let [rest] = scratch.split([BYTES])?;
        Ok(Self { traversal, rest })
    }

    /// Allocates `len` items, with arbitrary contents.
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        cast_slice_mut(take_aligned(&mut self.rest, len * size_of::<T>()))
    }

    /// Allocates an item for each group of any block, or for each run of a chunk, padded to whole SIMD vectors.
    pub fn per_group<T: Pod>(&mut self) -> &'a mut [T] {
        self.take(self.traversal.run_groups().len().next_multiple_of(16))
    }
}
