//! Resizing planes of floats, and making labels of them.
//!
//! Where several planes are resized together, their blocks alternate in a row: the first block of each plane, then the
//! second block of each, and so on. An argmax then reads straight through memory.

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

/// The horizontal pass of some `windows` of a table, over `columns` that start at the input `first`. It writes every
/// `step`th block of each of the `rows`.
pub fn filter_columns(
    table: &Table,
    windows: &[Window],
    (columns, first): (&[F32x4], i32),
    rows: [&mut [Floats]; BAND],
    step: usize,
) {
    let weights: &[f32] = cast_slice(&table.weights);
    let filter = |window: &Window| {
        let weights = &weights[window.weights.clone()];
        match (weights, &columns[(window.start - first) as usize..]) {
            (&[a, b], &[left, right, ..]) => left * F32x4::splat(a) + right * F32x4::splat(b),
            (_, columns) => {
                weights.iter().zip(columns).fold(F32x4::zeroed(), |sum, (&w, &v)| sum + v * F32x4::splat(w))
            }
        }
    };
    let [a, b, c, d] = rows;
    let mut sums = [F32x4::zeroed(); BLOCK];
    for (block, windows) in windows.chunks(BLOCK).enumerate() {
        for (sum, window) in sums.iter_mut().zip(windows) {
            *sum = filter(window);
        }
        let quarter = |index: usize| transposed(sums.as_chunks().0[index]);
        let quarters = [quarter(0), quarter(1), quarter(2), quarter(3)];
        let row = |lane: usize| cast([quarters[0][lane], quarters[1][lane], quarters[2][lane], quarters[3][lane]]);
        let at = block * step;
        (a[at], b[at], c[at], d[at]) = (row(0), row(1), row(2), row(3));
    }
}

/// The vertical pass: the sum of the rows that `row` gives for each tap, times their `weights`.
pub fn blend_rows<'a>(weights: &[f32], row: &dyn Fn(usize) -> &'a [Floats], into: &mut [Floats]) {
    // Two taps at a time, so that a bilinear filter is a single sweep.
    for (pair, weights) in weights.chunks(2).enumerate() {
        let last = weights.len() - 1;
        let blocks = into.iter_mut().zip(row(2 * pair)).zip(row(2 * pair + last));
        let (a, b) = (F32x4::splat(weights[0]), F32x4::splat(weights[last]));
        match (pair, last) {
            (0, 0) => blocks.for_each(|((sum, x), _)| combine(sum, x, x, |_, x, _| x * a)),
            (0, _) => blocks.for_each(|((sum, x), y)| combine(sum, x, y, |_, x, y| x * a + y * b)),
            (_, 0) => blocks.for_each(|((sum, x), _)| combine(sum, x, x, |sum, x, _| sum + x * a)),
            _ => blocks.for_each(|((sum, x), y)| combine(sum, x, y, |sum, x, y| sum + x * a + y * b)),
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
fn combine(sum: &mut Floats, x: &Floats, y: &Floats, f: impl Fn(F32x4, F32x4, F32x4) -> F32x4) {
    let [s, x, y]: [[F32x4; 4]; 3] = [cast(*sum), cast(*x), cast(*y)];
    *sum = cast([f(s[0], x[0], y[0]), f(s[1], x[1], y[1]), f(s[2], x[2], y[2]), f(s[3], x[3], y[3])]);
}

#[inline(always)]
fn transposed(square: [F32x4; 4]) -> [F32x4; 4] {
    cast(riffle::<I32x4, 4, 2>(cast(square)))
}
