//! A JPEG's YCbCr to RGBA as libjpeg computes it: chroma is upsampled by a triangle filter, and then
//!
//! ```text
//! R = Y + round(1.402 Cr)     G = Y + round(-0.34414 Cb - 0.71414 Cr)     B = Y + round(1.772 Cb)
//! ```

use super::BLOCK;
use crate::simd::{I16x8, U8x16, Zip, perfect_shuffle};

/// The factors, with 16 fraction bits.
const CR_TO_RED: i32 = 91_881;
const CB_TO_GREEN: i32 = -22_554;
const CR_TO_GREEN: i32 = -46_802;
const CB_TO_BLUE: i32 = 116_130;

/// One row of Cb or Cr.
#[derive(Clone, Copy)]
pub enum ChromaRow<'a> {
    /// A sample for each pixel.
    Full(&'a [u8]),
    /// A sample for two pixels, with one more before the first and after the last. `near` has three times the weight of
    /// `far`, which is the same row unless the chroma has half the height too.
    Half { near: &'a [u8], far: &'a [u8], is_half_height: bool },
}

impl ChromaRow<'_> {
    /// The samples of one block of pixels, less 128.
    #[inline(always)]
    fn block(self, index: usize) -> [I16x8; 2] {
        let samples = match self {
            Self::Full(row) => U8x16::new(row.as_chunks().0[index]).widen(),
            Self::Half { near, far, is_half_height } => {
                let [near, far] = [&near[8 * index..][..10], &far[8 * index..][..10]];
                let three = I16x8::splat(3);
                let sums = |offset: usize| widen(&near[offset..]) * three + widen(&far[offset..]);
                // libjpeg rounds even and odd pixels differently, so that the result has no bias.
                let (even_bias, odd_bias) = if is_half_height { (8, 7) } else { (4, 8) };
                let middle = sums(1) * three;
                let even = (middle + sums(0) + I16x8::splat(even_bias)) >> 4;
                even.zip((middle + sums(2) + I16x8::splat(odd_bias)) >> 4)
            }
        };
        [samples[0] - I16x8::splat(128), samples[1] - I16x8::splat(128)]
    }
}

/// The first eight samples.
#[inline(always)]
fn widen(samples: &[u8]) -> I16x8 {
    I16x8::from_bytes(&samples.as_chunks().0[0])
}

/// `luma + ((cb * CB + cr * CR + 32768) >> 16)`, exactly. Each factor is split into three signed bytes, so that no
/// product overflows 16 bits.
#[inline(always)]
fn levels<const CB: i32, const CR: i32>(luma: [I16x8; 2], cb: [I16x8; 2], cr: [I16x8; 2]) -> U8x16 {
    let byte = |factor: i32, index: usize| I16x8::splat(i16::from((factor + 0x80_8080).to_le_bytes()[index]) - 128);
    let half = |half: usize| {
        let products = |index: usize| cb[half] * byte(CB, index) + cr[half] * byte(CR, index);
        luma[half] + products(2) + ((products(1) + (products(0) >> 8) + I16x8::splat(128)) >> 8)
    };
    U8x16::narrow([half(0), half(1)])
}

/// Converts as many blocks as `rgba` has.
pub fn to_rgba(luma: &[u8], cb: ChromaRow<'_>, cr: ChromaRow<'_>, rgba: &mut [[U8x16; 4]]) {
    for (index, (rgba, &luma)) in rgba.iter_mut().zip(luma.as_chunks::<BLOCK>().0).enumerate() {
        let (luma, cb, cr) = (U8x16::new(luma).widen(), cb.block(index), cr.block(index));
        *rgba = perfect_shuffle::<_, 4, 2>([
            levels::<0, CR_TO_RED>(luma, cb, cr),
            levels::<CB_TO_GREEN, CR_TO_GREEN>(luma, cb, cr),
            levels::<CB_TO_BLUE, 0>(luma, cb, cr),
            U8x16::splat(255),
        ]);
    }
}
