//! Fixed-point convolution of 8-bit samples, for [`Arithmetic::FixedPoint`](super::weights::Arithmetic::FixedPoint).
//!
//! Pillow's weights have 22 fraction bits, and the fastest multiplication takes 16. So each weight is split in two, and
//! an exact sum costs two multiplications for each tap. But the low bits only matter where a sum is within a hair of
//! the next level. An [`Estimate`] leaves them out, and tells the few sums that must be done again.

use bytemuck::{Zeroable, cast};

use super::transpose::{SamplePairs, WideBlock};
use crate::simd::{I16x8, I32x4, U8x16};

/// The fraction bits that all weights are scaled to.
pub const FRACTION_BITS: u32 = 22;
const ONE: i32 = 1 << FRACTION_BITS;

/// How weights are split: `weight = high * 2^low_bits + low`, where `low` may be negative.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    low_bits: u32,
}

impl Split {
    /// The split with the fewest low bits for weights of up to this magnitude.
    pub fn for_largest(weight: i32) -> Self {
        let mut split = Self { low_bits: 0 };
        while split.parts(weight)[0] > i16::MAX.into() {
            split.low_bits += 1;
        }
        split
    }

    /// The high and the low part of a weight.
    pub fn parts(self, weight: i32) -> [i32; 2] {
        let high = (weight + (1 << self.low_bits >> 1)) >> self.low_bits;
        [high, weight - (high << self.low_bits)]
    }

    /// `clamp((half + Σ weight * sample) >> 22)` at 16 positions.
    #[inline(always)]
    pub fn exact<'a>(self, taps: impl Iterator<Item = (SamplePairs, &'a [i32; 2])>) -> U8x16 {
        let (mut high, mut low) = (WideBlock::zeroed(), [I32x4::splat(ONE / 2); 4]);
        for (pairs, weights) in taps {
            (high, low) = (add_dot(high, pairs, weights[0]), add_dot(low, pairs, weights[1]));
        }
        let level = |i: usize| ((high[i] << self.low_bits) + low[i]) >> FRACTION_BITS;
        U8x16::narrow_i32([level(0), level(1), level(2), level(3)])
    }
}

/// Error bounds for one output: the least and the most that the low parts of its weights can add to its sum, over all
/// sample values.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The initial accumulator for the high parts: the rounding bias plus the lower error bound, so that the estimate
    /// never exceeds the exact sum.
    start: i32,
    /// The largest error, in the same units. With hundreds of taps it may not fit, and then no estimate is trusted.
    margin: Option<i16>,
}

impl Estimate {
    /// For an output with these weights.
    pub fn new(split: Split, weights: impl Iterator<Item = i32>) -> Self {
        let (mut least, mut most) = (ONE / 2, ONE / 2);
        for weight in weights {
            let low = split.parts(weight)[1];
            *(if low < 0 { &mut least } else { &mut most }) += 255 * low;
        }
        let start = least >> split.low_bits;
        Self { start, margin: ((most >> split.low_bits) - start).try_into().ok() }
    }

    /// Convolves three blocks with the high parts alone. Each result has a flag that is set if it may differ from
    /// [`Split::exact`].
    ///
    /// `pairs` gives one block's samples for an item of `taps`. Three blocks share the cost of the loop and its weights.
    #[inline(always)]
    pub fn convolve<T>(
        &self,
        split: Split,
        taps: &[T],
        weights: &[[i32; 2]],
        pairs: impl Fn(&T, usize) -> SamplePairs,
    ) -> [(U8x16, bool); 3] {
        let [mut first, mut second, mut third] = [[I32x4::splat(self.start); 4]; 3];
        for (taps, &[high, _]) in taps.iter().zip(weights) {
            first = add_dot(first, pairs(taps, 0), high);
            second = add_dot(second, pairs(taps, 1), high);
            third = add_dot(third, pairs(taps, 2), high);
        }
        [self.finish(first, split), self.finish(second, split), self.finish(third, split)]
    }

    #[inline(always)]
    fn finish(&self, [a, b, c, d]: WideBlock, split: Split) -> (U8x16, bool) {
        let bits = FRACTION_BITS - split.low_bits;
        // With all its integer bits set, a sum is minus its distance to the next level.
        let integer_bits = I32x4::splat(-1 << bits);
        let distances = |a: I32x4, b: I32x4| I16x8::narrow([a | integer_bits, b | integer_bits]);
        let nearest = distances(a, b).max(distances(c, d));
        let may_carry = nearest.any_above(I16x8::splat(-1 - self.margin.unwrap_or(0)));
        (U8x16::narrow_i32([a >> bits, b >> bits, c >> bits, d >> bits]), may_carry | self.margin.is_none())
    }
}

/// Multiply-accumulates two taps at 16 positions. `weights` packs their two weights as i16.
#[inline(always)]
pub fn add_dot(sums: WideBlock, pairs: SamplePairs, weights: i32) -> WideBlock {
    let weights: I16x8 = cast(I32x4::splat(weights));
    let sum = |i: usize| sums[i] + pairs[i].dot(weights);
    [sum(0), sum(1), sum(2), sum(3)]
}
