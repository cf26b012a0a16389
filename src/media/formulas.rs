//! swscale's three ways from Y, U and V to RGB. In each, a level is the sum of a part from luma and a part from chroma.

use crate::kernel::yuv::{chroma_factors, coefficients};
use crate::pixels::Matrix;
use crate::simd::I32x4;

/// The bits that luma comes with, and those of chroma after its two filters.
pub const LUMA_BITS: u32 = 15;
pub const CHROMA_BITS: u32 = 27;

pub trait Formula {
    /// The bits of fraction in both parts.
    const FRACTION_BITS: u32;

    fn luma(&self, y: I32x4) -> I32x4;

    /// What chroma adds to red, green and blue.
    fn chroma(&self, u: I32x4, v: I32x4) -> [I32x4; 3];
}

/// The formula of `kernel/yuv.rs`, for samples of 8 bits that nothing has filtered.
pub struct Direct([I32x4; 6]);

impl Direct {
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        Self(coefficients(matrix, full_range).map(I32x4::splat))
    }
}

impl Formula for Direct {
    const FRACTION_BITS: u32 = 0;

    #[inline(always)]
    fn luma(&self, y: I32x4) -> I32x4 {
        let [black, luma, ..] = self.0;
        (((y >> (LUMA_BITS - 8)) - black) * luma) >> 13
    }

    #[inline(always)]
    fn chroma(&self, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [_, _, vr, ub, ug, vg] = self.0;
        let (u, v) = (centred(u, 8), centred(v, 8));
        [(v * vr) >> 13, ((u * ug) >> 13) + ((v * vg) >> 13), (u * ub) >> 13]
    }
}

/// For chroma that every pixel has of its own. The same factors are applied to 17 bits, and the sum is rounded once. Far
/// outside the gamut that sum overflows, as it does in swscale, and blue comes out as 0.
pub struct Precise([I32x4; 6]);

impl Precise {
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        Self(coefficients(matrix, full_range).map(I32x4::splat))
    }
}

impl Formula for Precise {
    const FRACTION_BITS: u32 = 22;

    #[inline(always)]
    fn luma(&self, y: I32x4) -> I32x4 {
        let [black, luma, ..] = self.0;
        ((y << (17 - LUMA_BITS)) - (black << 9)) * luma + I32x4::splat(1 << 21)
    }

    #[inline(always)]
    fn chroma(&self, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [_, _, vr, ub, ug, vg] = self.0;
        let (u, v) = (centred(u, 17), centred(v, 17));
        [v * vr, u * ug + v * vg, u * ub]
    }
}

/// For chroma that two pixels share. All is rounded to bytes, and chroma moves luma along a ramp in whole steps.
pub struct Stepped {
    start: I32x4,
    slope: I32x4,
    /// `vr`, `ub`, `ug` and `vg`, in steps.
    factors: [I32x4; 4],
}

impl Stepped {
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        let slope = if full_range { 1 << 16 } else { (255 << 16) / 219 };
        // In limited range, swscale's ramp runs about 1.8 levels below the true one.
        let start = if full_range { 0 } else { 326 * slope - (400 << 16) };
        let in_steps = |factor: i32| I32x4::splat((((i64::from(factor) << 16) + 0x8000) / i64::from(slope)) as i32);
        let factors = chroma_factors(matrix, full_range).map(in_steps);
        Self { start: I32x4::splat(start + 0x8000), slope: I32x4::splat(slope), factors }
    }
}

impl Formula for Stepped {
    const FRACTION_BITS: u32 = 16;

    #[inline(always)]
    fn luma(&self, y: I32x4) -> I32x4 {
        self.start + to_byte(y, LUMA_BITS) * self.slope
    }

    #[inline(always)]
    fn chroma(&self, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [vr, ub, ug, vg] = self.factors;
        let (u, v) = (to_byte(u, CHROMA_BITS), to_byte(v, CHROMA_BITS));
        // Rounding can give 256, which is taken for 255.
        let (u, v) = (u - (u >> 8), v - (v >> 8));
        let steps = |chroma: I32x4, factor: I32x4| ((chroma * factor) >> 16) - (factor >> 9);
        [steps(v, vr) * self.slope, (steps(u, ug) + steps(v, vg)) * self.slope, steps(u, ub) * self.slope]
    }
}

/// The top `bits` of chroma, with neutral at 0.
#[inline(always)]
fn centred(chroma: I32x4, bits: u32) -> I32x4 {
    (chroma >> (CHROMA_BITS - bits)) - I32x4::splat(1 << (bits - 1))
}

/// Rounds a sample of `bits` bits to 8.
#[inline(always)]
fn to_byte(sample: I32x4, bits: u32) -> I32x4 {
    (sample + I32x4::splat(1 << (bits - 9))) >> (bits - 8)
}
