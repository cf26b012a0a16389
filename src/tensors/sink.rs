//! From rows of resampled floats to the result's elements, and on to the output in large pieces.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::buffer::Output;
use crate::error::{Result, fail};
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, Floats};
use crate::limits;
use crate::memory::repeat;
use crate::tensor::DType;

/// How much is gathered for one write. It stays in cache.
const GATHERED_BYTES: usize = 64 << 10;
/// How far past a cache line the gathered bytes start. Large arrays often start 16 bytes into a page, and AMD's Zen 3
/// copies ten times as slowly to an address that is 1 to 31 bytes further into its page than the source is.
const LEAD: usize = 32;

/// The label of a pixel that the model did not see. No argmax has that many classes.
pub const NO_CLASS: u16 = u16::MAX;

/// What a [`Resampler`](super::Resampler) stores for each pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    /// Its value in each plane, as this type.
    Values(DType),
    /// The same with its fraction cut off, and not rounded.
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

    /// Refuses an argmax over this many `classes` of what errors call `name`, if it could not tell them apart.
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

    /// Makes whole blocks of elements of a `row` in which the blocks of `classes` planes alternate.
    pub(crate) fn finish(self, row: &[Floats], classes: usize, into: &mut [u8]) {
        match self {
            Self::Values(dtype) => DType::Float32.convert(cast_slice(row), dtype, into),
            Self::Truncated(dtype) => {
                for (block, into) in row.iter().zip(into.chunks_mut(BLOCK * dtype.size())) {
                    DType::Float32.convert(cast_slice(&block.map(f32::trunc)), dtype, into);
                }
            }
            Self::Argmax => planes::argmax(row, classes, cast_slice_mut(into)),
            Self::Above(threshold) => planes::above(row, threshold as f32, cast_slice_mut(into)),
        }
    }
}

/// Joins pieces of the output that follow each other into one write.
pub(super) struct Sink<'a> {
    output: &'a mut dyn Output,
    memory: &'a mut [u8],
    /// The bytes of an element.
    size: usize,
    /// The elements of the output that are waiting in `memory`.
    waiting: Range<usize>,
}

impl<'a> Sink<'a> {
    /// The memory for pieces of up to `width` elements.
    pub fn bytes(width: usize, dtype: DType) -> usize {
        LEAD + GATHERED_BYTES.max(width.next_multiple_of(BLOCK) * dtype.size())
    }

    pub fn new(output: &'a mut dyn Output, dtype: DType, memory: &'a mut [u8]) -> Self {
        Self { output, memory: &mut memory[LEAD..], size: dtype.size(), waiting: 0..0 }
    }

    /// The most elements in one piece.
    pub fn room(&self) -> usize {
        self.memory.len() / self.size
    }

    /// The memory for `count` elements from index `start` on. It has room for whole blocks, and the rest is dropped.
    pub fn piece(&mut self, start: usize, count: usize) -> &mut [u8] {
        let room = count.next_multiple_of(BLOCK) * self.size;
        if start != self.waiting.end || self.waiting.len() * self.size + room > self.memory.len() {
            self.flush();
            self.waiting = start..start;
        }
        let at = self.waiting.len() * self.size;
        self.waiting.end += count;
        &mut self.memory[at..][..room]
    }

    /// Gives some `elements` the value in the first bytes of `fill`.
    pub fn fill(&mut self, elements: Range<usize>, fill: &[u8; 8]) {
        let (size, step) = (self.size, GATHERED_BYTES / self.size);
        for start in elements.clone().step_by(step) {
            let piece = self.piece(start, step.min(elements.end - start));
            piece[..size].copy_from_slice(&fill[..size]);
            repeat(piece, size);
        }
    }

    /// Writes what is waiting.
    pub fn flush(&mut self) {
        let Range { start, end } = std::mem::take(&mut self.waiting);
        self.output.write(start * self.size, &self.memory[..(end - start) * self.size]);
    }
}
