//! swscale's three ways from Y, U and V to RGB. The first is that of `kernel/yuv.rs`.

use bytemuck::{Zeroable, cast};

use super::rows::{BlendedRow, Block, CHROMA_BITS, LUMA_BITS};
use crate::kernel::yuv::{Converter, Factor, chroma_factors, coefficients};
use crate::pixels::Matrix;
use crate::simd::{I16x8, I32x4, U8x16, Zip};

pub trait Formula {
    /// The red, green and blue of the block `index` of a row.
    fn levels(&self, luma: Block, chroma: &BlendedRow, index: usize) -> [U8x16; 3];
}

/// For samples of 8 bits that nothing has filtered, with chroma that two pixels share.
impl Formula for Converter {
    #[inline(always)]
    fn levels(&self, [low, high]: Block, chroma: &BlendedRow, index: usize) -> [U8x16; 3] {
        let byte = |[low, high]: [I32x4; 2]| I16x8::narrow([low >> (CHROMA_BITS - 8), high >> (CHROMA_BITS - 8)]);
        let gray = [self.gray(low >> (LUMA_BITS - 8)), self.gray(high >> (LUMA_BITS - 8))];
        let [u, v] = chroma.eight(index);
        self.offsets(byte(u), byte(v)).map(|offsets| U8x16::narrow(add_shared(gray, offsets)))
    }
}

/// For chroma that every pixel has of its own. The same factors are applied to 17 bits, and the sum is rounded once. Far
/// outside the gamut that sum overflows, as it does in swscale, and blue comes out as 0.
pub struct Precise([I32x4; 6]);

impl Precise {
    const BITS: u32 = 17;
    const FRACTION_BITS: u32 = 22;

    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        Self(coefficients(matrix, full_range).map(I32x4::splat))
    }

    /// The red, green and blue of four pixels.
    #[inline(always)]
    fn four(&self, y: I32x4, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [black, luma, vr, ub, ug, vg] = self.0;
        let centred = |chroma: I32x4| (chroma >> (CHROMA_BITS - Self::BITS)) - I32x4::splat(1 << (Self::BITS - 1));
        let (y, u, v) = ((y << (Self::BITS - LUMA_BITS)) - (black << (Self::BITS - 8)), centred(u), centred(v));
        let gray = y * luma + I32x4::splat(1 << (Self::FRACTION_BITS - 1));
        let level = |offset: I32x4| (gray + offset) >> Self::FRACTION_BITS;
        [level(v * vr), level(u * ug + v * vg), level(u * ub)]
    }

    #[inline(always)]
    fn eight(&self, luma: I16x8, [u, v]: [[I32x4; 2]; 2]) -> [I16x8; 3] {
        let y: [I32x4; 2] = cast(luma.zip(I16x8::zeroed()));
        let (low, high) = (self.four(y[0], u[0], v[0]), self.four(y[1], u[1], v[1]));
        let channel = |index: usize| I16x8::narrow([low[index], high[index]]);
        [channel(0), channel(1), channel(2)]
    }
}

impl Formula for Precise {
    #[inline(always)]
    fn levels(&self, [low, high]: Block, chroma: &BlendedRow, index: usize) -> [U8x16; 3] {
        let (low, high) = (self.eight(low, chroma.eight(2 * index)), self.eight(high, chroma.eight(2 * index + 1)));
        let channel = |index: usize| U8x16::narrow([low[index], high[index]]);
        [channel(0), channel(1), channel(2)]
    }
}

/// For chroma that two pixels share. All is rounded to bytes, and chroma moves luma along a ramp in whole steps.
pub struct Stepped {
    /// A luma at which the ramp has a whole level, and that level.
    anchor: [I16x8; 2],
    slope: Factor,
    /// `vr`, `ub`, `ug` and `vg`, in steps, with 16 fraction bits.
    factors: [I32x4; 4],
}

impl Stepped {
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        // In limited range, swscale's ramp runs over a level below the true one. From this anchor, 13 bits of the slope
        // give each of the levels that its 16 bits give.
        let (anchor, slope): (_, i64) = if full_range { ([0, 0], 1 << 16) } else { ([36, 22], (255 << 16) / 219) };
        let in_steps = |factor: i32| I32x4::splat((((i64::from(factor) << 16) + 0x8000) / slope) as i32);
        Self {
            anchor: anchor.map(I16x8::splat),
            slope: Factor::new(coefficients(matrix, full_range)[1]),
            factors: chroma_factors(matrix, full_range).map(in_steps),
        }
    }

    /// By how many steps four samples of chroma move red, green and blue.
    #[inline(always)]
    fn steps(&self, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [vr, ub, ug, vg] = self.factors;
        let rounded = |chroma: I32x4| (chroma + I32x4::splat(1 << (CHROMA_BITS - 9))) >> (CHROMA_BITS - 8);
        let (u, v) = (rounded(u), rounded(v));
        // Rounding can give 256, which is taken for 255.
        let (u, v) = (u - (u >> 8), v - (v >> 8));
        let steps = |chroma: I32x4, factor: I32x4| ((chroma * factor) >> 16) - (factor >> 9);
        [steps(v, vr), steps(u, ug) + steps(v, vg), steps(u, ub)]
    }
}

impl Formula for Stepped {
    #[inline(always)]
    fn levels(&self, [low, high]: Block, chroma: &BlendedRow, index: usize) -> [U8x16; 3] {
        let [anchor_luma, anchor_level] = self.anchor;
        let rounded = |luma: I16x8| (luma + I16x8::splat(1 << (LUMA_BITS - 9))).shr_unsigned(LUMA_BITS - 8);
        let luma = [rounded(low) - anchor_luma, rounded(high) - anchor_luma];
        let [u, v] = chroma.eight(index);
        let steps = [self.steps(u[0], v[0]), self.steps(u[1], v[1])];
        let channel = |index: usize| {
            let [low, high] = add_shared(luma, I16x8::narrow([steps[0][index], steps[1][index]]));
            U8x16::narrow([self.slope.times(low) + anchor_level, self.slope.times(high) + anchor_level])
        };
        [channel(0), channel(1), channel(2)]
    }
}

/// Adds each lane of `shared` to two neighbours.
#[inline(always)]
fn add_shared([low, high]: Block, shared: I16x8) -> Block {
    let doubled = shared.zip(shared);
    [low + doubled[0], high + doubled[1]]
}
