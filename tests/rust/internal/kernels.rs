//! SIMD kernels against their scalar definitions, exhaustively where that is possible.

use std::array::from_fn;

use crate::kernel::fixed_point::{Estimate, FRACTION_BITS, Split};
use crate::kernel::transpose::ColumnPair;
use crate::kernel::yuv::{Chroma, ChromaTerms, Converter, coefficients};
use crate::kernel::{color, convert};
use crate::pixels::Matrix;
use crate::simd::{F32x4, U8x16};
use bytemuck::{Zeroable, cast, cast_slice};
use half::f16;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::seeded::word;

fn levels() -> [u8; 256] {
    from_fn(|level| level as u8)
}

#[test]
fn every_yuv_triple_follows_the_formula() {
    for (matrix, full_range) in
        [(Matrix::Bt601, false), (Matrix::Bt709, false), (Matrix::Bt2020, false), (Matrix::Bt709, true)]
    {
        let (converter, [black, luma, vr, ub, ug, vg]) =
            (Converter::new(matrix, full_range), coefficients(matrix, full_range));
        let (mut planes, mut chroma) = ([[U8x16::splat(0); 16]; 3], [ChromaTerms::zeroed(); 16]);
        for [u, v] in (0..=u16::MAX).map(u16::to_le_bytes) {
            converter.chroma_row(Chroma::Half(&[u; 128], &[v; 128]), &mut chroma);
            converter.row(&levels(), &chroma, planes.each_mut().map(|row| &mut row[..]));
            let (u, v) = (i32::from(u) - 128, i32::from(v) - 128);
            let offsets = [(v * vr) >> 13, ((u * ug) >> 13) + ((v * vg) >> 13), (u * ub) >> 13];
            let level = |y: u8, offset: i32| ((((i32::from(y) - black) * luma) >> 13) + offset).clamp(0, 255) as u8;
            assert_eq!(cast::<_, [[u8; 256]; 3]>(planes), offsets.map(|offset| levels().map(|y| level(y, offset))));
        }
    }
}

#[test]
fn an_estimate_is_exact_unless_it_says_that_it_may_not_be() {
    let (mut trusted, mut wrong) = (0, 0);
    for seed in 0..20_000 {
        // Weights that add up to about 1, some of them negative. The longest filters' errors do not fit 16 bits.
        let pairs = if seed < 100 { 20 + 10 * seed as usize } else { 1 + seed as usize % 12 };
        let weight = |tap: usize| (word(seed, tap as u32) % (4 << 20) / pairs as u32) as i32 - (1 << 19) / pairs as i32;
        let weights: Vec<i32> = (0..2 * pairs).map(weight).collect();
        // The bounds on the low parts are reached where samples are black or white.
        let sample = |tap: usize, plane: usize, row: usize| match word(seed, (100 + 48 * tap + 16 * plane + row) as u32)
        {
            bits if seed % 2 == 0 => bits as i16 & 255,
            bits => (bits as i16 & 1) * 255,
        };
        let lanes =
            |pair: usize, plane: usize| from_fn::<_, 32, _>(|lane| sample(2 * pair + lane % 2, plane, lane / 2));
        let columns: Vec<ColumnPair> = (0..pairs).map(|pair| from_fn(|plane| cast(lanes(pair, plane)))).collect();
        let split = Split::for_largest(weights.iter().map(|weight| weight.abs()).max().unwrap());
        let pack = |&[a, b]: &[i32; 2]| from_fn(|part| split.parts(a)[part] & 0xffff | split.parts(b)[part] << 16);
        let packed: Vec<[i32; 2]> = weights.as_chunks().0.iter().map(pack).collect();

        let estimates =
            Estimate::new(split, weights.iter().copied())
                .convolve(split, &columns, &packed, |columns, plane| columns[plane]);
        for (plane, (estimate, needs_exact)) in estimates.into_iter().enumerate() {
            let expected: [u8; 16] = from_fn(|row| {
                let terms =
                    weights.iter().enumerate().map(|(tap, &weight)| weight * i32::from(sample(tap, plane, row)));
                ((terms.sum::<i32>() + (1 << FRACTION_BITS) / 2) >> FRACTION_BITS).clamp(0, 255) as u8
            });
            assert_eq!(split.exact(columns.iter().map(|columns| columns[plane]).zip(&packed)).lanes(), expected);
            assert!(needs_exact || estimate.lanes() == expected, "{weights:?}");
            trusted += usize::from(!needs_exact);
            wrong += usize::from(estimate.lanes() != expected);
        }
    }
    assert!(trusted > 30_000 && wrong > 1000, "both cases must occur, but there were {trusted} and {wrong}");
}

#[test]
fn every_composite_rounds_as_pillow_does() {
    for [alpha, background] in (0..=u16::MAX).map(u16::to_le_bytes) {
        let mut row: [U8x16; 16] = cast(levels());
        color::composite(&mut row, &[U8x16::splat(alpha); 16], background);
        let (alpha, background) = (u32::from(alpha), u32::from(background));
        let expected =
            levels().map(|level| ((u32::from(level) * alpha + background * (255 - alpha) + 127) / 255) as u8);
        assert_eq!(cast::<_, [u8; 256]>(row), expected);
    }
}

#[test]
fn float16_rounds_as_the_half_crate_does() {
    // Each float16, and the float32 values at and around the midpoint to the next.
    let near = (0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32().to_bits());
    let near = near.flat_map(|bits| [0, 0xfff, 0x1000, 0x1001].map(|more| bits.wrapping_add(more)));
    let bits: Vec<u32> = near.chain((0..1 << 20).map(|index| word(1, index))).collect();
    let mut vectors: Vec<F32x4> = bits.as_chunks::<4>().0.iter().map(|&lanes| cast(lanes)).collect();
    convert::to_float16(&mut vectors);
    for (&bits, &ours) in bits.iter().zip(cast_slice::<_, f16>(&vectors)) {
        let expected = f16::from_f32(f32::from_bits(bits));
        assert!(ours.to_bits() == expected.to_bits() || (ours.is_nan() && expected.is_nan()), "{bits:#x}");
    }
}
