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

/// A block of 32-bit samples, which may be the bits of floats.
pub type WideBlock = [I32x4; 4];

/// Turns 16 rows of `stride` blocks into [`Pairs`] of columns: columns 0 and 1, then 2 and 3, and so on.
pub fn to_pairs(band: &[U8x16], stride: usize, pairs: &mut [Pairs]) {
    let band = &band[..BLOCK * stride];
    for (block, pairs) in pairs.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        for quarter in 0..4 {
            // Two bytes move as one lane, so a pair stays together.
            let rows = from_fn(|row| cast(band[(4 * quarter + row) * stride + block]));
            for (i, two_pairs) in riffle::<I16x8, 4, 2>(rows).into_iter().enumerate() {
                [pairs[2 * i][quarter], pairs[2 * i + 1][quarter]] = cast::<_, U8x16>(two_pairs).widen();
            }
        }
    }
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
        let mut halfway = *tile;
        for i in 0..4 {
            halfway.as_chunks_mut().0[i] = riffle::<_, 4, 2>(from_fn(|j| tile[i + 4 * j]));
        }
        for i in 0..4 {
            for (j, row) in riffle::<_, 4, 2>(from_fn(|j| halfway[i + 4 * j])).into_iter().enumerate() {
                rows[(4 * i + j) * stride] = row;
            }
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
