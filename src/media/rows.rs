//! The rows of a frame's planes, widened to 15 bits, and for chroma filtered along and between the rows.

use std::ops::Range;

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::chroma::Blend;
use crate::buffer::Input;
use crate::geometry::Size;
use crate::kernel::BLOCK;
use crate::pixels::Storage;
use crate::simd::{I16x8, I32x4, U8x16, Zip};

/// The bits that luma comes with, and those of chroma after its two filters.
pub const LUMA_BITS: u32 = 15;
pub const CHROMA_BITS: u32 = 27;
/// The bits in the weights of the filter along a row, and of the one down a column.
pub const ACROSS_BITS: u32 = 14;
pub const DOWN_BITS: u32 = CHROMA_BITS - LUMA_BITS;

/// The samples of one block.
pub type Block = [I16x8; 2];

pub struct Planes<'a> {
    pub input: &'a dyn Input,
    pub storage: Storage,
    pub interleaved: bool,
    pub bits: u8,
}

impl Planes<'_> {
    /// Reads some `columns` of row `y` of Y, U or V.
    pub fn read(&self, component: usize, y: usize, columns: Range<usize>, row: &mut [Block]) {
        let shares_plane = self.interleaved && component > 0;
        let place = self.storage.planes[if shares_plane { 1 } else { component }];
        let width = columns.len();
        let (offset, row) = (place.offset + y * place.stride, &mut row[..width.div_ceil(BLOCK)]);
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

/// The two rows of chroma that were needed last.
pub struct ChromaRows {
    /// The columns of a stored plane that are needed, and how many rows it has.
    columns: Range<usize>,
    height: usize,
    /// The filter along a row.
    taps: Vec<Taps>,
    /// Those columns of a row from the second block on, with a copy of each edge sample beside it.
    stored: Vec<Block>,
    /// Even rows and odd ones each have a place: the row's index, and its U and V.
    rows: [(Option<usize>, Vec<[I16x8; 2]>); 2],
}

impl ChromaRows {
    /// `across` has the chroma of each output, in a plane of `size`.
    pub fn new(size: Size, across: impl Iterator<Item = Blend>) -> Self {
        let mut across: Vec<_> = across.collect();
        let [first, last] = [across.first(), across.last()].map(|end| end.copied().unwrap_or_default());
        let columns = first.second.max(1) - 1..size.width.min(last.second + 1);
        across.resize(across.len().next_multiple_of(BLOCK), last);
        let taps = across.as_chunks().0.iter().map(|four| Taps::new(four, columns.start)).collect();
        let stored = vec![Block::zeroed(); columns.len() / BLOCK + 3];
        let row = || (None, vec![Zeroable::zeroed(); across.len() / 8]);
        Self { columns, height: size.height, taps, stored, rows: [row(), row()] }
    }

    /// The chroma of one row of pixels.
    pub fn blend(&mut self, planes: &Planes, Blend { second, weights }: Blend) -> BlendedRow<'_> {
        let ys = [second.max(1) - 1, second.min(self.height - 1)];
        ys.into_iter().for_each(|y| self.load(planes, y));
        BlendedRow { rows: ys.map(|y| &self.rows[y % 2].1[..]), weights: cast([weights; 4]) }
    }

    fn load(&mut self, planes: &Planes, y: usize) {
        let (loaded, row) = &mut self.rows[y % 2];
        if loaded.replace(y) == Some(y) {
            return;
        }
        for component in 0..2 {
            planes.read(1 + component, y, self.columns.clone(), &mut self.stored[1..]);
            let samples: &mut [i16] = cast_slice_mut(&mut self.stored);
            samples[BLOCK - 1] = samples[BLOCK];
            samples[BLOCK + self.columns.len()] = samples[BLOCK + self.columns.len() - 1];
            for (eight, [low, high]) in row.iter_mut().zip(self.taps.as_chunks().0) {
                eight[component] = I16x8::narrow([low.apply(samples), high.apply(samples)]);
            }
        }
    }
}

/// Four outputs of the filter along a row. Chroma is never shrunk, so their inputs lie within eight samples.
struct Taps {
    /// Where those eight start in a stored row.
    start: usize,
    /// The bytes of each output's pair among them.
    pairs: U8x16,
    weights: I16x8,
}

impl Taps {
    /// A stored row begins with the column `left`.
    fn new(blends: &[Blend; 4], left: usize) -> Self {
        let first = blends[0].second;
        let pairs = blends.map(|blend| [0, 1, 2, 3].map(|byte| 2 * (blend.second - first) as u8 + byte));
        Self { start: BLOCK + first - 1 - left, pairs: cast(pairs), weights: cast(blends.map(|blend| blend.weights)) }
    }

    #[inline(always)]
    fn apply(&self, samples: &[i16]) -> I32x4 {
        let eight: U8x16 = cast(I16x8::new(samples[self.start..][..8].as_chunks().0[0]));
        cast::<_, I16x8>(eight.pick(self.pairs)).dot(self.weights) >> ACROSS_BITS
    }
}

/// The mix of two rows of chroma.
pub struct BlendedRow<'a> {
    rows: [&'a [[I16x8; 2]]; 2],
    weights: I16x8,
}

impl BlendedRow<'_> {
    /// The U and V of the eight samples from `8 * index` on.
    #[inline(always)]
    pub fn eight(&self, index: usize) -> [[I32x4; 2]; 2] {
        let (upper, lower) = (self.rows[0][index], self.rows[1][index]);
        let (u, v) = (upper[0].zip(lower[0]), upper[1].zip(lower[1]));
        [[u[0].dot(self.weights), u[1].dot(self.weights)], [v[0].dot(self.weights), v[1].dot(self.weights)]]
    }
}
