//! Vector kernels against their definitions, for every input where that is possible.

use crate::kernel::yuv::{Chroma, Converter, coefficients};
use crate::kernel::{color, store};
use crate::pixels::Matrix;
use crate::simd::{F32x4, U8x16};
use bytemuck::{cast, cast_slice};
use half::f16;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::seeded::word;

fn levels() -> [u8; 256] {
    std::array::from_fn(|level| level as u8)
}

#[test]
fn every_yuv_triple_follows_the_formula() {
    for (matrix, full_range) in
        [(Matrix::Bt601, false), (Matrix::Bt709, false), (Matrix::Bt2020, false), (Matrix::Bt709, true)]
    {
        let (converter, [black, luma, vr, ub, ug, vg]) =
            (Converter::new(matrix, full_range), coefficients(matrix, full_range));
        let mut planes = [[U8x16::splat(0); 16]; 3];
        for [u, v] in (0..=u16::MAX).map(u16::to_le_bytes) {
            converter.row(&levels(), Chroma::Half(&[u; 128], &[v; 128]), planes.each_mut().map(|row| &mut row[..]));
            let (u, v) = (i32::from(u) - 128, i32::from(v) - 128);
            let offsets = [(v * vr) >> 13, ((u * ug) >> 13) + ((v * vg) >> 13), (u * ub) >> 13];
            let level = |y: u8, offset: i32| ((((i32::from(y) - black) * luma) >> 13) + offset).clamp(0, 255) as u8;
            assert_eq!(cast::<_, [[u8; 256]; 3]>(planes), offsets.map(|offset| levels().map(|y| level(y, offset))));
        }
    }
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
    store::to_float16(&mut vectors);
    for (&bits, &ours) in bits.iter().zip(cast_slice::<_, f16>(&vectors)) {
        let expected = f16::from_f32(f32::from_bits(bits));
        assert!(ours.to_bits() == expected.to_bits() || (ours.is_nan() && expected.is_nan()), "{bits:#x}");
    }
}
