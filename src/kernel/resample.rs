//! The horizontal and the vertical convolution of a separable resize of 8-bit images.

use std::ops::Range;

use bytemuck::{Zeroable, cast};

use super::BLOCK;
use super::fixed_point::{Estimate, FRACTION_BITS, Split, add_dot};
use super::transpose::{ColumnPair, SamplePairs, Transpose, WideBlock};
use super::weights::{Arithmetic, Table};
use crate::simd::{F32x4, I16x8, I32x4, U8x16, Zip};

/// The taps of one output.
#[derive(Clone, Debug)]
struct OutputTaps {
    /// The input samples that it reads.
    samples: Range<usize>,
    /// Its part of [`Convolution::weights`].
    weights: Range<usize>,
    /// Used only with [`Arithmetic::FixedPoint`].
    estimate: Estimate,
}

/// A [`Table`] with its weights packed for either the horizontal or the vertical pass.
pub struct Convolution {
    spans: Vec<OutputTaps>,
    /// One entry for every two adjacent taps. For the i16 dot product, the first word packs the high parts of both
    /// weights, and the second the low parts. For 32-bit multiplications, each weight has a word to itself.
    weights: Vec<[i32; 2]>,
    split: Split,
    arithmetic: Arithmetic,
}

impl Convolution {
    /// For [`Self::horizontal`], on rows that begin at column `origin`.
    pub fn new_horizontal(table: &Table, arithmetic: Arithmetic, origin: i32) -> Self {
        let wide_weights = matches!(arithmetic, Arithmetic::Float { .. });
        // The pass reads pairs of columns that start at an even one, so a window that starts at an odd column is padded
        // with a leading weight of 0.
        Self::new(table, arithmetic, wide_weights, &|start| {
            ((start - origin) as usize & !1, (start - origin) as usize & 1)
        })
    }

    /// For the vertical passes. Unused rows are never read, so `position` maps an input row to its index among those
    /// that are.
    pub fn new_vertical(table: &Table, arithmetic: Arithmetic, position: &dyn Fn(i32) -> usize) -> Self {
        Self::new(table, arithmetic, arithmetic != Arithmetic::FixedPoint, &|start| (position(start), 0))
    }

    /// `wide_weights` stores each weight as a 32-bit word, rather than as packed i16 parts. `place` maps the first
    /// input of a window to its first sample in the buffer, and to the number of zero weights to pad it with.
    fn new(table: &Table, arithmetic: Arithmetic, wide_weights: bool, place: &dyn Fn(i32) -> (usize, usize)) -> Self {
        let is_fixed = arithmetic == Arithmetic::FixedPoint;
        let scale = if is_fixed { FRACTION_BITS - table.shift } else { 0 };
        // Only fixed-point weights are split. The others become high parts with no low bits.
        let largest = table.weights.iter().filter(|_| is_fixed).fold(0, |largest, weight| largest.max(weight.abs()));
        let split = Split::for_largest(largest << scale);
        let pack_i16 = |a: i32, b: i32| a & 0xffff | b << 16;
        let mut convolution = Self { spans: Vec::new(), weights: Vec::new(), split, arithmetic };
        for window in &table.windows {
            let (taps, (first, padding)) = (table.taps(window), place(window.start));
            let tap = |i: usize| taps.get(i.wrapping_sub(padding)).map_or(0, |weight| weight << scale);
            let (at, len) = (convolution.weights.len(), padding + taps.len());
            for i in (0..len).step_by(2) {
                let ([a, a_low], [b, b_low]) = (split.parts(tap(i)), split.parts(tap(i + 1)));
                convolution.weights.push(if wide_weights { [a, b] } else { [pack_i16(a, b), pack_i16(a_low, b_low)] });
            }
            let estimate = Estimate::new(split, (0..len).map(tap));
            convolution.spans.push(OutputTaps {
                samples: first..first + len,
                weights: at..convolution.weights.len(),
                estimate,
            });
        }
        convolution
    }

    /// The input samples that an output reads.
    pub fn input_range(&self, output: usize) -> Range<usize> {
        self.spans[output].samples.clone()
    }

    /// The horizontal pass for [`Arithmetic::FixedPoint`], from the transposed `columns` of a band to 16 rows of
    /// `stride` blocks in each plane. For greyscale, the second and third plane are empty.
    pub fn horizontal(&self, columns: &[ColumnPair], mut planes: [&mut [U8x16]; 3], stride: usize) {
        let (mut tiles, split) = ([[U8x16::zeroed(); BLOCK]; 3], self.split);
        let mut rest = &self.weights[..];
        for (block, spans) in self.spans.chunks(BLOCK).enumerate() {
            // A bit mask of the slots of `tiles` that must be recomputed exactly.
            let mut needs_exact = 0_u64;
            if planes[1].is_empty() {
                // An estimate always covers three planes, which costs more than the exact sums of one.
                needs_exact = (1 << spans.len()) - 1;
            } else {
                for (slot, span) in (0..BLOCK).zip(spans) {
                    let weights;
                    (weights, rest) = rest.split_at(span.weights.end - span.weights.start);
                    let columns = &columns[span.samples.start / 2..][..weights.len()];
                    let [red, green, blue] =
                        span.estimate.convolve(split, columns, weights, |columns, plane| columns[plane]);
                    (tiles[0][slot], tiles[1][slot], tiles[2][slot]) = (red.0, green.0, blue.0);
                    needs_exact |=
                        (u64::from(red.1) | u64::from(green.1) << BLOCK | u64::from(blue.1) << (2 * BLOCK)) << slot;
                }
            }
            while needs_exact != 0 {
                let bit = needs_exact.trailing_zeros() as usize;
                let (plane, slot) = (bit / BLOCK, bit % BLOCK);
                let (columns, weights) = self.taps(&spans[slot], columns);
                tiles[plane][slot] = self.split.exact(columns.iter().map(|columns| columns[plane]).zip(weights));
                needs_exact &= needs_exact - 1;
            }
            for (tile, rows) in tiles.iter().zip(&mut planes).filter(|(_, rows)| !rows.is_empty()) {
                U8x16::transpose(tile, &mut rows[block..], stride);
            }
        }
    }

    #[inline(always)]
    fn taps<'a>(&'a self, span: &OutputTaps, columns: &'a [ColumnPair]) -> (&'a [ColumnPair], &'a [[i32; 2]]) {
        let weights = &self.weights[span.weights.clone()];
        (&columns[span.samples.start / 2..][..weights.len()], weights)
    }

    /// The horizontal pass for every other arithmetic. Its results are unrounded, in 32 bits.
    pub fn horizontal_wide(&self, columns: &[ColumnPair], mut planes: [&mut [WideBlock]; 3], stride: usize) {
        let mut tiles = [[WideBlock::zeroed(); BLOCK]; 3];
        let tiles = &mut tiles[..if planes[1].is_empty() { 1 } else { 3 }];
        for (block, spans) in self.spans.chunks(BLOCK).enumerate() {
            for (slot, span) in (0..BLOCK).zip(spans) {
                let (columns, weights) = self.taps(span, columns);
                for (plane, tile) in tiles.iter_mut().enumerate() {
                    let taps = columns.iter().map(|columns| columns[plane]).zip(weights);
                    tile[slot] = if matches!(self.arithmetic, Arithmetic::Float { .. }) {
                        cast(taps.fold([F32x4::zeroed(); 4], add_float_pair))
                    } else {
                        taps.fold(WideBlock::zeroed(), |sums, (pairs, weights)| add_dot(sums, pairs, weights[0]))
                    };
                }
            }
            for (tile, rows) in tiles.iter().zip(&mut planes) {
                WideBlock::transpose(tile, &mut rows[block..], stride);
            }
        }
    }

    /// The vertical pass for [`Arithmetic::FixedPoint`], for one output row.
    ///
    /// `offsets` holds, for each pair of taps, the offsets of their rows in the ring buffer `rows`. With an odd number
    /// of taps, the last offset may be any row, since its weight is 0.
    pub fn vertical(&self, output: usize, rows: &[U8x16], offsets: &[[usize; 2]], into: &mut [U8x16]) {
        let span = &self.spans[output];
        let weights = &self.weights[span.weights.clone()];
        if span.samples.len() == 1 {
            // A single tap has a weight of 1, so this is a copy.
            return into.copy_from_slice(&rows[offsets[0][0]..][..into.len()]);
        }
        let (len, split) = (into.len(), self.split);
        for start in (0..len).step_by(3) {
            // The last group of three blocks may overlap the one before. A row of fewer than three is computed exactly.
            let start = start.min(len.saturating_sub(3));
            let mut needs_exact = (1_u32 << len.min(3)) - 1;
            if let Some(into) = into[start..].first_chunk_mut::<3>() {
                let three = |offset: usize| &rows[offset + start..][..3];
                let [a, b, c] = span.estimate.convolve(
                    split,
                    offsets,
                    weights,
                    #[inline(always)]
                    |&[a, b], i| interleave_rows(three(a)[i], three(b)[i]),
                );
                *into = [a.0, b.0, c.0];
                needs_exact = u32::from(a.1) | u32::from(b.1) << 1 | u32::from(c.1) << 2;
            }
            while needs_exact != 0 {
                let block = start + needs_exact.trailing_zeros() as usize;
                into[block] = self
                    .split
                    .exact(offsets.iter().map(|[a, b]| interleave_rows(rows[a + block], rows[b + block])).zip(weights));
                needs_exact &= needs_exact - 1;
            }
        }
    }

    /// The vertical pass after [`Self::horizontal_wide`], with 8-bit output.
    pub fn vertical_wide(&self, output: usize, rows: &[WideBlock], offsets: &[[usize; 2]], into: &mut [U8x16]) {
        let weights = &self.weights[self.spans[output].weights.clone()];
        let sum = |block: usize| {
            let taps = offsets.as_flattened().iter().zip(weights.as_flattened());
            taps.fold(WideBlock::zeroed(), |sums, (offset, &weight)| {
                zip_map(sums, rows[offset + block], |sum, v| sum + v * I32x4::splat(weight))
            })
        };
        match self.arithmetic {
            Arithmetic::OpenCvLinear => {
                let ([a, b], [ka, kb]) = (offsets[0], weights[0].map(I32x4::splat));
                // Both factors fit 15 bits, so the cheaper `dot` multiplies them.
                let term = |v: I32x4, k: I32x4| cast::<_, I16x8>(v >> 4).dot(cast(k)) >> 16;
                for ((into, &a), &b) in into.iter_mut().zip(&rows[a..]).zip(&rows[b..]) {
                    *into = U8x16::narrow_i32(zip_map(a, b, |a, b| (term(a, ka) + term(b, kb) + I32x4::splat(2)) >> 2));
                }
            }
            Arithmetic::BoxMean { scale } => {
                fill(into, |block| U8x16::narrow_i32(sum(block).map(|v| (v.to_f32() * F32x4::splat(scale)).round())));
            }
            Arithmetic::Float { .. } => {
                fill(into, |block| U8x16::narrow_i32(float_sum(rows, offsets, weights, block).map(F32x4::round)));
            }
            _ => fill(into, |block| U8x16::narrow_i32(sum(block).map(|v| (v + I32x4::splat(1 << 21)) >> 22))),
        }
    }

    /// The vertical pass after [`Self::horizontal_wide`], with unrounded float output.
    pub fn vertical_float(&self, output: usize, rows: &[WideBlock], offsets: &[[usize; 2]], into: &mut [[F32x4; 4]]) {
        let weights = &self.weights[self.spans[output].weights.clone()];
        fill(into, |block| float_sum(rows, offsets, weights, block));
    }
}

/// The fast path of [`Arithmetic::OpenCvLinear`] for a 2x downscale on both axes: the mean of each 2x2 block, rounded
/// half up.
pub fn halve(upper: &[u8], lower: &[u8], into: &mut [U8x16]) {
    let mean = |a: U8x16, b: U8x16| (a.add_pairwise() + b.add_pairwise() + I16x8::splat(2)) >> 2;
    for ((into, &upper), &lower) in into.iter_mut().zip(upper.as_chunks::<32>().0).zip(lower.as_chunks::<32>().0) {
        let [[a, b], [c, d]]: [[U8x16; 2]; 2] = [cast(upper), cast(lower)];
        *into = U8x16::narrow([mean(a, c), mean(b, d)]);
    }
}

/// Interleaves two rows and widens them, for the i16 dot product.
#[inline(always)]
fn interleave_rows(a: U8x16, b: U8x16) -> SamplePairs {
    let [low, high] = a.zip(b);
    cast([low.widen(), high.widen()])
}

#[inline(always)]
fn fill<T>(row: &mut [T], block: impl Fn(usize) -> T) {
    for (index, slot) in row.iter_mut().enumerate() {
        *slot = block(index);
    }
}

#[inline(always)]
fn zip_map<A: Copy, B: Copy>(a: [A; 4], b: [B; 4], f: impl Fn(A, B) -> A) -> [A; 4] {
    [f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])]
}

/// `sums + samples * weight`, where `weight` is an `f32` bit pattern.
#[inline(always)]
fn add_scaled(sums: [F32x4; 4], samples: [F32x4; 4], weight: i32) -> [F32x4; 4] {
    let weight: F32x4 = cast(I32x4::splat(weight));
    zip_map(sums, samples, |sum, samples| sum + samples * weight)
}

/// Adds two taps in order. It skips the zero weights that pad a window to whole pairs.
#[inline(always)]
fn add_float_pair(mut sums: [F32x4; 4], (pairs, &[first, second]): (SamplePairs, &[i32; 2])) -> [F32x4; 4] {
    let pairs: WideBlock = cast(pairs);
    if first != 0 {
        sums = add_scaled(sums, pairs.map(|v| (v & I32x4::splat(0xffff)).to_f32()), first);
    }
    if second != 0 {
        sums = add_scaled(sums, pairs.map(|v| (v >> 16).to_f32()), second);
    }
    sums
}

#[inline(always)]
fn float_sum(rows: &[WideBlock], offsets: &[[usize; 2]], weights: &[[i32; 2]], block: usize) -> [F32x4; 4] {
    offsets.iter().zip(weights).fold([F32x4::zeroed(); 4], |sums, ([a, b], weights)| {
        add_scaled(add_scaled(sums, cast(rows[a + block]), weights[0]), cast(rows[b + block]), weights[1])
    })
}
