//! Converting resampled floats to the result's element type, and buffering the writes to the output.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::repeat;
use crate::base::tensor::DType;
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, Floats};

/// The size of the write buffer, which is small enough to stay in cache.
const BUFFER_BYTES: usize = 64 << 10;
/// The offset of the write buffer from a cache line, which avoids 4K aliasing. Large arrays often start 16 bytes into a
/// page, and AMD's Zen 3 copies ten times as slowly to an address that is 1 to 31 bytes further into its page than the
/// source is.
const BUFFER_OFFSET: usize = 32;

/// The label of a pixel that the model did not see. No argmax has that many classes.
pub const NO_CLASS: u16 = u16::MAX;

/// What a [`Resampler`](super::Resampler) stores for each pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    /// Its value in each plane, as this type.
    Values(DType),
    /// The same, but truncated towards zero rather than rounded.
    Truncated(DType),
    /// Which plane of the third axis from the end is largest, as uint16.
    Argmax,
    /// Whether its value in each plane is above this, as uint8.
    Above(f64),
}

impl Store {
    /// The result's element type.
    pub fn dtype(self) -> DType {
        match self {
            Self::Values(dtype) | Self::Truncated(dtype) => dtype,
            Self::Argmax => DType::Uint16,
            Self::Above(_) => DType::Uint8,
        }
    }

    /// Refuses a threshold that no value could be compared with.
    pub(crate) fn check(self) -> Result<()> {
        if matches!(self, Self::Above(threshold) if threshold.is_nan()) {
            fail!(InvalidArgument, "`above` must not be NaN");
        }
        Ok(())
    }

    /// Refuses an argmax over a single class, or over more than the limit. Errors call the tensor `name`.
    pub(crate) fn check_classes(name: &str, classes: usize) -> Result<()> {
        if classes > limits::CLASSES {
            fail!(TooLarge, "{name} has {classes} classes, past the limit of {}", limits::CLASSES);
        }
        if classes == 1 {
            let remedy = "use a threshold: `{ above: 0 }` for logits, or `{ above: 0.5 }` for probabilities";
            fail!(InvalidArgument, "{name} has one channel, so its argmax would be 0 everywhere; {remedy}");
        }
        Ok(())
    }

    /// Converts a `row` to whole blocks of result elements. In `row`, the `classes` planes are interleaved block by
    /// block.
    pub(crate) fn finish(self, row: &[Floats], classes: usize, into: &mut [u8]) {
        match self {
            Self::Values(dtype) => DType::Float32.convert(cast_slice(row), dtype, into),
            Self::Truncated(dtype) => {
                for (block, into) in row.iter().zip(into.chunks_mut(BLOCK * dtype.size())) {
                    DType::Float32.convert(cast_slice(&block.map(f32::trunc)), dtype, into);
                }
            }
            Self::Argmax => planes::argmax(row, classes, cast_slice_mut(into)),
            Self::Above(threshold) => planes::threshold(row, threshold as f32, cast_slice_mut(into)),
        }
    }
}

/// A write buffer, which coalesces contiguous ranges of the output into one write.
pub(super) struct Sink<'a> {
    output: &'a mut dyn Output,
    memory: &'a mut [u8],
    /// The bytes of an element.
    size: usize,
    /// The range of output elements that is buffered in `memory`.
    buffered: Range<usize>,
}

impl<'a> Sink<'a> {
    /// The buffer size for reservations of up to `width` elements.
    pub fn bytes(width: usize, dtype: DType) -> usize {
        BUFFER_OFFSET + BUFFER_BYTES.max(width.next_multiple_of(BLOCK) * dtype.size())
    }

    pub fn new(output: &'a mut dyn Output, dtype: DType, memory: &'a mut [u8]) -> Self {
        Self { output, memory: &mut memory[BUFFER_OFFSET..], size: dtype.size(), buffered: 0..0 }
    }

    /// The most elements that can be reserved at once.
    pub fn capacity(&self) -> usize {
        self.memory.len() / self.size
    }

    /// Reserves buffer space for `count` elements from index `start` on. The slice is padded to whole blocks, and the
    /// padding is never written out.
    pub fn reserve(&mut self, start: usize, count: usize) -> &mut [u8] {
        let padded_bytes = count.next_multiple_of(BLOCK) * self.size;
        if start != self.buffered.end || self.buffered.len() * self.size + padded_bytes > self.memory.len() {
            self.flush();
            self.buffered = start..start;
        }
        let at = self.buffered.len() * self.size;
        self.buffered.end += count;
        &mut self.memory[at..][..padded_bytes]
    }

    /// Sets a range of `elements` to the value in the first bytes of `fill`.
    pub fn fill(&mut self, elements: Range<usize>, fill: &[u8; 8]) {
        let (size, step) = (self.size, BUFFER_BYTES / self.size);
        for start in elements.clone().step_by(step) {
            let slice = self.reserve(start, step.min(elements.end - start));
            slice[..size].copy_from_slice(&fill[..size]);
            repeat(slice, size);
        }
    }

    /// Writes the buffered elements to the output.
    pub fn flush(&mut self) {
        let Range { start, end } = std::mem::take(&mut self.buffered);
        self.output.write(start * self.size, &self.memory[..(end - start) * self.size]);
    }
}
