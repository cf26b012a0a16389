//! swscale's three YUV to RGB conversions, which round differently: the direct one of `kernel/yuv.rs`, [`FullChroma`]
//! and [`TableLookup`]. `frame.rs` chooses between them as swscale does.

use bytemuck::{Zeroable, cast};

use super::rows::{Block, CHROMA_BITS, InterpolatedRow, LUMA_BITS};
use crate::kernel::yuv::{Converter, Factor, chroma_factors, coefficients};
use crate::pixels::Matrix;
use crate::simd::{I16x8, I32x4, U8x16, Zip};

pub trait Formula {
    /// Converts block `index` of a row to planar red, green and blue.
    fn to_rgb(&self, luma: Block, chroma: &InterpolatedRow, index: usize) -> [U8x16; 3];
}

/// The direct conversion, for 8-bit samples with no chroma interpolation. Two adjacent pixels share a chroma sample.
impl Formula for Converter {
    #[inline(always)]
    fn to_rgb(&self, [low, high]: Block, chroma: &InterpolatedRow, index: usize) -> [U8x16; 3] {
        let byte = |[low, high]: [I32x4; 2]| I16x8::narrow([low >> (CHROMA_BITS - 8), high >> (CHROMA_BITS - 8)]);
        let luma_term = [self.luma_term(low >> (LUMA_BITS - 8)), self.luma_term(high >> (LUMA_BITS - 8))];
        let [u, v] = chroma.interpolate8(index);
        self.chroma_terms(byte(u), byte(v)).map(|chroma_terms| U8x16::narrow(add_upsampled(luma_term, chroma_terms)))
    }
}

/// swscale's full-chroma path, where every pixel has its own interpolated U and V. It applies the coefficients of
/// `kernel/yuv.rs` to 17-bit samples, and rounds the sum once. Far outside the gamut that sum overflows 32 bits, as it
/// does in swscale, and blue comes out as 0.
pub struct FullChroma([I32x4; 6]);

impl FullChroma {
    const BITS: u32 = 17;
    const FRACTION_BITS: u32 = 22;

    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        Self(coefficients(matrix, full_range).map(I32x4::splat))
    }

    /// Converts four pixels to red, green and blue, not yet clamped.
    #[inline(always)]
    fn convert4(&self, y: I32x4, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [black, luma, vr, ub, ug, vg] = self.0;
        let centred = |chroma: I32x4| (chroma >> (CHROMA_BITS - Self::BITS)) - I32x4::splat(1 << (Self::BITS - 1));
        let (y, u, v) = ((y << (Self::BITS - LUMA_BITS)) - (black << (Self::BITS - 8)), centred(u), centred(v));
        let luma_term = y * luma + I32x4::splat(1 << (Self::FRACTION_BITS - 1));
        let level = |offset: I32x4| (luma_term + offset) >> Self::FRACTION_BITS;
        [level(v * vr), level(u * ug + v * vg), level(u * ub)]
    }

    #[inline(always)]
    fn convert8(&self, luma: I16x8, [u, v]: [[I32x4; 2]; 2]) -> [I16x8; 3] {
        let y: [I32x4; 2] = cast(luma.zip(I16x8::zeroed()));
        let (low, high) = (self.convert4(y[0], u[0], v[0]), self.convert4(y[1], u[1], v[1]));
        let channel = |index: usize| I16x8::narrow([low[index], high[index]]);
        [channel(0), channel(1), channel(2)]
    }
}

impl Formula for FullChroma {
    #[inline(always)]
    fn to_rgb(&self, [low, high]: Block, chroma: &InterpolatedRow, index: usize) -> [U8x16; 3] {
        let (low, high) = (
            self.convert8(low, chroma.interpolate8(2 * index)),
            self.convert8(high, chroma.interpolate8(2 * index + 1)),
        );
        let channel = |index: usize| U8x16::narrow([low[index], high[index]]);
        [channel(0), channel(1), channel(2)]
    }
}

/// swscale's lookup-table path, where two adjacent pixels share an interpolated chroma sample.
///
/// swscale rounds Y, U and V to 8 bits, and reads each channel as `table[Y + offset]`. The table expands luma to full
/// range, and the offset is the chroma term, quantised to a whole number of table entries. The table is linear, so this
/// computes its entries with SIMD instead of looking them up:
///
/// ```text
/// table[i] = clamp(anchor_value + ((i - anchor_index) * slope >> 13), 0, 255)
/// ```
pub struct TableLookup {
    /// `[anchor_index, anchor_value]`: a point that the table's line passes through.
    anchor: [I16x8; 2],
    /// The luma coefficient, with 13 fraction bits.
    slope: Factor,
    /// `vr`, `ub`, `ug` and `vg` divided by the slope, so that their unit is one table entry. They have 16 fraction
    /// bits.
    factors: [I32x4; 4],
}

impl TableLookup {
    pub fn new(matrix: Matrix, full_range: bool) -> Self {
        // In limited range, swscale's table is more than 1 below the ideal `(Y - 16) * 255 / 219`. The anchor (36, 22)
        // is chosen so that a slope with 13 fraction bits reproduces every entry that swscale computes with 16.
        let (anchor, slope): (_, i64) = if full_range { ([0, 0], 1 << 16) } else { ([36, 22], (255 << 16) / 219) };
        let per_entry = |factor: i32| I32x4::splat((((i64::from(factor) << 16) + 0x8000) / slope) as i32);
        Self {
            anchor: anchor.map(I16x8::splat),
            slope: Factor::new(coefficients(matrix, full_range)[1]),
            factors: chroma_factors(matrix, full_range).map(per_entry),
        }
    }

    /// The table offsets of red, green and blue, for four chroma samples.
    #[inline(always)]
    fn table_offsets(&self, u: I32x4, v: I32x4) -> [I32x4; 3] {
        let [vr, ub, ug, vg] = self.factors;
        let rounded = |chroma: I32x4| (chroma + I32x4::splat(1 << (CHROMA_BITS - 9))) >> (CHROMA_BITS - 8);
        let (u, v) = (rounded(u), rounded(v));
        // Rounding can give 256, so clamp that to 255.
        let (u, v) = (u - (u >> 8), v - (v >> 8));
        // `factor >> 9` is `128 * factor >> 16`, which centres the chroma.
        let offset = |chroma: I32x4, factor: I32x4| ((chroma * factor) >> 16) - (factor >> 9);
        [offset(v, vr), offset(u, ug) + offset(v, vg), offset(u, ub)]
    }
}

impl Formula for TableLookup {
    #[inline(always)]
    fn to_rgb(&self, [low, high]: Block, chroma: &InterpolatedRow, index: usize) -> [U8x16; 3] {
        let [anchor_index, anchor_value] = self.anchor;
        let rounded = |luma: I16x8| (luma + I16x8::splat(1 << (LUMA_BITS - 9))).shr_unsigned(LUMA_BITS - 8);
        let luma = [rounded(low) - anchor_index, rounded(high) - anchor_index];
        let [u, v] = chroma.interpolate8(index);
        let table_offsets = [self.table_offsets(u[0], v[0]), self.table_offsets(u[1], v[1])];
        let channel = |index: usize| {
            let [low, high] = add_upsampled(luma, I16x8::narrow([table_offsets[0][index], table_offsets[1][index]]));
            U8x16::narrow([self.slope.times(low) + anchor_value, self.slope.times(high) + anchor_value])
        };
        [channel(0), channel(1), channel(2)]
    }
}

/// Adds each lane of `shared` to two adjacent pixels, which is nearest-neighbour upsampling by 2.
#[inline(always)]
fn add_upsampled([low, high]: Block, shared: I16x8) -> Block {
    let doubled = shared.zip(shared);
    [low + doubled[0], high + doubled[1]]
}
