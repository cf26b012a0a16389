//! The rows of a frame's planes, widened to 15 bits, and for chroma filtered along the row.

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::chroma::Blend;
use super::formulas::LUMA_BITS;
use crate::buffer::Input;
use crate::kernel::BLOCK;
use crate::pixels::Storage;
use crate::simd::{I16x8, I32x4, U8x16};

/// The bits in the weights of the filter along a row.
pub const ACROSS_BITS: u32 = 14;

/// The samples of one block.
pub type Block = [I16x8; 2];

pub struct Planes<'a> {
    pub input: &'a dyn Input,
    pub storage: Storage,
    pub interleaved: bool,
    pub bits: u8,
}

impl Planes<'_> {
    /// Reads the first `width` samples of row `y` of Y, U or V.
    pub fn read(&self, component: usize, y: usize, width: usize, row: &mut [Block]) {
        let shares_plane = self.interleaved && component > 0;
        let place = self.storage.planes[if shares_plane { 1 } else { component }];
        let (offset, row) = (place.offset + y * place.stride, &mut row[..width.div_ceil(BLOCK)]);
        let scale = I16x8::splat(1 << (LUMA_BITS - u32::from(self.bits)));
        if shares_plane || self.bits > 8 {
            self.input.read(offset, &mut cast_slice_mut(row)[..2 * width]);
            let shift = if shares_plane && component == 2 { 8 } else { 0 };
            let mask = I16x8::splat((1 << self.bits) - 1);
            row.as_flattened_mut().iter_mut().for_each(|words| *words = (words.shr_unsigned(shift) & mask) * scale);
        } else {
            self.input.read(offset, &mut cast_slice_mut(row)[..width]);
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
    /// The samples in a stored row.
    width: usize,
    /// For four outputs at a time: where their pairs start in `stored`, and their weights.
    blends: Vec<([usize; 4], I16x8)>,
    /// A stored row from the second block on, with a copy of each edge sample beside it.
    stored: Vec<Block>,
    /// Even rows and odd ones each have a place: the row's index, and its U and V.
    rows: [(Option<usize>, [Vec<I16x8>; 2]); 2],
}

impl ChromaRows {
    pub fn new(width: usize, across: impl Iterator<Item = Blend>) -> Self {
        let mut across: Vec<_> = across.collect();
        across.resize(across.len().next_multiple_of(BLOCK), Blend::default());
        let blends = across.as_chunks::<4>().0.iter();
        let blends = blends.map(|four| (four.map(|b| BLOCK + b.second - 1), cast(four.map(|b| b.weights)))).collect();
        let row = || (None, [(); 2].map(|()| vec![I16x8::zeroed(); across.len() / 8]));
        Self { width, blends, stored: vec![Block::zeroed(); width / BLOCK + 2], rows: [row(), row()] }
    }

    /// The U and V of two rows that are the same or neighbours.
    pub fn get(&mut self, planes: &Planes, ys: [usize; 2]) -> [&[Vec<I16x8>; 2]; 2] {
        ys.into_iter().for_each(|y| self.load(planes, y));
        ys.map(|y| &self.rows[y % 2].1)
    }

    fn load(&mut self, planes: &Planes, y: usize) {
        let (loaded, components) = &mut self.rows[y % 2];
        if loaded.replace(y) == Some(y) {
            return;
        }
        for (component, filtered) in (1..).zip(components) {
            planes.read(component, y, self.width, &mut self.stored[1..]);
            let samples: &mut [i16] = cast_slice_mut(&mut self.stored);
            samples[BLOCK - 1] = samples[BLOCK];
            samples[BLOCK + self.width] = samples[BLOCK + self.width - 1];
            for (eight, [low, high]) in filtered.iter_mut().zip(self.blends.as_chunks().0) {
                *eight = I16x8::narrow([filter(samples, low), filter(samples, high)]);
            }
        }
    }
}

#[inline(always)]
fn filter(samples: &[i16], &([a, b, c, d], weights): &([usize; 4], I16x8)) -> I32x4 {
    let pair = |at: usize| cast::<[i16; 2], i32>(samples[at..at + 2].as_chunks().0[0]);
    cast::<_, I16x8>(I32x4::new([pair(a), pair(b), pair(c), pair(d)])).dot(weights) >> ACROSS_BITS
}
