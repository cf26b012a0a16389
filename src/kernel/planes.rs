//! Resizing planes of floats, and making labels of them.
//!
//! Where several planes are resized together, their blocks alternate in a row: the first block of each plane, then the
//! second block of each, and so on. An argmax then reads straight through memory.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};

use super::BLOCK;
use super::weights::{Table, Window};
use crate::simd::{F32x4, I16x8, I32x4, U8x16, riffle};

/// A block of floats, which may lie at any float's address.
pub type Floats = [f32; BLOCK];

/// The rows that the horizontal pass takes at once, one in each lane.
pub const BAND: usize = 4;

/// Turns [`BAND`] rows of equal length into a vector for each column.
pub fn to_columns(rows: &[F32x4], columns: &mut [F32x4]) {
    let stride = rows.len() / BAND;
    for (index, columns) in columns.as_chunks_mut().0.iter_mut().enumerate().take(stride) {
        *columns = transposed([rows[index], rows[stride + index], rows[2 * stride + index], rows[3 * stride + index]]);
    }
}

/// The horizontal weights of some columns of the output.
pub struct ColumnFilter<'a> {
    table: &'a Table,
    windows: &'a [Window],
    /// The inputs that they read.
    pub reach: Range<i32>,
    /// The same in a faster form and in whole blocks, if no window has more than two taps.
    pairs: Vec<[TwoTaps; BLOCK]>,
}

#[derive(Clone, Copy, Zeroable)]
struct TwoTaps {
    inputs: [usize; 2],
    weights: [f32; 2],
}

impl<'a> ColumnFilter<'a> {
    /// For some `outputs` of a table whose weights are the bits of floats.
    pub fn new(table: &'a Table, outputs: Range<usize>) -> Self {
        let (windows, mut pairs) = (&table.windows[outputs], Vec::new());
        let reach = Table::reach_of(windows);
        if windows.iter().all(|window| window.weights.len() <= 2) {
            pairs = bytemuck::zeroed_vec::<[TwoTaps; BLOCK]>(windows.len().div_ceil(BLOCK));
            for (pair, window) in pairs.as_flattened_mut().iter_mut().zip(windows) {
                let (weights, first) = (cast_slice(table.taps(window)), (window.start - reach.start) as usize);
                *pair = match *weights {
                    [a, b] => TwoTaps { inputs: [first, first + 1], weights: [a, b] },
                    // Halves are exact, where a weight of 0 would turn an infinity into NaN.
                    _ => TwoTaps { inputs: [first; 2], weights: [weights[0] / 2.0; 2] },
                };
            }
        }
        Self { table, windows, reach, pairs }
    }

    /// The horizontal pass over the `columns` of its reach. It writes every `step`th block of each of the `rows`.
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
                let columns = &columns[(window.start - self.reach.start) as usize..];
                *sum = F32x4::zeroed();
                for (&weight, &column) in cast_slice(self.table.taps(window)).iter().zip(columns) {
                    *sum = *sum + column * F32x4::splat(weight);
                }
            }
            store_block(&mut rows, block * step, |index| sums[index]);
        }
    }
}

/// Turns 16 columns upright again, as block `at` of each row.
#[inline(always)]
fn store_block(rows: &mut [&mut [Floats]; BAND], at: usize, column: impl Fn(usize) -> F32x4) {
    let [a, b, c, d] = rows.each_mut().map(|row| row[at].as_chunks_mut::<4>().0);
    for quarter in 0..4 {
        let first = 4 * quarter;
        let columns = [column(first), column(first + 1), column(first + 2), column(first + 3)];
        [a[quarter], b[quarter], c[quarter], d[quarter]] = cast(transposed(columns));
    }
}

/// The vertical pass: the sum of the rows that `row` gives for each tap, times their `weights`.
pub fn blend_rows<'a>(weights: &[f32], row: &dyn Fn(usize) -> &'a [Floats], into: &mut [Floats]) {
    // Two taps at a time, so that a bilinear filter is a single sweep.
    for (pair, weights) in weights.chunks(2).enumerate() {
        let last = weights.len() - 1;
        let rows = [row(2 * pair), row(2 * pair + last)];
        let (a, b) = (F32x4::splat(weights[0]), F32x4::splat(weights[last]));
        match (pair, last) {
            (0, 0) => sweep(into, rows, |_, x, _| x * a),
            (0, _) => sweep(into, rows, |_, x, y| x * a + y * b),
            (_, 0) => sweep(into, rows, |sum, x, _| sum + x * a),
            _ => sweep(into, rows, |sum, x, y| sum + x * a + y * b),
        }
    }
}

/// [`blend_rows`] for the rows of the output that lie between the same two of the input, as they do where a map grows.
/// Each block is loaded once for all of them. `into` holds them one after another.
pub fn blend_between(weights: &[[f32; 2]], [upper, lower]: [&[Floats]; 2], into: &mut [Floats]) {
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

/// For each position, the first of the `planes` that is largest there. NaN counts as infinity, since torch picks it too.
pub fn argmax(row: &[Floats], planes: usize, labels: &mut [[u16; BLOCK]]) {
    for (blocks, labels) in row.chunks_exact(planes).zip(labels) {
        // Labels are counted from -32,768, so that all 65,536 of them pass the signed narrowing below.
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
pub fn above(row: &[Floats], threshold: f32, mask: &mut [[u8; BLOCK]]) {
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

#[inline(always)]
fn sweep(sums: &mut [Floats], [upper, lower]: [&[Floats]; 2], f: impl Fn(F32x4, F32x4, F32x4) -> F32x4) {
    for ((sums, upper), lower) in sums.iter_mut().zip(upper).zip(lower) {
        let (sums, upper, lower) = (sums.as_chunks_mut().0, upper.as_chunks().0, lower.as_chunks().0);
        for i in 0..4 {
            sums[i] = f(F32x4::new(sums[i]), F32x4::new(upper[i]), F32x4::new(lower[i])).lanes();
        }
    }
}

#[inline(always)]
fn transposed(square: [F32x4; 4]) -> [F32x4; 4] {
    cast(riffle::<I32x4, 4, 2>(cast(square)))
}
