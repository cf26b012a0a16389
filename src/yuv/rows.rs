//! Reading rows of a frame's planes as 15-bit samples, and interpolating chroma horizontally and vertically.

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::chroma::TapPair;
use crate::base::buffer::Input;
use crate::base::geometry::Size;
use crate::kernel::BLOCK;
use crate::pixels::Storage;
use crate::simd::{I16x8, I32x4, U8x16, Zip};

/// The precision of luma, and of chroma after both passes of its interpolation.
pub const LUMA_BITS: u32 = 15;
pub const CHROMA_BITS: u32 = 27;
/// The fraction bits of the horizontal and of the vertical weights.
pub const HORIZONTAL_BITS: u32 = 14;
pub const VERTICAL_BITS: u32 = CHROMA_BITS - LUMA_BITS;

/// The samples of one block.
pub type Block = [I16x8; 2];

pub struct Planes<'a> {
    pub input: &'a dyn Input,
    pub storage: Storage,
    pub interleaved: bool,
    pub bits: u8,
}

impl Planes<'_> {
    /// Reads some `columns` of row `y` of Y, U or V (`component` 0, 1 or 2), and scales them to [`LUMA_BITS`].
    pub fn read(&self, component: usize, y: usize, columns: Range<usize>, row: &mut [Block]) {
        let shares_plane = self.interleaved && component > 0;
        let layout = self.storage.planes[if shares_plane { 1 } else { component }];
        let width = columns.len();
        let (offset, row) = (layout.offset + y * layout.stride, &mut row[..width.div_ceil(BLOCK)]);
        let scale = I16x8::splat(1 << (LUMA_BITS - u32::from(self.bits)));
        if shares_plane || self.bits > 8 {
            self.input.read(offset + 2 * columns.start, &mut cast_slice_mut(row)[..2 * width]);
            let shift = if shares_plane && component == 2 { 8 } else { 0 };
            let mask = I16x8::splat((1 << self.bits) - 1);
            row.as_flattened_mut().iter_mut().for_each(|words| *words = (words.shr_unsigned(shift) & mask) * scale);
        } else {
            self.input.read(offset + columns.start, &mut cast_slice_mut(row)[..width]);
            // Backwards, so that no bytes are overwritten before they are widened.
            for block in (0..row.len()).rev() {
                let [low, high] = cast_slice::<_, U8x16>(row)[block].widen();
                row[block] = [low * scale, high * scale];
            }
        }
    }
}

/// A cache of the last two chroma rows, already interpolated horizontally.
pub struct ChromaRows {
    /// The columns of a stored plane that are needed, and how many rows it has.
    columns: Range<usize>,
    height: usize,
    /// The horizontal filter.
    taps: Vec<HorizontalTaps>,
    /// The staging buffer for those columns. They start at the second block, which leaves room to replicate the edge
    /// sample on both sides.
    staging: Vec<Block>,
    /// One slot for even rows and one for odd rows: the index of the cached row, and its U and V.
    rows: [(Option<usize>, Vec<[I16x8; 2]>); 2],
}

impl ChromaRows {
    /// `horizontal` has the taps of each output column, in a chroma plane of `size`.
    pub fn new(size: Size, horizontal: impl Iterator<Item = TapPair>) -> Self {
        let mut horizontal: Vec<_> = horizontal.collect();
        let [first, last] = [horizontal.first(), horizontal.last()].map(|end| end.copied().unwrap_or_default());
        let columns = first.second.max(1) - 1..size.width.min(last.second + 1);
        horizontal.resize(horizontal.len().next_multiple_of(BLOCK), last);
        let taps = horizontal.as_chunks().0.iter().map(|four| HorizontalTaps::new(four, columns.start)).collect();
        let staging = vec![Block::zeroed(); columns.len() / BLOCK + 3];
        let row = || (None, vec![Zeroable::zeroed(); horizontal.len() / 8]);
        Self { columns, height: size.height, taps, staging, rows: [row(), row()] }
    }

    /// The chroma for one row of pixels, given its vertical taps.
    pub fn interpolate(&mut self, planes: &Planes, TapPair { second, weights }: TapPair) -> InterpolatedRow<'_> {
        let ys = [second.max(1) - 1, second.min(self.height - 1)];
        ys.into_iter().for_each(|y| self.load(planes, y));
        InterpolatedRow { rows: ys.map(|y| &self.rows[y % 2].1[..]), weights: cast([weights; 4]) }
    }

    fn load(&mut self, planes: &Planes, y: usize) {
        let (loaded, row) = &mut self.rows[y % 2];
        if loaded.replace(y) == Some(y) {
            return;
        }
        for component in 0..2 {
            planes.read(1 + component, y, self.columns.clone(), &mut self.staging[1..]);
            let samples: &mut [i16] = cast_slice_mut(&mut self.staging);
            samples[BLOCK - 1] = samples[BLOCK];
            samples[BLOCK + self.columns.len()] = samples[BLOCK + self.columns.len() - 1];
            for (eight, [low, high]) in row.iter_mut().zip(self.taps.as_chunks().0) {
                eight[component] = I16x8::narrow([low.apply(samples), high.apply(samples)]);
            }
        }
    }
}

/// The horizontal taps of four outputs. Chroma is never downsampled, so their inputs lie within eight samples, which is
/// one vector.
struct HorizontalTaps {
    /// The index of the first of those eight in the staging buffer.
    start: usize,
    /// The swizzle that gathers each output's two samples from them.
    pairs: U8x16,
    weights: I16x8,
}

impl HorizontalTaps {
    /// `left` is the first column in the staging buffer.
    fn new(tap_pairs: &[TapPair; 4], left: usize) -> Self {
        let first = tap_pairs[0].second;
        let pairs = tap_pairs.map(|pair| [0, 1, 2, 3].map(|byte| 2 * (pair.second - first) as u8 + byte));
        Self { start: BLOCK + first - 1 - left, pairs: cast(pairs), weights: cast(tap_pairs.map(|pair| pair.weights)) }
    }

    #[inline(always)]
    fn apply(&self, samples: &[i16]) -> I32x4 {
        let eight: U8x16 = cast(I16x8::new(samples[self.start..][..8].as_chunks().0[0]));
        cast::<_, I16x8>(eight.swizzle(self.pairs)).dot(self.weights) >> HORIZONTAL_BITS
    }
}

/// Two chroma rows, and the vertical weights that interpolate between them.
pub struct InterpolatedRow<'a> {
    rows: [&'a [[I16x8; 2]]; 2],
    weights: I16x8,
}

impl InterpolatedRow<'_> {
    /// The interpolated U and V of the eight samples from `8 * index` on, with [`CHROMA_BITS`] of precision.
    #[inline(always)]
    pub fn interpolate8(&self, index: usize) -> [[I32x4; 2]; 2] {
        let (upper, lower) = (self.rows[0][index], self.rows[1][index]);
        let (u, v) = (upper[0].zip(lower[0]), upper[1].zip(lower[1]));
        [[u[0].dot(self.weights), u[1].dot(self.weights)], [v[0].dot(self.weights), v[1].dot(self.weights)]]
    }
}
