//! The sketch of a handful of values. Sorting them would do, but counting them into bins is several times as fast.

use super::bins::Bins;
use super::sketch::{EXACT_MARKS, Mark, interleave, widest_gap};
use crate::error::Result;
use crate::kernel::sort::sort_numbers;
use crate::memory::{reserve, zeroed};
use crate::simd::F64x2;

/// Bins are used only for this many values or more. With fewer, clearing and reading the bins would take longer.
const LEAST_FOR_BINS: usize = EXACT_MARKS / 8;
/// A float of this magnitude has no fraction bits, so adding it rounds, and leaves the whole number in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Sketches `values` and may overwrite them. Their length is even, and a NaN is skipped. `seen` values came before them.
///
/// If one is infinite, the sketch ends in infinity.
pub fn sketch_of(values: &mut [f64], seen: f64) -> Result<Vec<Mark>> {
    let Survey { least, greatest, is_whole } = Survey::of(values);
    let span = greatest - least;
    if least > greatest {
        Ok(Vec::new())
    } else if least.is_infinite() || greatest.is_infinite() {
        Ok(vec![Mark::exact(f64::INFINITY, 1.0)])
    } else if is_whole && span < EXACT_MARKS.min(8 * values.len()) as f64 {
        count_whole(values, least, span as usize + 1)
    } else if values.len() >= LEAST_FOR_BINS && seen + values.len() as f64 > EXACT_MARKS as f64 {
        let bins = Bins::new(values, least, greatest)?;
        count_in_bins(values, &bins)
    } else {
        count_sorted(values)
    }
}

struct Survey {
    least: f64,
    greatest: f64,
    is_whole: bool,
}

impl Survey {
    fn of(values: &[f64]) -> Self {
        let [mut least, mut greatest, mut off] = [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(F64x2::splat);
        for &pair in values.as_chunks().0 {
            let x = F64x2::new(pair);
            let rounded = x + F64x2::splat(ROUNDER) - F64x2::splat(ROUNDER);
            least = least.min(x);
            greatest = greatest.max(x);
            off = off.max((x - rounded).max(rounded - x));
        }
        let [least, greatest] = [least.lanes(), greatest.lanes()];
        Self {
            least: least[0].min(least[1]),
            greatest: greatest[0].max(greatest[1]),
            is_whole: off.lanes() == [0.0; 2],
        }
    }
}

/// For values that are among `len` whole numbers from `least`.
fn count_whole(values: &[f64], least: f64, len: usize) -> Result<Vec<Mark>> {
    // A NaN goes to one more bin, after the last.
    let (mut counts, mut marks) = (zeroed::<u32>(len + 1)?, Vec::new());
    for &pair in values.as_chunks().0 {
        let position = F64x2::splat(len as f64).min(F64x2::new(pair) - F64x2::splat(least));
        let [first, second]: [u64; 2] = bytemuck::cast(position + F64x2::splat(ROUNDER));
        counts[first as u32 as usize] += 1;
        counts[second as u32 as usize] += 1;
    }
    reserve(&mut marks, len)?;
    for (bin, &count) in counts[..len].iter().enumerate().filter(|(_, count)| **count > 0) {
        marks.push(Mark::exact(least + bin as f64, count.into()));
    }
    Ok(marks)
}

/// Each bin gives a mark for its greatest value. If too many others lie before that, its values are sorted instead.
fn count_in_bins(values: &mut [f64], bins: &Bins) -> Result<Vec<Mark>> {
    // The greatest value is held negated, so that one minimum finds both ends.
    let (mut counts, mut ends) = (zeroed::<u32>(bins.len())?, zeroed::<[f64; 2]>(bins.len())?);
    ends.fill([f64::INFINITY; 2]);
    for &value in values.iter().filter(|value| !value.is_nan()) {
        let bin = bins.index_of(value);
        counts[bin] += 1;
        ends[bin] = F64x2::new(ends[bin]).min(F64x2::splat(value) * F64x2::new([1.0, -1.0])).lanes();
    }
    // Most of what is allowed, which leaves room to drop marks later.
    let widest = 0.75 * widest_gap(counts.iter().sum::<u32>().into());
    let (mut marks, mut has_crowded) = (Vec::new(), false);
    reserve(&mut marks, bins.len() + 1)?;
    for (slot, &[least, negated]) in counts.iter_mut().zip(&ends).filter(|(count, _)| **count > 0) {
        let mut count = f64::from(*slot);
        if least == -negated {
            marks.push(Mark::exact(least, count));
        } else if count - 1.0 <= widest {
            // The least value of all is the 0th percentile, so it needs a mark of its own.
            if marks.is_empty() {
                marks.push(Mark::exact(least, 1.0));
                count -= 1.0;
            }
            marks.push(Mark { value: -negated, count, gap: count - 1.0 });
        } else {
            has_crowded = true;
            continue;
        }
        *slot = 0;
    }
    if !has_crowded {
        return Ok(marks);
    }
    // Only the crowded bins still have a count.
    let crowded = keep(values, |value| counts[bins.index_of(value)] > 0);
    interleave(&marks, &count_sorted(crowded)?)
}

/// Moves to the front the values that are not NaN and that are `wanted`, and gives them.
#[inline(always)]
fn keep(values: &mut [f64], wanted: impl Fn(f64) -> bool) -> &mut [f64] {
    let mut len = 0;
    for index in 0..values.len() {
        let value = values[index];
        if !value.is_nan() && wanted(value) {
            values[len] = value;
            len += 1;
        }
    }
    &mut values[..len]
}

fn count_sorted(values: &mut [f64]) -> Result<Vec<Mark>> {
    let (values, mut marks) = (keep(values, |_| true), Vec::new());
    sort_numbers(values);
    for equal in values.chunk_by(|a, b| a == b) {
        reserve(&mut marks, 1)?;
        marks.push(Mark::exact(equal[0], equal.len() as f64));
    }
    Ok(marks)
}
