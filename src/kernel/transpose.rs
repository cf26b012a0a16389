//! Turning a band of 16 rows on its side and back.
//!
//! A horizontal filter has different weights at every column, but the same ones in every row. So if each lane of a
//! vector holds another row, one weight serves all lanes: none is idle, and no sum has to cross from lane to lane.

use std::array::from_fn;

use bytemuck::{cast, cast_slice_mut};

use super::BLOCK;
use crate::simd::{I16x8, I32x4, U8x16, riffle};

/// Two neighbouring samples `a` and `b` at each of 16 positions, ready for [`I16x8::dot`]:
///
/// ```text
/// a0 b0 a1 b1 a2 b2 a3 b3 | a4 b4 .. | a8 b8 .. | a12 b12 .. a15 b15
/// ```
pub type Pairs = [I16x8; 4];

/// Two neighbouring columns of a band, for each of three planes.
pub type Columns = [Pairs; 3];

/// A block of four-byte pixels.
pub type PixelBlock = [U8x16; 4];

/// A block of 32-bit samples, which may be the bits of floats.
pub type WideBlock = [I32x4; 4];

/// Turns one plane's 16 rows of `stride` blocks into its part of `columns`: columns 0 and 1, then 2 and 3, and so on.
pub fn to_pairs(band: &[U8x16], stride: usize, plane: usize, columns: &mut [Columns]) {
    // A part at a time, so that what is written stays in the L1 cache until its cache lines are full.
    for (part, columns) in columns.as_chunks_mut::<8>().0.chunks_mut(16).enumerate() {
        for quarter in 0..4 {
            let row = |row: usize| &band[(4 * quarter + row) * stride + 16 * part..][..columns.len()];
            let rows = [row(0), row(1), row(2), row(3)];
            for block in 0..columns.len() {
                // Two bytes move as one lane, so a pair stays together.
                let (row, columns) = (|row: usize| cast(rows[row][block]), &mut columns[block]);
                let turned: [U8x16; 4] = cast(riffle::<I16x8, 4, 2>([row(0), row(1), row(2), row(3)]));
                four_times(
                    #[inline(always)]
                    |i| [columns[2 * i][plane][quarter], columns[2 * i + 1][plane][quarter]] = turned[i].widen(),
                );
            }
        }
    }
}

/// The same straight from four-byte pixels, for three planes at once. It takes half the shuffles of splitting the pixels
/// into planes first. With `bgr`, the first and the third byte change places.
pub fn pixels_to_pairs(band: &[PixelBlock], stride: usize, bgr: bool, columns: &mut [Columns]) {
    // Of four pixels, the first two have their red and green in one word, and the others in the next. Blue follows.
    // Each 16-bit lane then holds two samples, which a mask and a shift separate.
    static ORDERS: [[u8; 16]; 2] =
        [[0, 1, 4, 5, 8, 9, 12, 13, 2, 10, 6, 14, 0, 0, 0, 0], [2, 1, 6, 5, 10, 9, 14, 13, 0, 8, 4, 12, 0, 0, 0, 0]];
    // From a table, since a choice between two constants is compiled lane by lane, and inside the loop.
    let order = U8x16::new(ORDERS[usize::from(bgr)]);
    let bytes = |lanes: I16x8| [lanes & I16x8::splat(255), lanes.shr_unsigned(8)];
    for (block, columns) in columns.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        for quarter in 0..4 {
            let row = |row: usize| &band[(4 * quarter + row) * stride + block];
            let rows = [row(0), row(1), row(2), row(3)];
            four_times(
                #[inline(always)]
                |i| {
                    let row = |row: usize| cast(rows[row][i].pick(order));
                    let [first, second, blue, _]: [I16x8; 4] =
                        cast(riffle::<I32x4, 4, 2>([row(0), row(1), row(2), row(3)]));
                    let [left, right] = &mut columns.as_chunks_mut().0[i];
                    [left[0][quarter], left[1][quarter]] = bytes(first);
                    [right[0][quarter], right[1][quarter]] = bytes(second);
                    [left[2][quarter], right[2][quarter]] = bytes(blue);
                },
            );
        }
    }
}

/// Four steps, written out. The compiler would leave a loop rolled, and keep its vectors in memory.
#[inline(always)]
fn four_times(mut step: impl FnMut(usize)) {
    step(0);
    step(1);
    step(2);
    step(3);
}

/// Reverses the first `width` samples of a row.
pub fn mirror(row: &mut [U8x16], width: usize) {
    row.reverse();
    row.iter_mut().for_each(|block| *block = block.reversed());
    let samples: &mut [u8] = cast_slice_mut(row);
    samples.copy_within(samples.len() - width.., 0);
}

/// A block that can be transposed in square tiles.
pub trait Tile: Copy {
    /// Writes the transpose of `tile` as the first block of 16 rows of `stride` blocks.
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize);
}

impl Tile for U8x16 {
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize) {
        // Four rounds over 16 vectors would spill. Two rounds over four at a time, twice, stay in registers.
        #[inline(always)]
        fn quarter(from: &[U8x16; BLOCK], i: usize) -> [U8x16; 4] {
            riffle::<_, 4, 2>([from[i], from[i + 4], from[i + 8], from[i + 12]])
        }
        let halfway = cast([quarter(tile, 0), quarter(tile, 1), quarter(tile, 2), quarter(tile, 3)]);
        for i in 0..4 {
            let row = |j: usize| (4 * i + j) * stride;
            [rows[row(0)], rows[row(1)], rows[row(2)], rows[row(3)]] = quarter(&halfway, i);
        }
    }
}

impl Tile for WideBlock {
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize) {
        for quarter in 0..4 {
            let part = |part: usize| riffle::<_, 4, 2>(from_fn(|i| tile[4 * part + i][quarter]));
            let (a, b, c, d) = (part(0), part(1), part(2), part(3));
            for row in 0..4 {
                rows[(4 * quarter + row) * stride] = [a[row], b[row], c[row], d[row]];
            }
        }
    }
}
