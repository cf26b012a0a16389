//! The sketch of a handful of values. Sorting them would do, but counting them into bins is several times as fast.

use bytemuck::{Pod, Zeroable, cast};

use super::bins::Bins;
use super::sketch::{EXACT_MARKS, Mark, interleave, widest_gap};
use crate::error::Result;
use crate::kernel::sort::sort_numbers;
use crate::memory::{reserve, zeroed};
use crate::simd::F64x2;

/// How many values the loops take in one step.
pub const STEP: usize = 8;
/// Bins are used only for this many values or more. With fewer, clearing and reading the bins would take longer.
const LEAST_FOR_BINS: usize = EXACT_MARKS / 8;
/// A float of this magnitude has no fraction bits, so adding it rounds, and leaves the whole number in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Sketches `values` and may overwrite them. They are whole [`STEP`]s, and a NaN is skipped. `seen` came before them.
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

#[inline(always)]
fn steps_of(values: &[f64]) -> impl Iterator<Item = [F64x2; STEP / 2]> {
    values.as_chunks::<STEP>().0.iter().map(|&step| cast(step))
}

struct Survey {
    least: f64,
    greatest: f64,
    is_whole: bool,
}

impl Survey {
    fn of(values: &[f64]) -> Self {
        let [mut least, mut greatest, mut off] = [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(F64x2::splat);
        for step in steps_of(values) {
            for x in step {
                let rounded = x + F64x2::splat(ROUNDER) - F64x2::splat(ROUNDER);
                least = least.min(x);
                greatest = greatest.max(x);
                off = off.max((x - rounded).max(rounded - x));
            }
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
    for step in steps_of(values) {
        for x in step {
            let position = F64x2::splat(len as f64).min(x - F64x2::splat(least));
            let [first, _, second, _]: [u32; 4] = cast(position + F64x2::splat(ROUNDER));
            counts[first as usize] += 1;
            counts[second as usize] += 1;
        }
    }
    reserve(&mut marks, len)?;
    for (bin, &count) in counts[..len].iter().enumerate().filter(|(_, count)| **count > 0) {
        marks.push(Mark::exact(least + bin as f64, count.into()));
    }
    Ok(marks)
}

/// What has fallen into a bin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    /// The least value and the greatest. That is negated, so that one minimum finds both.
    ends: [f64; 2],
    count: u64,
}

/// Each bin gives a mark for its greatest value. If too many others lie before that, its values are sorted instead.
fn count_in_bins(values: &mut [f64], bins: &Bins) -> Result<Vec<Mark>> {
    let mut tallies = zeroed::<Tally>(bins.len())?;
    tallies.iter_mut().for_each(|tally| tally.ends = [f64::INFINITY; 2]);
    for &four in values.as_chunks().0 {
        let indices = bins.indices_of(four);
        for lane in 0..4 {
            let (Tally { ends, count }, value) = (&mut tallies[indices[lane]], four[lane]);
            *count += u64::from(!value.is_nan());
            *ends = F64x2::new(*ends).min(F64x2::splat(value) * F64x2::new([1.0, -1.0])).lanes();
        }
    }
    // Most of what is allowed, which leaves room to drop marks later.
    let widest = 0.75 * widest_gap(tallies.iter().map(|tally| tally.count).sum::<u64>() as f64);
    let (mut marks, mut has_crowded) = (Vec::new(), false);
    reserve(&mut marks, bins.len() + 1)?;
    for tally in tallies.iter_mut().filter(|tally| tally.count > 0) {
        let ([least, negated], mut count) = (tally.ends, tally.count as f64);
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
        tally.count = 0;
    }
    if !has_crowded {
        return Ok(marks);
    }
    // Only the crowded bins still have a count.
    for four in values.as_chunks_mut().0 {
        for (index, value) in bins.indices_of(*four).into_iter().zip(four) {
            if tallies[index].count == 0 {
                *value = f64::NAN;
            }
        }
    }
    interleave(&marks, &count_sorted(values)?)
}

fn count_sorted(values: &mut [f64]) -> Result<Vec<Mark>> {
    let (mut len, mut marks) = (0, Vec::new());
    for index in 0..values.len() {
        values[len] = values[index];
        len += usize::from(!values[index].is_nan());
    }
    let values = &mut values[..len];
    sort_numbers(values);
    for equal in values.chunk_by(|a, b| a == b) {
        reserve(&mut marks, 1)?;
        marks.push(Mark::exact(equal[0], equal.len() as f64));
    }
    Ok(marks)
}
