//! Separable resampling of float planes, and the argmax and threshold that turn them into labels.
//!
//! Planes that are resized together are interleaved block by block: a row holds the first block of each plane, then the
//! second block of each, and so on. An argmax then reads memory sequentially.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};

use super::BLOCK;
use super::weights::{Table, Window};
use crate::simd::{F32x4, I16x8, I32x4, U8x16, perfect_shuffle};

/// A block of floats. Unlike a vector, it needs only the alignment of an `f32`.
pub type Floats = [f32; BLOCK];

/// The rows that the horizontal pass takes at once, one in each lane.
pub const BAND: usize = 4;

/// Transposes [`BAND`] rows of equal length into one vector for each column.
pub fn transpose_band(rows: &[F32x4], columns: &mut [F32x4]) {
    let stride = rows.len() / BAND;
    for (index, columns) in columns.as_chunks_mut().0.iter_mut().enumerate().take(stride) {
        *columns = transposed([rows[index], rows[stride + index], rows[2 * stride + index], rows[3 * stride + index]]);
    }
}

/// The horizontal filter for a range of output columns.
pub struct HorizontalFilter<'a> {
    table: &'a Table,
    windows: &'a [Window],
    /// The input columns that the windows read.
    pub input_range: Range<i32>,
    /// The fast path, if no window has more than two taps: the windows with fixed length, padded to whole blocks.
    /// Otherwise it is empty.
    pairs: Vec<[TwoTaps; BLOCK]>,
}

#[derive(Clone, Copy, Zeroable)]
struct TwoTaps {
    inputs: [usize; 2],
    weights: [f32; 2],
}

impl<'a> HorizontalFilter<'a> {
    /// For a range of `outputs` of a table whose weights are `f32` bit patterns.
    pub fn new(table: &'a Table, outputs: Range<usize>) -> Self {
        let (windows, mut pairs) = (&table.windows[outputs], Vec::new());
        let input_range = Table::input_range_of(windows);
        if windows.iter().all(|window| window.weights.len() <= 2) {
            pairs = bytemuck::zeroed_vec::<[TwoTaps; BLOCK]>(windows.len().div_ceil(BLOCK));
            for (pair, window) in pairs.as_flattened_mut().iter_mut().zip(windows) {
                let (weights, first) = (cast_slice(table.taps(window)), (window.start - input_range.start) as usize);
                *pair = match *weights {
                    [a, b] => TwoTaps { inputs: [first, first + 1], weights: [a, b] },
                    // Split a single tap into two exact halves. A second weight of 0 would turn an infinity into NaN.
                    _ => TwoTaps { inputs: [first; 2], weights: [weights[0] / 2.0; 2] },
                };
            }
        }
        Self { table, windows, input_range, pairs }
    }

    /// The horizontal pass. `columns` is the transposed `input_range`, and every `step`th block of each of the `rows`
    /// is written.
    pub fn apply(&self, columns: &[F32x4], mut rows: [&mut [Floats]; BAND], step: usize) {
        for (block, pairs) in self.pairs.iter().enumerate() {
            store_block(&mut rows, block * step, |index| {
                let TwoTaps { inputs: [left, right], weights: [a, b] } = pairs[index];
                columns[left] * F32x4::splat(a) + columns[right] * F32x4::splat(b)
            });
        }
        let mut sums = [F32x4::zeroed(); BLOCK];
        for (block, windows) in self.windows.chunks(BLOCK).enumerate().skip(self.pairs.len()) {
            for (sum, window) in sums.iter_mut().zip(windows) {
                let columns = &columns[(window.start - self.input_range.start) as usize..];
                *sum = F32x4::zeroed();
                for (&weight, &column) in cast_slice(self.table.taps(window)).iter().zip(columns) {
                    *sum = *sum + column * F32x4::splat(weight);
                }
            }
            store_block(&mut rows, block * step, |index| sums[index]);
        }
    }
}

/// Transposes 16 columns back, and stores them as block `at` of each row.
#[inline(always)]
fn store_block(rows: &mut [&mut [Floats]; BAND], at: usize, column: impl Fn(usize) -> F32x4) {
    let [a, b, c, d] = rows.each_mut().map(|row| row[at].as_chunks_mut::<4>().0);
    for quarter in 0..4 {
        let first = 4 * quarter;
        let columns = [column(first), column(first + 1), column(first + 2), column(first + 3)];
        [a[quarter], b[quarter], c[quarter], d[quarter]] = cast(transposed(columns));
    }
}

/// The vertical pass: the weighted sum of the rows that `row` returns for each tap.
pub fn vertical<'a>(weights: &[f32], row: &dyn Fn(usize) -> &'a [Floats], into: &mut [Floats]) {
    // Two taps at a time, so that a bilinear filter takes a single pass over the row.
    for (pair, weights) in weights.chunks(2).enumerate() {
        let last = weights.len() - 1;
        let rows = [row(2 * pair), row(2 * pair + last)];
        let (a, b) = (F32x4::splat(weights[0]), F32x4::splat(weights[last]));
        match (pair, last) {
            (0, 0) => accumulate(into, rows, |_, x, _| x * a),
            (0, _) => accumulate(into, rows, |_, x, y| x * a + y * b),
            (_, 0) => accumulate(into, rows, |sum, x, _| sum + x * a),
            _ => accumulate(into, rows, |sum, x, y| sum + x * a + y * b),
        }
    }
}

/// [`vertical`] for several output rows that interpolate between the same two input rows, as in upsampling. Each input
/// block is loaded once for all of them. `into` holds the output rows contiguously.
pub fn vertical_shared_rows(weights: &[[f32; 2]], [upper, lower]: [&[Floats]; 2], into: &mut [Floats]) {
    for (block, (&above, &below)) in upper.iter().zip(lower).enumerate() {
        let [above, below]: [[F32x4; 4]; 2] = [cast(above), cast(below)];
        for (row, &[a, b]) in weights.iter().enumerate() {
            let (a, b, into) = (F32x4::splat(a), F32x4::splat(b), into[row * upper.len() + block].as_chunks_mut().0);
            for i in 0..4 {
                into[i] = (above[i] * a + below[i] * b).lanes();
            }
        }
    }
}

/// For each position, the index of the first maximum among the `planes`. NaN counts as infinity, since torch picks it
/// too.
pub fn argmax(row: &[Floats], planes: usize, labels: &mut [[u16; BLOCK]]) {
    for (blocks, labels) in row.chunks_exact(planes).zip(labels) {
        // Labels are biased by -32,768, so that all 65,536 of them survive the signed saturating pack below.
        let mut label = I32x4::splat(i16::MIN.into());
        let (mut largest, mut found) = ([F32x4::splat(f32::NEG_INFINITY); 4], [label; 4]);
        for &block in blocks {
            let values: [F32x4; 4] = cast(block);
            for i in 0..4 {
                let value = F32x4::splat(f32::INFINITY).min(values[i]);
                found[i] = value.if_above(largest[i], label, found[i]);
                largest[i] = largest[i].max(value);
            }
            label = label + I32x4::splat(1);
        }
        let narrow = |low, high| I16x8::narrow([low, high]) - I16x8::splat(i16::MIN);
        *labels = cast([narrow(found[0], found[1]), narrow(found[2], found[3])]);
    }
}

/// 1 where a value is above `threshold`, and else 0.
pub fn threshold(row: &[Floats], threshold: f32, mask: &mut [[u8; BLOCK]]) {
    let flag = |value: F32x4| value.if_above(F32x4::splat(threshold), I32x4::splat(1), I32x4::zeroed());
    for (&block, mask) in row.iter().zip(mask) {
        let [a, b, c, d]: [F32x4; 4] = cast(block);
        *mask = U8x16::narrow_i32([flag(a), flag(b), flag(c), flag(d)]).lanes();
    }
}

/// Copies the elements at `indices`, which have `size` bytes each.
pub fn gather(size: usize, from: &[u8], indices: &[i32], into: &mut [u8]) {
    fn each<T: Pod>(from: &[u8], indices: &[i32], into: &mut [u8]) {
        let from: &[T] = cast_slice(from);
        for (slot, &index) in cast_slice_mut(into).iter_mut().zip(indices) {
            *slot = from[index as usize];
        }
    }
    match size {
        1 => each::<u8>(from, indices, into),
        2 => each::<u16>(from, indices, into),
        4 => each::<u32>(from, indices, into),
        _ => each::<u64>(from, indices, into),
    }
}

/// Replaces each sum by `f(sum, upper, lower)`.
#[inline(always)]
fn accumulate(sums: &mut [Floats], [upper, lower]: [&[Floats]; 2], f: impl Fn(F32x4, F32x4, F32x4) -> F32x4) {
    for ((sums, upper), lower) in sums.iter_mut().zip(upper).zip(lower) {
        let (sums, upper, lower) = (sums.as_chunks_mut().0, upper.as_chunks().0, lower.as_chunks().0);
        for i in 0..4 {
            sums[i] = f(F32x4::new(sums[i]), F32x4::new(upper[i]), F32x4::new(lower[i])).lanes();
        }
    }
}

/// A 4x4 transpose.
#[inline(always)]
fn transposed(square: [F32x4; 4]) -> [F32x4; 4] {
    cast(perfect_shuffle::<I32x4, 4, 2>(cast(square)))
}
