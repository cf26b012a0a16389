//! Pillow's bicubic sampling, in its float64 arithmetic.

use bytemuck::cast;

use crate::base::geometry::Size;
use crate::kernel::BLOCK;
use crate::simd::{F64x2, I32x4, U8x16};

/// The fill value for positions outside the frame.
pub const FILL: u8 = 128;

/// A number for each of the four positions.
pub type PerPosition = [F64x2; 2];

/// The axes that need interpolation. At an integer position a cubic returns that sample, so shears and translations
/// need one cubic, not five.
#[derive(Clone, Copy)]
pub enum Interpolation {
    Horizontal,
    Vertical,
    Both,
}

/// The bicubic taps of four positions, along one axis.
struct Taps {
    /// The indices of the four taps of each position, clamped to the frame.
    samples: [I32x4; 4],
    /// Each position's fractional offset from its second tap.
    fraction: PerPosition,
    /// Above 0 for a position outside the frame.
    outside: I32x4,
}

impl Taps {
    #[inline(always)]
    fn new([low, high]: PerPosition, len: usize) -> Self {
        // Clamp first, since a distant position would overflow an integer.
        let clamp = |position: F64x2| F64x2::splat(-1.0).max(position).min(F64x2::splat(len as f64));
        let (low, high) = (clamp(low), clamp(high));
        let (pixel, last) = (I32x4::floor([low, high]), I32x4::splat(len as i32 - 1));
        let [low, high] = [low - F64x2::splat(0.5), high - F64x2::splat(0.5)];
        let second = I32x4::floor([low, high]);
        let sample = |offset: i32| (second + I32x4::splat(offset)).max(I32x4::splat(0)).min(last);
        Self {
            samples: [sample(-1), sample(0), sample(1), sample(2)],
            fraction: [low - low.floor(), high - high.floor()],
            outside: (pixel - last).max(I32x4::splat(0) - pixel),
        }
    }
}

/// Four positions in a frame, ready to be sampled in each of its planes.
pub struct Positions {
    /// For each of the four rows of taps, the offset in a plane of each position's first tap.
    starts: [[i32; 4]; 4],
    /// For each of the four columns of taps, the [swizzle](U8x16::swizzle) that extracts it from the four bytes at each
    /// of those offsets.
    swizzles: [U8x16; 4],
    fraction_x: PerPosition,
    fraction_y: PerPosition,
    outside: I32x4,
}

impl Positions {
    #[inline(always)]
    pub fn new(x: PerPosition, y: PerPosition, size: Size) -> Self {
        let (columns, rows) = (Taps::new(x, size.width), Taps::new(y, size.height));
        let first = columns.samples[0];
        let start = |row: usize| (rows.samples[row] * I32x4::splat(size.width as i32) + first).lanes();
        // The three upper bytes of each lane are out-of-range indices, which the swizzle turns into 0.
        let lanes = I32x4::new([0, 4, 8, 12]) | I32x4::splat(!0xff);
        let swizzle = |column: usize| cast(columns.samples[column] - first + lanes);
        Self {
            starts: [start(0), start(1), start(2), start(3)],
            swizzles: [swizzle(0), swizzle(1), swizzle(2), swizzle(3)],
            fraction_x: columns.fraction,
            fraction_y: rows.fraction,
            outside: columns.outside.max(rows.outside),
        }
    }

    /// Interpolates a `plane` at the positions. Three bytes of padding must follow the plane.
    #[inline(always)]
    pub fn sample(&self, plane: &[u8], interpolation: Interpolation) -> [u8; 4] {
        let values = match interpolation {
            Interpolation::Horizontal => integer_cubic(self.row(plane, 1), self.fraction_x),
            Interpolation::Vertical => {
                let row = |row: usize| self.row(plane, row)[1];
                integer_cubic([row(0), row(1), row(2), row(3)], self.fraction_y)
            }
            Interpolation::Both => {
                let mut rows = [self.fraction_y; 4];
                for (row, values) in rows.iter_mut().enumerate() {
                    *values = integer_cubic(self.row(plane, row), self.fraction_x);
                }
                let cubic = |half: usize| {
                    let [p0, p1, p2, p3] = [rows[0][half], rows[1][half], rows[2][half], rows[3][half]];
                    horner(
                        [p1, p2 - p0, F64x2::splat(2.0) * (p0 - p1) + p2 - p3, p1 - p0 - p2 + p3],
                        self.fraction_y[half],
                    )
                };
                [cubic(0), cubic(1)]
            }
        };
        let levels = self.outside.if_above(0, I32x4::splat(FILL.into()), I32x4::floor(values));
        cast::<_, [[u8; 4]; 4]>(U8x16::narrow_i32([levels; 4]))[0]
    }

    /// Gathers one of the four rows of taps, as a vector for each column.
    #[inline(always)]
    fn row(&self, plane: &[u8], row: usize) -> [I32x4; 4] {
        let word = |lane: usize| plane[self.starts[row][lane] as usize..][..4].as_chunks::<4>().0[0];
        let bytes: U8x16 = cast(I32x4::new([cast(word(0)), cast(word(1)), cast(word(2)), cast(word(3))]));
        let column = |column: usize| cast(bytes.swizzle(self.swizzles[column]));
        [column(0), column(1), column(2), column(3)]
    }
}

/// Interpolates along one axis at a block of positions whose taps are contiguous in memory.
///
/// Position `i` reads `samples[i + tap * stride]`, for taps 0 to 3. A block of padding must follow the last of those.
#[inline(always)]
pub fn sample_contiguous(samples: &[u8], stride: usize, fractions: &[PerPosition; 4]) -> U8x16 {
    let window = |tap: usize| &samples[tap * stride..][..2 * BLOCK];
    let windows = [window(0), window(1), window(2), window(3)];
    let mut levels = [I32x4::splat(0); 4];
    for quarter in 0..4 {
        let tap = |tap: usize| U8x16::new(windows[tap][4 * quarter..].as_chunks().0[0]).widen_low_four();
        levels[quarter] = I32x4::floor(integer_cubic([tap(0), tap(1), tap(2), tap(3)], fractions[quarter]));
    }
    U8x16::narrow_i32(levels)
}

/// Keys' cubic with `a = -1` through four 8-bit samples. Its polynomial coefficients are exact in integers.
#[inline(always)]
fn integer_cubic([p0, p1, p2, p3]: [I32x4; 4], t: PerPosition) -> PerPosition {
    let cubed = p1 - p0 - p2 + p3;
    let [a, b, c, d] = [p1.to_f64(), (p2 - p0).to_f64(), (p0 - p1 - cubed).to_f64(), cubed.to_f64()];
    [horner([a[0], b[0], c[0], d[0]], t[0]), horner([a[1], b[1], c[1], d[1]], t[1])]
}

#[inline(always)]
fn horner([a, b, c, d]: [F64x2; 4], t: F64x2) -> F64x2 {
    a + t * (b + t * (c + t * d))
}
