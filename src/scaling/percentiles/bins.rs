//! Bins that each take about as many of some values, however those are spread.
//!
//! The values' range is cut into coarse parts by their bits, which is even within a power of two and logarithmic across
//! them. A sample then says how many bins each part needs.

use bytemuck::cast;

use crate::error::Result;
use crate::memory::zeroed;
use crate::simd::{F64x2, I32x4};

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
        let [origin, end, ..] = keys([least, greatest, 0.0, 0.0]).lanes();
        let shift = (end.abs_diff(origin) | 1).leading_zeros();
        let mut bins = Self { origin, shift, parts: zeroed(1 << PART_BITS)? };
        let mut sampled = 1;
        // An odd step does not keep to a few columns of a tile.
        for &four in values.as_chunks().0.iter().step_by((values.len() / SAMPLE) | 1) {
            let [parts, _] = bins.positions(four);
            for (part, _) in parts.into_iter().zip(four).filter(|(_, value)| !value.is_nan()) {
                bins.parts[part as usize][1] += 1;
                sampled += 1;
            }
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

    /// The bins of four of the values. That of a NaN is any.
    #[inline(always)]
    pub fn indices_of(&self, values: [f64; 4]) -> [usize; 4] {
        let [parts, places] = self.positions(values);
        let index = |lane: usize| {
            let [first, count] = self.parts[parts[lane] as usize];
            (first + ((places[lane] * count) >> PLACE_BITS)) as usize
        };
        [index(0), index(1), index(2), index(3)]
    }

    /// The part of each value, and its place in that.
    #[inline(always)]
    fn positions(&self, values: [f64; 4]) -> [[u32; 4]; 2] {
        let bits = (keys(values) - I32x4::splat(self.origin)) << self.shift;
        let field = |skipped: u32, len: u32| (bits >> (u32::BITS - skipped - len)) & I32x4::splat((1 << len) - 1);
        cast([field(0, PART_BITS), field(PART_BITS, PLACE_BITS)])
    }
}

/// Whole numbers that never fall as the values rise. Both zeros give 0.
#[inline(always)]
fn keys([a, b, c, d]: [f64; 4]) -> I32x4 {
    let bits: I32x4 = cast([F64x2::new([a, b]).narrow(), F64x2::new([c, d]).narrow()]);
    // A float is a sign and a magnitude.
    let magnitude = bits & I32x4::splat(i32::MAX);
    magnitude - ((magnitude & (bits >> 31)) << 1)
}
