//! Converting pixel values to output elements: normalisation, lookup tables, narrowing and interleaving.

use bytemuck::cast;

use crate::base::normalize::ChannelNormalize;
use crate::simd::{F32x4, I16x8, I32x4, U8x16};

/// Normalises values in place.
pub fn normalize(values: &mut [F32x4], ChannelNormalize { divisor, mean, std }: ChannelNormalize) {
    for value in values {
        *value = (*value / F32x4::splat(divisor) - F32x4::splat(mean)) / F32x4::splat(std);
    }
}

/// Rounds floats to float16, ties to even. The result takes the first half of `values`.
pub fn to_float16(values: &mut [F32x4]) {
    let convert = |value: F32x4| {
        let (bits, splat) = (cast::<_, I32x4>(value), I32x4::splat);
        let magnitude = bits & splat(i32::MAX);
        // A normal result: move the exponent's bias from 127 to 15, and round 13 bits off the mantissa.
        let normal = (magnitude + splat(0xfff - (112 << 23)) + ((magnitude >> 13) & splat(1))) >> 13;
        // A subnormal result is a multiple of 2^-24. That is the ULP of a float32 between 0.5 and 1, so adding 0.5 does
        // the rounding.
        let subnormal = cast::<_, I32x4>(cast::<_, F32x4>(magnitude) + F32x4::splat(0.5)) - splat(126 << 23);
        let overflow = magnitude.if_above(255 << 23, splat(0x7e00), splat(0x7c00));
        let half = magnitude.if_above(143 << 23, overflow, magnitude.if_above(113 << 23, normal, subnormal));
        half | ((bits >> 16) & splat(-0x8000))
    };
    for i in 0..values.len() / 2 {
        values[i] = cast(I16x8::narrow([convert(values[2 * i]), convert(values[2 * i + 1])]));
    }
}

/// Clamps floats to 0..255 and rounds them, ties to even. The result takes the first quarter of `values`.
pub fn to_uint8(values: &mut [F32x4]) {
    for i in 0..values.len() / 4 {
        values[i] = cast(U8x16::narrow_i32(values.as_chunks().0[i].map(F32x4::round)));
    }
}

/// Normalises bytes to float32 with SIMD arithmetic, which is faster than the lookup table.
///
/// It replaces the division by two multiplications. In float32, `v * (1 / 255)` often differs from `v / 255` in its
/// last bit, but `(3 * v) * (1 / 765)` never does.
#[derive(Clone, Copy)]
pub struct Normalizer {
    multiplier: i16,
    reciprocal: f32,
    mean: f32,
    std: f32,
}

impl Normalizer {
    /// Finds a multiplier that reproduces the lookup `table` bit for bit, if there is one.
    pub fn matching(ChannelNormalize { divisor, mean, std }: ChannelNormalize, table: &[u32; 256]) -> Option<Self> {
        let (levels, mut results) = (std::array::from_fn::<u8, 256, _>(|level| level as u8), [0; 256]);
        let candidate =
            |multiplier| Self { multiplier, reciprocal: 1.0 / (divisor * f32::from(multiplier)), mean, std };
        [1, 3].into_iter().map(candidate).find(|normalizer| {
            normalizer.apply(&levels, table, &mut results);
            results == *table
        })
    }

    /// Gives the same results as [`look_up`]. `table` serves the last, partial block.
    pub fn apply(&self, levels: &[u8], table: &[u32; 256], into: &mut [u32]) {
        let (multiplier, reciprocal) = (I16x8::splat(self.multiplier), F32x4::splat(self.reciprocal));
        let (mean, std, only_scales) =
            (F32x4::splat(self.mean), F32x4::splat(self.std), self.mean == 0.0 && self.std == 1.0);
        let ((blocks, rest), (into, into_rest)) = (levels.as_chunks(), into.as_chunks_mut::<16>());
        for (into, &levels) in into.iter_mut().zip(blocks) {
            let [low, high] = U8x16::new(levels).widen();
            let [[a, b], [c, d]] = [(low * multiplier).to_f32(), (high * multiplier).to_f32()];
            let scaled = [a * reciprocal, b * reciprocal, c * reciprocal, d * reciprocal];
            let standardize = |i: usize| (scaled[i] - mean) / std;
            *into = cast(if only_scales {
                scaled
            } else {
                [standardize(0), standardize(1), standardize(2), standardize(3)]
            });
        }
        look_up(rest, table, into_rest);
    }
}

/// Applies a lookup table. A byte has only 256 values, so one lookup both normalises and converts it.
pub fn look_up<T: Copy>(levels: &[u8], table: &[T; 256], into: &mut [T]) {
    let ((groups, rest), (into, into_rest)) = (levels.as_chunks::<8>(), into.as_chunks_mut::<8>());
    for (into, levels) in into.iter_mut().zip(groups) {
        *into = levels.map(|level| table[usize::from(level)]);
    }
    for (into, &level) in into_rest.iter_mut().zip(rest) {
        *into = table[usize::from(level)];
    }
}

/// [`look_up`] for three channels, interleaving them.
pub fn look_up_interleaved<T: Copy>([a, b, c]: [&[u8]; 3], tables: [&[T; 256]; 3], into: &mut [[T; 3]]) {
    for (((into, &a), &b), &c) in into.iter_mut().zip(a).zip(b).zip(c) {
        *into = [tables[0][usize::from(a)], tables[1][usize::from(b)], tables[2][usize::from(c)]];
    }
}

/// Interleaves three channels.
pub fn interleave<T: Copy>([a, b, c]: [&[T]; 3], into: &mut [[T; 3]]) {
    for (((into, &a), &b), &c) in into.iter_mut().zip(a).zip(b).zip(c) {
        *into = [a, b, c];
    }
}
