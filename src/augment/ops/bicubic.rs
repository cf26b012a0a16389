//! Pillow's bicubic sampling, in its float64 arithmetic.

use bytemuck::cast;

use crate::geometry::Size;
use crate::kernel::BLOCK;
use crate::simd::{F64x2, I32x4, U8x16};

/// The level of a position outside the frame.
pub const FILL: u8 = 128;

/// A number for each of the four positions.
pub type PerPosition = [F64x2; 2];

/// The axes along which positions may fall between samples. On a sample a cubic gives that sample, so shears and
/// translations need one cubic, not five.
#[derive(Clone, Copy)]
pub enum Between {
    Columns,
    Rows,
    Both,
}

/// Four positions along one axis.
struct Taps {
    /// The four samples around each. The edge of the frame repeats.
    samples: [I32x4; 4],
    /// How far past its second sample each is.
    fraction: PerPosition,
    /// Above 0 for a position outside the frame.
    outside: I32x4,
}

impl Taps {
    #[inline(always)]
    fn new([low, high]: PerPosition, len: usize) -> Self {
        // A position may be too far away for an integer to hold.
        let near = |position: F64x2| F64x2::splat(-1.0).max(position).min(F64x2::splat(len as f64));
        let (low, high) = (near(low), near(high));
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
    /// For each of the four rows around a position, where its first sample is in a plane.
    starts: [[i32; 4]; 4],
    /// For each of the four columns, what [picks](U8x16::pick) it from the four bytes at each of those starts.
    picks: [U8x16; 4],
    across: PerPosition,
    down: PerPosition,
    outside: I32x4,
}

impl Positions {
    #[inline(always)]
    pub fn new(x: PerPosition, y: PerPosition, size: Size) -> Self {
        let (columns, rows) = (Taps::new(x, size.width), Taps::new(y, size.height));
        let first = columns.samples[0];
        let start = |row: usize| (rows.samples[row] * I32x4::splat(size.width as i32) + first).lanes();
        // The three upper bytes of a lane name no byte, and so become 0.
        let lanes = I32x4::new([0, 4, 8, 12]) | I32x4::splat(!0xff);
        let pick = |column: usize| cast(columns.samples[column] - first + lanes);
        Self {
            starts: [start(0), start(1), start(2), start(3)],
            picks: [pick(0), pick(1), pick(2), pick(3)],
            across: columns.fraction,
            down: rows.fraction,
            outside: columns.outside.max(rows.outside),
        }
    }

    /// The levels at the positions in a `plane`, which three spare bytes must follow.
    #[inline(always)]
    pub fn sample(&self, plane: &[u8], between: Between) -> [u8; 4] {
        let values = match between {
            Between::Columns => level_cubic(self.row(plane, 1), self.across),
            Between::Rows => {
                let row = |row: usize| self.row(plane, row)[1];
                level_cubic([row(0), row(1), row(2), row(3)], self.down)
            }
            Between::Both => {
                let mut rows = [self.down; 4];
                for (row, values) in rows.iter_mut().enumerate() {
                    *values = level_cubic(self.row(plane, row), self.across);
                }
                let cubic = |half: usize| {
                    let [p0, p1, p2, p3] = [rows[0][half], rows[1][half], rows[2][half], rows[3][half]];
                    horner([p1, p2 - p0, F64x2::splat(2.0) * (p0 - p1) + p2 - p3, p1 - p0 - p2 + p3], self.down[half])
                };
                [cubic(0), cubic(1)]
            }
        };
        let levels = self.outside.if_above(0, I32x4::splat(FILL.into()), I32x4::floor(values));
        cast::<_, [[u8; 4]; 4]>(U8x16::narrow_i32([levels; 4]))[0]
    }

    /// The levels in one of the four rows, by column.
    #[inline(always)]
    fn row(&self, plane: &[u8], row: usize) -> [I32x4; 4] {
        let word = |lane: usize| plane[self.starts[row][lane] as usize..][..4].as_chunks::<4>().0[0];
        let bytes: U8x16 = cast(I32x4::new([cast(word(0)), cast(word(1)), cast(word(2)), cast(word(3))]));
        let column = |column: usize| cast(bytes.pick(self.picks[column]));
        [column(0), column(1), column(2), column(3)]
    }
}

/// The levels at a block of positions whose samples are neighbours, with cubics along one axis.
///
/// Position `i` reads `samples[i + tap * step]`, for taps 0 to 3. A block of spare bytes must follow the last of those.
#[inline(always)]
pub fn sample_neighbours(samples: &[u8], step: usize, fractions: &[PerPosition; 4]) -> U8x16 {
    let window = |tap: usize| &samples[tap * step..][..2 * BLOCK];
    let windows = [window(0), window(1), window(2), window(3)];
    let mut levels = [I32x4::splat(0); 4];
    for quarter in 0..4 {
        let tap = |tap: usize| U8x16::new(windows[tap][4 * quarter..].as_chunks().0[0]).first_four();
        levels[quarter] = I32x4::floor(level_cubic([tap(0), tap(1), tap(2), tap(3)], fractions[quarter]));
    }
    U8x16::narrow_i32(levels)
}

/// The cubic with `a = -1` through four levels. Its coefficients are exact in integers.
#[inline(always)]
fn level_cubic([p0, p1, p2, p3]: [I32x4; 4], t: PerPosition) -> PerPosition {
    let cubed = p1 - p0 - p2 + p3;
    let [a, b, c, d] = [p1.to_f64(), (p2 - p0).to_f64(), (p0 - p1 - cubed).to_f64(), cubed.to_f64()];
    [horner([a[0], b[0], c[0], d[0]], t[0]), horner([a[1], b[1], c[1], d[1]], t[1])]
}

#[inline(always)]
fn horner([a, b, c, d]: [F64x2; 4], t: F64x2) -> F64x2 {
    a + t * (b + t * (c + t * d))
}
