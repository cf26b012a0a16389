//! YUV to planar RGB by the integer formula of ffmpeg's x86 converter, which Python's video readers share.
//!
//! ```text
//! y = (Y - 16) * 9539 >> 13, or Y in full range      u = U - 128      v = V - 128
//! R = y + (v * vr >> 13)     G = y + (u * ug >> 13) + (v * vg >> 13)     B = y + (u * ub >> 13)
//! ```

use bytemuck::cast;

use crate::pixels::Matrix;
use crate::simd::{I16x8, U8x16, Zip};

/// A fixed-point coefficient with 13 fraction bits, split into a high and a low part so that its products do not
/// overflow 16 bits.
#[derive(Clone, Copy)]
pub struct Factor {
    high: I16x8,
    low: I16x8,
}

impl Factor {
    /// Splits `factor`.
    pub fn new(factor: i32) -> Self {
        let high = (factor + 128) >> 8;
        Self { high: I16x8::splat(high as i16), low: I16x8::splat((factor - (high << 8)) as i16) }
    }

    /// `x * factor >> 13`, exactly.
    #[inline(always)]
    pub fn times(self, x: I16x8) -> I16x8 {
        (x * self.high + ((x * self.low) >> 8)) >> 5
    }
}

/// The chroma coefficients of the matrix, with 16 fraction bits: `vr`, `ub`, `ug` and `vg`. `vr` is what V contributes
/// to red, and so on.
pub fn chroma_factors(matrix: Matrix, full_range: bool) -> [i32; 4] {
    // The standards' values for limited range.
    let limited = match matrix {
        Matrix::Bt601 => [104_597, 132_201, -25_675, -53_279],
        Matrix::Bt709 => [117_489, 138_438, -13_975, -34_925],
        Matrix::Bt2020 => [110_013, 140_363, -12_277, -42_626],
    };
    limited.map(|factor| if full_range { factor * 224 / 255 } else { factor })
}

/// The black level, the luma factor, then `vr`, `ub`, `ug` and `vg`. The factors have 13 fraction bits.
pub fn coefficients(matrix: Matrix, full_range: bool) -> [i32; 6] {
    let [vr, ub, ug, vg] = chroma_factors(matrix, full_range).map(|factor| (factor + 4) >> 3);
    let (black, luma) = if full_range { (0, 8192) } else { (16, 9539) };
    [black, luma, vr, ub, ug, vg]
}

/// One row of chroma.
pub enum Chroma<'a> {
    /// Planar U and V at full horizontal resolution, as in 4:4:4.
    Full(&'a [u8], &'a [u8]),
    /// Planar U and V, subsampled 2x horizontally.
    Half(&'a [u8], &'a [u8]),
    /// Interleaved U and V, subsampled 2x horizontally, as in NV12.
    Interleaved(&'a [u8]),
}

/// The chroma terms of the red, green and blue of one block.
pub type ChromaTerms = [[I16x8; 2]; 3];

/// Converts rows with one matrix and range.
#[derive(Clone, Copy)]
pub struct Converter {
    black: I16x8,
    factors: [Factor; 5],
}

impl Converter {
    /// A converter for the given colour space.
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        let [black, factors @ ..] = coefficients(matrix, full_range);
        Self { black: I16x8::splat(black as i16), factors: factors.map(Factor::new) }
    }

    /// Computes the chroma terms for each pixel of a row. In 4:2:0 they are reused for two rows of luma.
    pub fn chroma_row(self, chroma: Chroma<'_>, into: &mut [ChromaTerms]) {
        let upsample = |[red, green, blue]: [I16x8; 3]| [red.zip(red), green.zip(green), blue.zip(blue)];
        match chroma {
            Chroma::Full(u, v) => {
                for (half, (u, v)) in (0..2 * into.len()).zip(u.as_chunks().0.iter().zip(v.as_chunks().0)) {
                    let [red, green, blue] = &mut into[half / 2];
                    [red[half % 2], green[half % 2], blue[half % 2]] =
                        self.chroma_terms(I16x8::from_bytes(u), I16x8::from_bytes(v));
                }
            }
            Chroma::Half(u, v) => {
                for ((into, u), v) in into.iter_mut().zip(u.as_chunks().0).zip(v.as_chunks().0) {
                    *into = upsample(self.chroma_terms(I16x8::from_bytes(u), I16x8::from_bytes(v)));
                }
            }
            Chroma::Interleaved(uv) => {
                for (into, &uv) in into.iter_mut().zip(uv.as_chunks::<16>().0) {
                    let uv: I16x8 = cast(uv);
                    *into = upsample(self.chroma_terms(uv & I16x8::splat(255), uv.shr_unsigned(8)));
                }
            }
        }
    }

    /// Converts one row, given the result of [`Self::chroma_row`].
    pub fn row(self, luma: &[u8], chroma_terms: &[ChromaTerms], [r, g, b]: [&mut [U8x16]; 3]) {
        for ((((&luma, chroma_terms), r), g), b) in luma.as_chunks().0.iter().zip(chroma_terms).zip(r).zip(g).zip(b) {
            let [low, high] = U8x16::new(luma).widen();
            let (low, high) = (self.luma_term(low), self.luma_term(high));
            let level = |plane: usize| U8x16::narrow([low + chroma_terms[plane][0], high + chroma_terms[plane][1]]);
            (*r, *g, *b) = (level(0), level(1), level(2));
        }
    }

    /// The luma term: Y expanded to full range.
    #[inline(always)]
    pub fn luma_term(&self, luma: I16x8) -> I16x8 {
        self.factors[0].times(luma - self.black)
    }

    /// The chroma terms of red, green and blue.
    #[inline(always)]
    pub fn chroma_terms(&self, u: I16x8, v: I16x8) -> [I16x8; 3] {
        let [_, vr, ub, ug, vg] = self.factors;
        let (u, v) = (u - I16x8::splat(128), v - I16x8::splat(128));
        [vr.times(v), ug.times(u) + vg.times(v), ub.times(u)]
    }
}
