//! Sketching one buffer of values. Sorting would do, but a histogram is several times as fast.

use bytemuck::{Pod, Zeroable, cast};

use super::bins::Bins;
use super::sketch::{MAX_EXACT_ENTRIES, SketchEntry, max_gap, merge_sorted};
use crate::base::error::Result;
use crate::base::memory::{reserve, zeroed};
use crate::kernel::sort::sort_numbers;
use crate::simd::F64x2;

/// The unroll factor of the loops.
pub const UNROLL: usize = 8;
/// Bins are used only for this many values or more. With fewer, clearing and reading the bins would take longer.
const MIN_FOR_BINS: usize = MAX_EXACT_ENTRIES / 8;
/// 1.5 × 2^52 has an ulp of 1, so adding it rounds to an integer, which is left in the low mantissa bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Sketches `values`, skipping NaNs, and may overwrite them. Their length is a multiple of [`UNROLL`]. `seen` counts
/// the values that are already in the sketch that this one will be merged with.
///
/// If one is infinite, the sketch ends in infinity.
pub fn sketch_of(values: &mut [f64], seen: f64) -> Result<Vec<SketchEntry>> {
    let ValueRange { min, max, all_integers } = ValueRange::of(values);
    let span = max - min;
    if min > max {
        Ok(Vec::new())
    } else if min.is_infinite() || max.is_infinite() {
        Ok(vec![SketchEntry::exact(f64::INFINITY, 1.0)])
    } else if all_integers && span < MAX_EXACT_ENTRIES.min(8 * values.len()) as f64 {
        count_integers(values, min, span as usize + 1)
    } else if values.len() >= MIN_FOR_BINS && seen + values.len() as f64 > MAX_EXACT_ENTRIES as f64 {
        let bins = Bins::new(values, min, max)?;
        count_in_bins(values, &bins)
    } else {
        count_sorted(values)
    }
}

#[inline(always)]
fn unrolled(values: &[f64]) -> impl Iterator<Item = [F64x2; UNROLL / 2]> {
    values.as_chunks::<UNROLL>().0.iter().map(|&step| cast(step))
}

struct ValueRange {
    min: f64,
    max: f64,
    all_integers: bool,
}

impl ValueRange {
    fn of(values: &[f64]) -> Self {
        let [mut min, mut max, mut max_fraction] = [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(F64x2::splat);
        for step in unrolled(values) {
            for x in step {
                let rounded = x + F64x2::splat(ROUNDER) - F64x2::splat(ROUNDER);
                min = min.min(x);
                max = max.max(x);
                max_fraction = max_fraction.max((x - rounded).max(rounded - x));
            }
        }
        let [min, max] = [min.lanes(), max.lanes()];
        Self { min: min[0].min(min[1]), max: max[0].max(max[1]), all_integers: max_fraction.lanes() == [0.0; 2] }
    }
}

/// A counting sort, for integers from `min` to `min + len - 1`.
fn count_integers(values: &[f64], min: f64, len: usize) -> Result<Vec<SketchEntry>> {
    // A NaN goes to one more bin, after the last.
    let (mut counts, mut entries) = (zeroed::<u32>(len + 1)?, Vec::new());
    for step in unrolled(values) {
        for x in step {
            let position = F64x2::splat(len as f64).min(x - F64x2::splat(min));
            let [first, _, second, _]: [u32; 4] = cast(position + F64x2::splat(ROUNDER));
            counts[first as usize] += 1;
            counts[second as usize] += 1;
        }
    }
    reserve(&mut entries, len)?;
    for (bin, &count) in counts[..len].iter().enumerate().filter(|(_, count)| **count > 0) {
        entries.push(SketchEntry::exact(min + bin as f64, count.into()));
    }
    Ok(entries)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bin {
    /// `[min, -max]`, so that one SIMD minimum updates both.
    extremes: [f64; 2],
    count: u64,
}

/// Each bin gives an entry for its maximum. The values of a bin that would exceed the error bound are sorted instead.
fn count_in_bins(values: &mut [f64], bins: &Bins) -> Result<Vec<SketchEntry>> {
    let mut histogram = zeroed::<Bin>(bins.len())?;
    histogram.iter_mut().for_each(|bin| bin.extremes = [f64::INFINITY; 2]);
    for &four in values.as_chunks().0 {
        let indices = bins.indices_of(four);
        for lane in 0..4 {
            let (Bin { extremes, count }, value) = (&mut histogram[indices[lane]], four[lane]);
            *count += u64::from(!value.is_nan());
            *extremes = F64x2::new(*extremes).min(F64x2::splat(value) * F64x2::new([1.0, -1.0])).lanes();
        }
    }
    // Only part of the error bound, which leaves room to compress later.
    let allowed_gap = 0.75 * max_gap(histogram.iter().map(|bin| bin.count).sum::<u64>() as f64);
    let (mut entries, mut has_overfull) = (Vec::new(), false);
    reserve(&mut entries, bins.len() + 1)?;
    for bin in histogram.iter_mut().filter(|bin| bin.count > 0) {
        let ([min, negated], mut count) = (bin.extremes, bin.count as f64);
        if min == -negated {
            entries.push(SketchEntry::exact(min, count));
        } else if count - 1.0 <= allowed_gap {
            // The overall minimum is the 0th percentile, so it needs its own entry.
            if entries.is_empty() {
                entries.push(SketchEntry::exact(min, 1.0));
                count -= 1.0;
            }
            entries.push(SketchEntry { value: -negated, count, gap: count - 1.0 });
        } else {
            has_overfull = true;
            continue;
        }
        bin.count = 0;
    }
    if !has_overfull {
        return Ok(entries);
    }
    // Only the overfull bins still have a count.
    for four in values.as_chunks_mut().0 {
        for (index, value) in bins.indices_of(*four).into_iter().zip(four) {
            if histogram[index].count == 0 {
                *value = f64::NAN;
            }
        }
    }
    merge_sorted(&entries, &count_sorted(values)?)
}

fn count_sorted(values: &mut [f64]) -> Result<Vec<SketchEntry>> {
    let (mut len, mut entries) = (0, Vec::new());
    for index in 0..values.len() {
        values[len] = values[index];
        len += usize::from(!values[index].is_nan());
    }
    let values = &mut values[..len];
    sort_numbers(values);
    for equal in values.chunk_by(|a, b| a == b) {
        reserve(&mut entries, 1)?;
        entries.push(SketchEntry::exact(equal[0], equal.len() as f64));
    }
    Ok(entries)
}
