//! The two passes of a resize.

use std::ops::Range;

use bytemuck::{Zeroable, cast};

use super::BLOCK;
use super::fixed_point::{Estimate, FRACTION_BITS, Split, add_dot};
use super::transpose::{Columns, Pairs, Tile, WideBlock};
use super::weights::{Arithmetic, Table};
use crate::simd::{F32x4, I16x8, I32x4, U8x16, Zip};

/// The taps of one output.
#[derive(Clone, Debug)]
struct Span {
    /// The samples that it reads.
    samples: Range<usize>,
    /// Its part of [`Convolution::weights`].
    weights: Range<usize>,
    /// It only serves [`Arithmetic::Bytes`].
    estimate: Estimate,
}

/// A [`Table`] with its weights packed for one of the two passes, which are its methods.
pub struct Convolution {
    spans: Vec<Span>,
    /// The weights of two neighbouring taps. Where they are multiplied as i16, the first word has the high parts of
    /// both, and the second the low parts. Otherwise they have a word each.
    weights: Vec<[i32; 2]>,
    split: Split,
    arithmetic: Arithmetic,
}

impl Convolution {
    /// For [`Self::horizontal`], on rows that begin at column `origin`.
    pub fn along_rows(table: &Table, arithmetic: Arithmetic, origin: i32) -> Self {
        let whole = matches!(arithmetic, Arithmetic::Float { .. });
        // The pass reads columns in pairs from an even one. A window that starts at an odd one gains a weight of 0.
        Self::new(table, arithmetic, whole, &|start| ((start - origin) as usize & !1, (start - origin) as usize & 1))
    }

    /// For the vertical passes, where `position` says how many rows are read before a given one.
    pub fn along_columns(table: &Table, arithmetic: Arithmetic, position: &dyn Fn(i32) -> usize) -> Self {
        Self::new(table, arithmetic, arithmetic != Arithmetic::Bytes, &|start| (position(start), 0))
    }

    fn new(table: &Table, arithmetic: Arithmetic, whole: bool, place: &dyn Fn(i32) -> (usize, usize)) -> Self {
        let is_fixed = arithmetic == Arithmetic::Bytes;
        let scale = if is_fixed { FRACTION_BITS - table.shift } else { 0 };
        // Under any other arithmetic the weights stay whole, as high parts with no low bits.
        let largest = table.weights.iter().filter(|_| is_fixed).fold(0, |largest, weight| largest.max(weight.abs()));
        let split = Split::for_largest(largest << scale);
        let both = |a: i32, b: i32| a & 0xffff | b << 16;
        let mut convolution = Self { spans: Vec::new(), weights: Vec::new(), split, arithmetic };
        for window in &table.windows {
            let (taps, (first, lead)) = (table.taps(window), place(window.start));
            let tap = |i: usize| taps.get(i.wrapping_sub(lead)).map_or(0, |weight| weight << scale);
            let (at, len) = (convolution.weights.len(), lead + taps.len());
            for i in (0..len).step_by(2) {
                let ([a, a_low], [b, b_low]) = (split.parts(tap(i)), split.parts(tap(i + 1)));
                convolution.weights.push(if whole { [a, b] } else { [both(a, b), both(a_low, b_low)] });
            }
            let estimate = Estimate::new(split, (0..len).map(tap));
            convolution.spans.push(Span {
                samples: first..first + len,
                weights: at..convolution.weights.len(),
                estimate,
            });
        }
        convolution
    }

    /// The samples that an output reads.
    pub fn samples(&self, output: usize) -> Range<usize> {
        self.spans[output].samples.clone()
    }

    /// The horizontal pass under [`Arithmetic::Bytes`], from a band's `columns` to 16 rows of `stride` blocks in each
    /// plane. A grey picture has only the first.
    pub fn horizontal(&self, columns: &[Columns], mut planes: [&mut [U8x16]; 3], stride: usize) {
        let (mut tiles, unit) = ([[U8x16::zeroed(); BLOCK]; 3], self.split.unit());
        let mut rest = &self.weights[..];
        for (block, spans) in self.spans.chunks(BLOCK).enumerate() {
            // A bit for each slot of `tiles` that needs its exact sum.
            let mut doubtful = 0_u64;
            if planes[1].is_empty() {
                // Estimates come three planes at a time, which costs more than the exact sums of one.
                doubtful = (1 << spans.len()) - 1;
            } else {
                for (slot, span) in (0..BLOCK).zip(spans) {
                    let weights;
                    (weights, rest) = rest.split_at(span.weights.end - span.weights.start);
                    let columns = &columns[span.samples.start / 2..][..weights.len()];
                    let [red, green, blue] =
                        span.estimate.levels(unit, columns, weights, |columns, plane| columns[plane]);
                    (tiles[0][slot], tiles[1][slot], tiles[2][slot]) = (red.0, green.0, blue.0);
                    doubtful |=
                        (u64::from(red.1) | u64::from(green.1) << BLOCK | u64::from(blue.1) << (2 * BLOCK)) << slot;
                }
            }
            while doubtful != 0 {
                let bit = doubtful.trailing_zeros() as usize;
                let (plane, slot) = (bit / BLOCK, bit % BLOCK);
                let (columns, weights) = self.taps(&spans[slot], columns);
                tiles[plane][slot] = self.split.exact(columns.iter().map(|columns| columns[plane]).zip(weights));
                doubtful &= doubtful - 1;
            }
            for (tile, rows) in tiles.iter().zip(&mut planes).filter(|(_, rows)| !rows.is_empty()) {
                U8x16::transpose(tile, &mut rows[block..], stride);
            }
        }
    }

    #[inline(always)]
    fn taps<'a>(&'a self, span: &Span, columns: &'a [Columns]) -> (&'a [Columns], &'a [[i32; 2]]) {
        let weights = &self.weights[span.weights.clone()];
        (&columns[span.samples.start / 2..][..weights.len()], weights)
    }

    /// The horizontal pass under any other arithmetic, whose results stay unrounded.
    pub fn horizontal_wide(&self, columns: &[Columns], planes: [&mut [WideBlock]; 3], stride: usize) {
        let mut tile = [WideBlock::zeroed(); BLOCK];
        for (plane, rows) in planes.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            for (block, spans) in self.spans.chunks(BLOCK).enumerate() {
                for (slot, span) in tile.iter_mut().zip(spans) {
                    let (columns, weights) = self.taps(span, columns);
                    let taps = columns.iter().map(|columns| columns[plane]).zip(weights);
                    *slot = if matches!(self.arithmetic, Arithmetic::Float { .. }) {
                        cast(taps.fold([F32x4::zeroed(); 4], |sums, (pairs, weights)| {
                            let pairs: WideBlock = cast(pairs);
                            let sums = add_scaled(sums, pairs.map(|v| (v & I32x4::splat(0xffff)).to_f32()), weights[0]);
                            add_scaled(sums, pairs.map(|v| (v >> 16).to_f32()), weights[1])
                        }))
                    } else {
                        taps.fold(WideBlock::zeroed(), |sums, (pairs, weights)| add_dot(sums, pairs, weights[0]))
                    };
                }
                WideBlock::transpose(&tile, &mut rows[block..], stride);
            }
        }
    }

    /// The vertical pass under [`Arithmetic::Bytes`], for one output row.
    ///
    /// `offsets` says where in `rows` each pair of its taps begins. A last, odd tap is paired with any row.
    pub fn vertical(&self, output: usize, rows: &[U8x16], offsets: &[[usize; 2]], into: &mut [U8x16]) {
        let span = &self.spans[output];
        let weights = &self.weights[span.weights.clone()];
        if span.samples.len() == 1 {
            // A lone tap weighs 1.
            return into.copy_from_slice(&rows[offsets[0][0]..][..into.len()]);
        }
        let (len, unit) = (into.len(), self.split.unit());
        for start in (0..len).step_by(3) {
            // The last three blocks may overlap those before. A shorter row has no estimates.
            let start = start.min(len.saturating_sub(3));
            let mut doubtful = (1_u32 << len.min(3)) - 1;
            if let Some(into) = into[start..].first_chunk_mut::<3>() {
                let three = |offset: usize| &rows[offset + start..][..3];
                let [a, b, c] = span.estimate.levels(
                    unit,
                    offsets,
                    weights,
                    #[inline(always)]
                    |&[a, b], i| paired(three(a)[i], three(b)[i]),
                );
                *into = [a.0, b.0, c.0];
                doubtful = u32::from(a.1) | u32::from(b.1) << 1 | u32::from(c.1) << 2;
            }
            while doubtful != 0 {
                let block = start + doubtful.trailing_zeros() as usize;
                into[block] = self
                    .split
                    .exact(offsets.iter().map(|[a, b]| paired(rows[a + block], rows[b + block])).zip(weights));
                doubtful &= doubtful - 1;
            }
        }
    }

    /// The vertical pass after [`Self::horizontal_wide`], where it ends in whole levels.
    pub fn vertical_wide(&self, output: usize, rows: &[WideBlock], offsets: &[[usize; 2]], into: &mut [U8x16]) {
        let weights = &self.weights[self.spans[output].weights.clone()];
        let sum = |block: usize| {
            let taps = offsets.as_flattened().iter().zip(weights.as_flattened());
            taps.fold(WideBlock::zeroed(), |sums, (offset, &weight)| {
                each(sums, rows[offset + block], |sum, v| sum + v * I32x4::splat(weight))
            })
        };
        match self.arithmetic {
            Arithmetic::Linear => {
                let ([a, b], [ka, kb]) = (offsets[0], weights[0].map(I32x4::splat));
                // Both factors fit 15 bits, so the cheaper `dot` multiplies them.
                let term = |v: I32x4, k: I32x4| cast::<_, I16x8>(v >> 4).dot(cast(k)) >> 16;
                for ((into, &a), &b) in into.iter_mut().zip(&rows[a..]).zip(&rows[b..]) {
                    *into = U8x16::narrow_i32(each(a, b, |a, b| (term(a, ka) + term(b, kb) + I32x4::splat(2)) >> 2));
                }
            }
            Arithmetic::Mean { scale } => {
                fill(into, |block| U8x16::narrow_i32(sum(block).map(|v| (v.to_f32() * F32x4::splat(scale)).round())));
            }
            Arithmetic::Float { .. } => {
                fill(into, |block| U8x16::narrow_i32(float_sum(rows, offsets, weights, block).map(F32x4::round)));
            }
            _ => fill(into, |block| U8x16::narrow_i32(sum(block).map(|v| (v + I32x4::splat(1 << 21)) >> 22))),
        }
    }

    /// The vertical pass after [`Self::horizontal_wide`], where it ends in floats.
    pub fn vertical_float(&self, output: usize, rows: &[WideBlock], offsets: &[[usize; 2]], into: &mut [[F32x4; 4]]) {
        let weights = &self.weights[self.spans[output].weights.clone()];
        fill(into, |block| float_sum(rows, offsets, weights, block));
    }
}

/// Both passes of [`Arithmetic::Linear`] where it halves both sides: the mean of each 2x2 block, rounded up at a half.
pub fn halve(upper: &[u8], lower: &[u8], into: &mut [U8x16]) {
    let mean = |a: U8x16, b: U8x16| (a.add_pairs() + b.add_pairs() + I16x8::splat(2)) >> 2;
    for ((into, &upper), &lower) in into.iter_mut().zip(upper.as_chunks::<32>().0).zip(lower.as_chunks::<32>().0) {
        let [[a, b], [c, d]]: [[U8x16; 2]; 2] = [cast(upper), cast(lower)];
        *into = U8x16::narrow([mean(a, c), mean(b, d)]);
    }
}

#[inline(always)]
fn paired(a: U8x16, b: U8x16) -> Pairs {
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
fn each<A: Copy, B: Copy>(a: [A; 4], b: [B; 4], f: impl Fn(A, B) -> A) -> [A; 4] {
    [f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])]
}

#[inline(always)]
fn add_scaled(sums: [F32x4; 4], samples: [F32x4; 4], weight: i32) -> [F32x4; 4] {
    let weight: F32x4 = cast(I32x4::splat(weight));
    each(sums, samples, |sum, samples| sum + samples * weight)
}

#[inline(always)]
fn float_sum(rows: &[WideBlock], offsets: &[[usize; 2]], weights: &[[i32; 2]], block: usize) -> [F32x4; 4] {
    offsets.iter().zip(weights).fold([F32x4::zeroed(); 4], |sums, ([a, b], weights)| {
        add_scaled(add_scaled(sums, cast(rows[a + block]), weights[0]), cast(rows[b + block]), weights[1])
    })
}
