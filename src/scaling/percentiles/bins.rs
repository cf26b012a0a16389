//! Bins that each take about as many of some values, however those are spread.
//!
//! The values' range is cut into coarse parts by their bits, which is even within a power of two and logarithmic across
//! them. A sample then says how many bins each part needs.

use crate::error::Result;
use crate::memory::zeroed;

/// The bits of a position that say which part it is in, and the bits after them that say where.
const PART_BITS: u32 = 11;
const PLACE_BITS: u32 = 16;
/// The bins that are shared out among the parts, beyond one for each.
const SHARED_BINS: usize = 8192;
/// About how many values are sampled.
const SAMPLE: usize = 32_768;

/// Rising values fall into rising bins, and equal ones into the same.
pub struct Bins {
    /// The key of the least value.
    origin: i32,
    /// How far a key's distance from that is shifted, to fill 32 bits.
    shift: u32,
    /// The first bin of each part, and how many it has.
    parts: Vec<[u32; 2]>,
}

impl Bins {
    /// For `values` that are NaN, or from `least` to `greatest`.
    pub fn new(values: &[f64], least: f64, greatest: f64) -> Result<Self> {
        let shift = (key(greatest).abs_diff(key(least)) | 1).leading_zeros();
        let mut bins = Self { origin: key(least), shift, parts: zeroed(1 << PART_BITS)? };
        let mut sampled = 1;
        // An odd step does not keep to a few columns of a tile.
        for &value in values.iter().step_by((values.len() / SAMPLE) | 1).filter(|value| !value.is_nan()) {
            let (part, _) = bins.position(value);
            bins.parts[part][1] += 1;
            sampled += 1;
        }
        let mut next = 0;
        for [first, count] in &mut bins.parts {
            *first = next;
            *count = 1 + *count * SHARED_BINS as u32 / sampled;
            next += *count;
        }
        Ok(bins)
    }

    /// A bound on the indices.
    pub fn len(&self) -> usize {
        SHARED_BINS + self.parts.len()
    }

    /// The bin of one of the values that is not NaN.
    #[inline(always)]
    pub fn index_of(&self, value: f64) -> usize {
        let (part, place) = self.position(value);
        let [first, count] = self.parts[part];
        (first + ((place * count) >> PLACE_BITS)) as usize
    }

    /// A value's part, and its place in that.
    #[inline(always)]
    fn position(&self, value: f64) -> (usize, u32) {
        let bits = (key(value).wrapping_sub(self.origin) as u32) << self.shift;
        ((bits >> (u32::BITS - PART_BITS)) as usize, (bits << PART_BITS) >> (u32::BITS - PLACE_BITS))
    }
}

/// A whole number that never falls as `value` rises. Both zeros give 0.
#[inline(always)]
fn key(value: f64) -> i32 {
    let bits = (value as f32).to_bits() as i32;
    let sign = bits >> 31;
    ((bits & i32::MAX) ^ sign) - sign
}
