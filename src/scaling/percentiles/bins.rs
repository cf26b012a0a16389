//! Equi-depth histogram bins: each takes about as many values, whatever their distribution.
//!
//! The range is split into coarse buckets by the values' float32 bits, which is linear within a power of two and
//! logarithmic across them. A sample of the values then decides how many bins each bucket gets.

use bytemuck::cast;

use crate::base::error::Result;
use crate::base::memory::zeroed;
use crate::simd::{F64x2, I32x4};

/// The top bits of a normalised key select its bucket, and the next bits are its offset within that.
const BUCKET_BITS: u32 = 11;
const OFFSET_BITS: u32 = 16;
/// The bins that are divided among the buckets, beyond one for each.
const SHARED_BINS: usize = 8192;
/// About how many values are sampled.
const SAMPLE: usize = 32_768;

/// A monotonic function from values to bin indices.
pub struct Bins {
    min_key: i32,
    /// The left shift that normalises `key - min_key` to 32 bits.
    shift: u32,
    /// The first bin of each bucket, and its number of bins.
    buckets: Vec<[u32; 2]>,
}

impl Bins {
    /// Each of `values` is NaN, or from `min` to `max`.
    pub fn new(values: &[f64], min: f64, max: f64) -> Result<Self> {
        let [min_key, end, ..] = keys([min, max, 0.0, 0.0]).lanes();
        let shift = (end.abs_diff(min_key) | 1).leading_zeros();
        let mut bins = Self { min_key, shift, buckets: zeroed(1 << BUCKET_BITS)? };
        let mut sampled = 1;
        // An odd stride avoids sampling only a few columns of a power-of-two tile.
        for &four in values.as_chunks().0.iter().step_by((values.len() / SAMPLE) | 1) {
            let [buckets, _] = bins.positions(four);
            for (bucket, _) in buckets.into_iter().zip(four).filter(|(_, value)| !value.is_nan()) {
                bins.buckets[bucket as usize][1] += 1;
                sampled += 1;
            }
        }
        let mut next = 0;
        for [first, count] in &mut bins.buckets {
            *first = next;
            *count = 1 + *count * SHARED_BINS as u32 / sampled;
            next += *count;
        }
        Ok(bins)
    }

    /// An upper bound on the number of bins.
    pub fn len(&self) -> usize {
        SHARED_BINS + self.buckets.len()
    }

    /// The bins of four values. A NaN gets an arbitrary one.
    #[inline(always)]
    pub fn indices_of(&self, values: [f64; 4]) -> [usize; 4] {
        let [buckets, offsets] = self.positions(values);
        let index = |lane: usize| {
            let [first, count] = self.buckets[buckets[lane] as usize];
            (first + ((offsets[lane] * count) >> OFFSET_BITS)) as usize
        };
        [index(0), index(1), index(2), index(3)]
    }

    /// The bucket of each value, and its offset within that.
    #[inline(always)]
    fn positions(&self, values: [f64; 4]) -> [[u32; 4]; 2] {
        let bits = (keys(values) - I32x4::splat(self.min_key)) << self.shift;
        let field = |skipped: u32, len: u32| (bits >> (u32::BITS - skipped - len)) & I32x4::splat((1 << len) - 1);
        cast([field(0, BUCKET_BITS), field(BUCKET_BITS, OFFSET_BITS)])
    }
}

/// Order-preserving integer keys of the values as float32. Both zeros give 0.
#[inline(always)]
fn keys([a, b, c, d]: [f64; 4]) -> I32x4 {
    let bits: I32x4 = cast([F64x2::new([a, b]).narrow(), F64x2::new([c, d]).narrow()]);
    // From sign-magnitude to two's complement.
    let magnitude = bits & I32x4::splat(i32::MAX);
    magnitude - ((magnitude & (bits >> 31)) << 1)
}
