//! Buffers of planar rows, in scratch memory.

use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut};

use crate::kernel::BLOCK;

/// The shape of a set of [`Rows`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// 1 or 3.
    pub planes: usize,
    /// Rows in a plane.
    pub height: usize,
    /// The row stride, in blocks.
    pub stride: usize,
}

impl Shape {
    /// Rows that hold `width` samples, in an even number of blocks because some kernels take two at a time.
    pub fn new(planes: usize, height: usize, width: usize) -> Self {
        Self { planes, height, stride: width.div_ceil(2 * BLOCK) * 2 }
    }

    /// The size in bytes, for blocks of type `T`. It saturates on overflow, so that the memory limit refuses it.
    pub fn bytes<T>(self) -> usize {
        (self.planes * self.height * self.stride).saturating_mul(size_of::<T>())
    }

    /// Views `memory` as rows of this shape.
    pub fn view<T: Pod>(self, memory: &mut [u8]) -> Rows<'_, T> {
        Rows { blocks: cast_slice_mut(memory), shape: self }
    }
}

/// A planar buffer of rows of blocks. Row indices wrap around, so it also serves as a ring buffer.
pub struct Rows<'a, T> {
    blocks: &'a mut [T],
    /// The number of planes and rows, and the stride.
    pub shape: Shape,
}

impl<T> Rows<'_, T> {
    /// The offset of row `y` in a plane, in blocks.
    pub fn offset(&self, y: usize) -> usize {
        y % self.shape.height * self.shape.stride
    }

    /// A plane, from row `y` to its end.
    pub fn plane_from(&mut self, plane: usize, y: usize) -> &mut [T] {
        let (len, offset) = (self.shape.height * self.shape.stride, self.offset(y));
        &mut self.blocks[plane * len..][offset..len]
    }

    /// Each plane from row `y` to its end. Missing planes are empty.
    pub fn planes_from(&mut self, y: usize) -> [&mut [T]; 3] {
        self.of_each_plane(self.offset(y)..self.shape.height * self.shape.stride)
    }

    /// Row `y` of each plane. Those of missing planes are empty.
    pub fn row(&mut self, y: usize) -> [&mut [T]; 3] {
        let start = self.offset(y);
        self.of_each_plane(start..start + self.shape.stride)
    }

    fn of_each_plane(&mut self, blocks: Range<usize>) -> [&mut [T]; 3] {
        let mut planes = self.blocks.chunks_exact_mut(self.shape.height * self.shape.stride);
        std::array::from_fn(|_| planes.next().map(|plane| &mut plane[blocks.clone()]).unwrap_or_default())
    }
}
