//! The storage behind a stitcher: strips of whole rows.

use std::borrow::BorrowMut;
use std::ops::Range;

use crate::base::buffer::InputOutput;
use crate::base::error::Result;
use crate::base::tensor::{DType, element_count};

/// The layout of a strip. It is float32, of `[channels + 1, rows, width]`: a plane of means for each channel, which
/// start as NaN, and then a plane of weights, which start as 0. Strip `i` holds the raster's rows from `i * rows` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StripShape {
    pub channels: usize,
    pub rows: usize,
    pub width: usize,
}

impl StripShape {
    pub fn dims(self) -> [usize; 3] {
        [self.channels + 1, self.rows, self.width]
    }

    /// The bytes of a strip, if those are within the limit.
    pub fn bytes(self) -> Result<usize> {
        Ok(element_count(&self.dims(), DType::Float32)? * size_of::<f32>())
    }

    /// The element at which raster row `y` starts, in one plane of its strip.
    pub fn offset(self, plane: usize, y: usize) -> usize {
        (plane * self.rows + y % self.rows) * self.width
    }

    /// The indices of the strips that hold these rows of the raster.
    pub fn strips_holding(self, rows: Range<usize>) -> Range<usize> {
        rows.start / self.rows..rows.end.div_ceil(self.rows)
    }

    /// Those of the raster's `rows` that lie in strip `index`.
    pub fn rows_in_strip(self, index: usize, rows: Range<usize>) -> Range<usize> {
        rows.start.max(index * self.rows)..rows.end.min((index + 1) * self.rows)
    }
}

/// The state of a [`Mosaic`](super::Mosaic): a map from indices to strips, and a count of the rows that are flushed.
///
/// It only stores, so that the strips can lie outside this crate's memory.
pub trait StripStore {
    /// A strip, or the rows that a flush returns.
    type Buffer: FloatBuffer;

    /// A new float32 buffer of zeros.
    fn allocate(&mut self, dims: &[usize]) -> Result<Self::Buffer>;
    /// How many strips it holds.
    fn count(&self) -> usize;
    /// The strip at `index`, if there is one.
    fn get(&mut self, index: usize) -> Option<impl BorrowMut<Self::Buffer>>;
    /// Stores a strip.
    fn insert(&mut self, index: usize, strip: Self::Buffer);
    /// Frees the strip at `index`, if there is one.
    fn remove(&mut self, index: usize);
    /// The count that was last set, or 0.
    fn flushed_rows(&self) -> usize;
    /// Sets that count.
    fn set_flushed_rows(&mut self, rows: usize);
}

/// Float32s that can be filled and copied where they lie. Ranges and offsets count elements, and are within bounds.
pub trait FloatBuffer: InputOutput {
    /// Sets a range to NaN.
    fn fill_nan(&mut self, range: Range<usize>);
    /// Copies a range of `source` to `offset` in this buffer.
    fn copy_from(&mut self, offset: usize, source: &Self, range: Range<usize>);
}

impl FloatBuffer for Vec<f32> {
    fn fill_nan(&mut self, range: Range<usize>) {
        self[range].fill(f32::NAN);
    }

    fn copy_from(&mut self, offset: usize, source: &Self, range: Range<usize>) {
        self[offset..][..range.len()].copy_from_slice(&source[range]);
    }
}
