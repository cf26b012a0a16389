//! The sketch of a handful of values. Sorting them would do, but counting them into bins is several times as fast.

use super::sketch::{EXACT_MARKS, Mark, interleave, widest_gap};
use crate::error::Result;
use crate::kernel::sort::sort_numbers;
use crate::memory::{reserve, zeroed};
use crate::simd::F64x2;

const BINS: usize = EXACT_MARKS;
/// Bins are used only if there are no more than this many for each value.
const BINS_PER_VALUE: usize = 8;
/// A float of this magnitude has no fraction bits, so adding it rounds, and leaves the whole number in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Sketches `values` and may overwrite them. Their length is even, and a NaN is skipped. `seen` values came before them.
///
/// If one is infinite, the sketch ends in infinity.
pub fn sketch_of(values: &mut [f64], seen: f64) -> Result<Vec<Mark>> {
    let Survey { least, greatest, is_whole } = Survey::of(values);
    let (width, affordable) = (greatest - least, BINS_PER_VALUE * values.len());
    if least > greatest {
        Ok(Vec::new())
    } else if least.is_infinite() || greatest.is_infinite() {
        Ok(vec![Mark::exact(f64::INFINITY, 1.0)])
    } else if is_whole && width < BINS.min(affordable) as f64 {
        count_whole(values, Ruler { least, scale: 1.0, bins: width as usize + 1 })
    } else if let scale = (BINS - 1) as f64 / width
        && scale.is_normal()
        && BINS <= affordable
    {
        let is_small = seen + values.len() as f64 <= EXACT_MARKS as f64;
        count_in_bins(values, Ruler { least, scale, bins: BINS }, is_small)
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

/// Bins of equal width, of which the first is centred on the least value.
#[derive(Clone, Copy)]
struct Ruler {
    least: f64,
    scale: f64,
    bins: usize,
}

impl Ruler {
    /// The bin of each value. A NaN goes to one more, after the last.
    #[inline(always)]
    fn bins_of(self, pair: [f64; 2]) -> [usize; 2] {
        let position = (F64x2::new(pair) - F64x2::splat(self.least)) * F64x2::splat(self.scale);
        let rounded = F64x2::splat(self.bins as f64).min(position) + F64x2::splat(ROUNDER);
        let [first, second]: [u64; 2] = bytemuck::cast(rounded);
        [first as u32 as usize, second as u32 as usize]
    }
}

/// For a ruler with a bin for each whole number.
fn count_whole(values: &[f64], ruler: Ruler) -> Result<Vec<Mark>> {
    let (mut counts, mut marks) = (zeroed::<u32>(ruler.bins + 1)?, Vec::new());
    for &pair in values.as_chunks().0 {
        let [first, second] = ruler.bins_of(pair);
        counts[first] += 1;
        counts[second] += 1;
    }
    reserve(&mut marks, ruler.bins)?;
    for (bin, &count) in counts[..ruler.bins].iter().enumerate().filter(|(_, count)| **count > 0) {
        marks.push(Mark::exact(ruler.least + bin as f64, count.into()));
    }
    Ok(marks)
}

/// Each bin gives a mark for its least value and one for its greatest. If too many others lie between the two, or any
/// where the sketch `must_be_exact`, the bin's values are sorted instead.
fn count_in_bins(values: &mut [f64], ruler: Ruler, must_be_exact: bool) -> Result<Vec<Mark>> {
    // The greatest value is held negated, so that one minimum finds both ends.
    let (mut counts, mut ends) = (zeroed::<u32>(BINS + 1)?, zeroed::<[f64; 2]>(BINS + 1)?);
    ends.fill([f64::INFINITY; 2]);
    for &pair in values.as_chunks().0 {
        let mut add = |bin: usize, value: f64| {
            counts[bin] += 1;
            ends[bin] = F64x2::new(ends[bin]).min(F64x2::splat(value) * F64x2::new([1.0, -1.0])).lanes();
        };
        let [first, second] = ruler.bins_of(pair);
        add(first, pair[0]);
        add(second, pair[1]);
    }
    let present = (values.len() - std::mem::take(&mut counts[BINS]) as usize) as f64;
    // Half of what is allowed, which leaves room to drop marks later.
    let widest = if must_be_exact { 0.0 } else { widest_gap(present) / 2.0 };
    let (mut marks, mut has_crowded) = (Vec::new(), false);
    reserve(&mut marks, 2 * BINS)?;
    for (slot, &[least, negated]) in counts.iter_mut().zip(&ends).filter(|(count, _)| **count > 0) {
        let count = f64::from(*slot);
        if least == -negated {
            marks.push(Mark::exact(least, count));
        } else if count - 2.0 <= widest {
            marks.extend([Mark::exact(least, 1.0), Mark { value: -negated, count: count - 1.0, gap: count - 2.0 }]);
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
    values.iter_mut().filter(|value| counts[ruler.bins_of([**value; 2])[0]] == 0).for_each(|value| *value = f64::NAN);
    interleave(&marks, &count_sorted(values)?)
}

fn count_sorted(values: &mut [f64]) -> Result<Vec<Mark>> {
    let (mut len, mut marks) = (0, Vec::new());
    for index in 0..values.len() {
        values[len] = values[index];
        len += usize::from(!values[index].is_nan());
    }
    sort_numbers(&mut values[..len]);
    for equal in values[..len].chunk_by(|a, b| a == b) {
        reserve(&mut marks, 1)?;
        marks.push(Mark::exact(equal[0], equal.len() as f64));
    }
    Ok(marks)
}
