//! Transposing a band of 16 rows for the horizontal pass, and back.
//!
//! A horizontal filter has different weights at every column, but the same ones in every row. After a transpose each
//! SIMD lane holds a different row, so one broadcast weight serves all lanes. No lane is idle, and no horizontal sum is
//! needed.

use std::array::from_fn;

use bytemuck::{cast, cast_slice_mut};

use super::BLOCK;
use crate::simd::{I16x8, I32x4, U8x16, Zip, perfect_shuffle, unroll4};

/// The samples `a` and `b` of two adjacent taps at each of 16 positions, interleaved for [`I16x8::dot`]:
///
/// ```text
/// a0 b0 a1 b1 a2 b2 a3 b3 | a4 b4 .. | a8 b8 .. | a12 b12 .. a15 b15
/// ```
pub type SamplePairs = [I16x8; 4];

/// Two adjacent columns of a transposed band, for each of three planes.
pub type ColumnPair = [SamplePairs; 3];

/// A block of four-byte pixels.
pub type PixelBlock = [[u8; 16]; 4];

/// A block of 32-bit samples: integers, or `f32` bit patterns.
pub type WideBlock = [I32x4; 4];

/// How many blocks of each row are transposed at a time, so that the destination stays in the L1 cache until its lines
/// are complete.
const PART: usize = 16;

/// Transposes 16 rows of `stride` blocks into one `plane` of `columns`: columns 0 and 1, then 2 and 3, and so on.
pub fn transpose_plane(band: &[U8x16], stride: usize, plane: usize, columns: &mut [ColumnPair]) {
    for (part, columns) in columns.as_chunks_mut::<8>().0.chunks_mut(PART).enumerate() {
        for quarter in 0..4 {
            let row = |row: usize| &band[(4 * quarter + row) * stride + PART * part..][..columns.len()];
            let rows = [row(0), row(1), row(2), row(3)];
            for block in 0..columns.len() {
                // Transpose 16-bit lanes, so that the bytes of two adjacent columns stay together.
                let (row, columns) = (|row: usize| cast(rows[row][block]), &mut columns[block]);
                let transposed: [U8x16; 4] = cast(perfect_shuffle::<I16x8, 4, 2>([row(0), row(1), row(2), row(3)]));
                unroll4(
                    #[inline(always)]
                    |i| [columns[2 * i][plane][quarter], columns[2 * i + 1][plane][quarter]] = transposed[i].widen(),
                );
            }
        }
    }
}

/// [`transpose_plane`] directly from interleaved four-byte pixels, for three planes at once. It takes half the shuffles
/// of deinterleaving first. Here `stride` is in bytes. With `bgr`, the first and the third channel are swapped.
pub fn transpose_pixels(band: &[u8], stride: usize, bgr: bool, columns: &mut [ColumnPair]) {
    let (first, third, low_bytes) = (2 * usize::from(bgr), 2 * usize::from(!bgr), I16x8::splat(255));
    let store = |pair: &mut ColumnPair, quarter: usize, [red_green, blue]: [I16x8; 2]| {
        pair[first][quarter] = red_green & low_bytes;
        pair[1][quarter] = red_green.shr_unsigned(8);
        pair[third][quarter] = blue & low_bytes;
    };
    for (part, columns) in columns.as_chunks_mut::<8>().0.chunks_mut(PART).enumerate() {
        for quarter in 0..4 {
            let row = |row: usize| -> &[PixelBlock] {
                let blocks = band[(4 * quarter + row) * stride..].as_chunks().0.as_chunks().0;
                &blocks[PART * part..][..columns.len()]
            };
            let rows = [row(0), row(1), row(2), row(3)];
            for block in 0..columns.len() {
                let columns = &mut columns[block];
                unroll4(
                    #[inline(always)]
                    |i| {
                        // A pixel is two 16-bit lanes, `RG` and `BX`. Two rounds give each column a vector: the `RG` of
                        // its four rows, and then their `BX`.
                        let row = |row: usize| cast(rows[row][block][i]);
                        let [a, b, c, d] = perfect_shuffle::<I16x8, 4, 2>([row(0), row(1), row(2), row(3)]);
                        store(&mut columns[2 * i], quarter, a.zip(b));
                        store(&mut columns[2 * i + 1], quarter, c.zip(d));
                    },
                );
            }
        }
    }
}

/// Flips a row horizontally: reverses its first `width` samples.
pub fn flip_row(row: &mut [U8x16], width: usize) {
    row.reverse();
    row.iter_mut().for_each(|block| *block = block.reversed());
    let samples: &mut [u8] = cast_slice_mut(row);
    samples.copy_within(samples.len() - width.., 0);
}

/// A block type that has a 16x16 transpose.
pub trait Transpose: Copy {
    /// Writes the transpose of `tile` as the first block of 16 rows of `stride` blocks.
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize);
}

impl Transpose for U8x16 {
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize) {
        // Four rounds over 16 vectors would spill. Two rounds over four at a time, twice, stay in registers.
        #[inline(always)]
        fn quarter(from: &[U8x16; BLOCK], i: usize) -> [U8x16; 4] {
            perfect_shuffle::<_, 4, 2>([from[i], from[i + 4], from[i + 8], from[i + 12]])
        }
        let halfway = cast([quarter(tile, 0), quarter(tile, 1), quarter(tile, 2), quarter(tile, 3)]);
        for i in 0..4 {
            let row = |j: usize| (4 * i + j) * stride;
            [rows[row(0)], rows[row(1)], rows[row(2)], rows[row(3)]] = quarter(&halfway, i);
        }
    }
}

impl Transpose for WideBlock {
    fn transpose(tile: &[Self; BLOCK], rows: &mut [Self], stride: usize) {
        for quarter in 0..4 {
            let part = |part: usize| perfect_shuffle::<_, 4, 2>(from_fn(|i| tile[4 * part + i][quarter]));
            let (a, b, c, d) = (part(0), part(1), part(2), part(3));
            for row in 0..4 {
                rows[(4 * quarter + row) * stride] = [a[row], b[row], c[row], d[row]];
            }
        }
    }
}
