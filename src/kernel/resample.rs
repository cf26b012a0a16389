//! The two passes of a resize, on one plane.

use std::ops::Range;

use bytemuck::{Zeroable, cast};

use super::BLOCK;
use super::transpose::{Pairs, Tile, WideBlock};
use super::weights::{Arithmetic, Table};
use crate::simd::{F32x4, I16x8, I32x4, U8x16, Zip};

/// The bits in the lower half of a split weight.
const LOW_BITS: u32 = 11;

/// How the weights of two neighbouring taps are held in two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Packing {
    /// Both as i16 in the first word.
    Narrow,
    /// Too large for that: the upper bits of both in the first word, and the lower bits in the second.
    Split,
    /// A word each.
    Whole,
}

/// The taps of one output.
#[derive(Clone, Debug)]
struct Span {
    /// The samples that it reads.
    samples: Range<usize>,
    /// Its part of [`Convolution::weights`].
    weights: Range<usize>,
}

/// A [`Table`] with its weights packed for one of the two passes, which are its methods.
pub struct Convolution {
    spans: Vec<Span>,
    weights: Vec<[i32; 2]>,
    packing: Packing,
    shift: u32,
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
        let narrow = table.weights.iter().all(|&weight| i16::try_from(weight).is_ok());
        let packing = match (whole, narrow) {
            (true, _) => Packing::Whole,
            (false, true) => Packing::Narrow,
            (false, false) => Packing::Split,
        };
        let both = |a: i32, b: i32| a & 0xffff | b << 16;
        let low = (1 << LOW_BITS) - 1;
        let mut convolution = Self { spans: Vec::new(), weights: Vec::new(), packing, shift: table.shift, arithmetic };
        for window in &table.windows {
            let (taps, (first, lead)) = (table.taps(window), place(window.start));
            let tap = |i: usize| taps.get(i.wrapping_sub(lead)).copied().unwrap_or(0);
            let at = convolution.weights.len();
            for i in (0..lead + taps.len()).step_by(2) {
                let (a, b) = (tap(i), tap(i + 1));
                convolution.weights.push(match packing {
                    Packing::Narrow => [both(a, b), 0],
                    Packing::Split => [both(a >> LOW_BITS, b >> LOW_BITS), both(a & low, b & low)],
                    Packing::Whole => [a, b],
                });
            }
            convolution
                .spans
                .push(Span { samples: first..first + lead + taps.len(), weights: at..convolution.weights.len() });
        }
        convolution
    }

    /// The samples that an output reads.
    pub fn samples(&self, output: usize) -> Range<usize> {
        self.spans[output].samples.clone()
    }

    /// The horizontal pass under [`Arithmetic::Bytes`], from a band's `pairs` to 16 rows of `stride` blocks.
    pub fn horizontal(&self, pairs: &[Pairs], rows: &mut [U8x16], stride: usize) {
        let shift = self.shift;
        match self.packing {
            Packing::Split => self.columns(pairs, rows, stride, |p, w| fixed::<true>(p.iter().copied().zip(w), shift)),
            _ => self.columns(pairs, rows, stride, |p, w| fixed::<false>(p.iter().copied().zip(w), shift)),
        }
    }

    /// The horizontal pass under any other arithmetic, whose results stay unrounded.
    pub fn horizontal_wide(&self, pairs: &[Pairs], rows: &mut [WideBlock], stride: usize) {
        if self.packing == Packing::Whole {
            self.columns(pairs, rows, stride, |pairs, weights| {
                cast(pairs.iter().zip(weights).fold([F32x4::zeroed(); 4], |sums, (pairs, &weights)| {
                    let pairs: WideBlock = cast(*pairs);
                    let sums = add_scaled(sums, pairs.map(|v| (v & I32x4::splat(0xffff)).to_f32()), weights[0]);
                    add_scaled(sums, pairs.map(|v| (v >> 16).to_f32()), weights[1])
                }))
            });
        } else {
            self.columns(pairs, rows, stride, |pairs, weights| {
                pairs.iter().zip(weights).fold(WideBlock::zeroed(), |sums, (&pairs, w)| add_dot(sums, pairs, w[0]))
            });
        }
    }

    #[inline(always)]
    fn columns<T: Tile + Zeroable>(
        &self,
        pairs: &[Pairs],
        rows: &mut [T],
        stride: usize,
        column: impl Fn(&[Pairs], &[[i32; 2]]) -> T,
    ) {
        let mut tile = [T::zeroed(); BLOCK];
        for (block, spans) in self.spans.chunks(BLOCK).enumerate() {
            for (slot, span) in tile.iter_mut().zip(spans) {
                let weights = &self.weights[span.weights.clone()];
                *slot = column(&pairs[span.samples.start / 2..][..weights.len()], weights);
            }
            T::transpose(&tile, &mut rows[block..], stride);
        }
    }

    /// The vertical pass under [`Arithmetic::Bytes`], for one output row.
    ///
    /// `offsets` says where in `rows` each pair of its taps begins. A last, odd tap is paired with any row.
    pub fn vertical(&self, output: usize, rows: &[U8x16], offsets: &[[usize; 2]], into: &mut [U8x16]) {
        let (span, shift) = (&self.spans[output], self.shift);
        let weights = &self.weights[span.weights.clone()];
        let taps = |block: usize| {
            let pairs = move |&[a, b]: &[usize; 2]| cast(rows[a + block].zip(rows[b + block]).map(U8x16::widen));
            offsets.iter().map(pairs).zip(weights)
        };
        match self.packing {
            // A lone tap weighs 1.
            _ if span.samples.len() == 1 => into.copy_from_slice(&rows[offsets[0][0]..][..into.len()]),
            Packing::Split => fill(into, |block| fixed::<true>(taps(block), shift)),
            _ => fill(into, |block| fixed::<false>(taps(block), shift)),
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
fn add_dot(sums: WideBlock, pairs: Pairs, weights: i32) -> WideBlock {
    let weights: I16x8 = cast(I32x4::splat(weights));
    each(sums, pairs, |sum, pairs| sum + pairs.dot(weights))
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

/// `clamp((half + Σ weight * sample) >> shift)` at 16 positions.
#[inline(always)]
fn fixed<'a, const SPLIT: bool>(taps: impl Iterator<Item = (Pairs, &'a [i32; 2])>, shift: u32) -> U8x16 {
    let mut sums = [I32x4::splat(1 << shift >> 1); 4];
    let mut upper = WideBlock::zeroed();
    for (pairs, weights) in taps {
        sums = add_dot(sums, pairs, weights[usize::from(SPLIT)]);
        if SPLIT {
            upper = add_dot(upper, pairs, weights[0]);
        }
    }
    if SPLIT {
        sums = each(sums, upper, |sum, upper| sum + (upper << LOW_BITS));
    }
    U8x16::narrow_i32(sums.map(|sum| sum >> shift))
}
