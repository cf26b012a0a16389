//! Counts, means, variances and extremes, in f64.
//!
//! Sums are taken of each value's distance from a pivot, which is one of the values. A large offset therefore costs
//! no precision, and constant data has exactly its own mean and no variance.

use bytemuck::{Pod, Zeroable};

use crate::simd::F64x2;

/// What to find out about a set of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The mean and the biased variance.
    Moments,
    /// The least and the greatest.
    Extremes,
}

/// What a scaler knows of one set of values: their moments, or for a min-max scaler their extremes.
///
/// A percentile scaler has its two percentiles in place of the extremes, and a robust one the median and the spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    /// How many values there were. With none, the other fields are 0 too.
    pub count: f64,
    /// Their mean, or the least of them.
    pub mean_or_min: f64,
    /// Their biased variance, or the greatest of them.
    pub variance_or_max: f64,
}

impl Summary {
    /// Takes in another set, with every value of both counting equally.
    #[inline(always)]
    pub(crate) fn merge(&mut self, other: Self, measure: Measure) {
        if self.count == 0.0 {
            *self = other;
        } else if other.count != 0.0 {
            self.count += other.count;
            match measure {
                Measure::Moments => {
                    let (share, gap) = (other.count / self.count, other.mean_or_min - self.mean_or_min);
                    self.mean_or_min += share * gap;
                    self.variance_or_max =
                        (1.0 - share) * (self.variance_or_max + share * gap * gap) + share * other.variance_or_max;
                }
                Measure::Extremes => {
                    if other.mean_or_min < self.mean_or_min {
                        self.mean_or_min = other.mean_or_min;
                    }
                    if other.variance_or_max > self.variance_or_max {
                        self.variance_or_max = other.variance_or_max;
                    }
                }
            }
        }
    }

    /// False if a value was not finite, or if the variance overflowed.
    #[inline(always)]
    pub(crate) fn is_finite(&self) -> bool {
        self.mean_or_min.is_finite() && self.variance_or_max.is_finite()
    }

    /// The moments of `count` values, from the sums of their distances from `pivot` and of the squares of those.
    #[inline(always)]
    fn of_sums(count: f64, pivot: f64, sum: f64, squares: f64) -> Self {
        let share = 1.0 / count;
        let variance = (squares - sum * share * sum) * share;
        Self { count, mean_or_min: pivot + sum * share, variance_or_max: if variance < 0.0 { 0.0 } else { variance } }
    }
}

/// Marks each gap in the data with NaN, so that later loops can skip it. A value that equals `nodata` becomes NaN. A
/// NaN that is not `nodata` becomes infinite, so that it still spoils its statistics.
pub fn mark_gaps(values: &mut [[f64; 2]], nodata: Option<f64>) {
    if nodata.is_some_and(f64::is_nan) {
        return;
    }
    let [nodata, gap, infinity] = [nodata.unwrap_or(f64::NAN), f64::NAN, f64::INFINITY].map(F64x2::splat);
    for pair in values {
        let x = F64x2::new(*pair);
        *pair = x.if_equal(nodata, gap, x.if_equal(x, x, infinity)).lanes();
    }
}

/// Running totals of two separate sets of values, one in each lane. A NaN is a gap, and is skipped.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    count: F64x2,
    pivot: F64x2,
    /// The sum of the distances from the pivot, or the least value.
    sum_or_min: F64x2,
    /// The sum of their squares, or the greatest value.
    squares_or_max: F64x2,
}

impl Tally {
    /// Of no values.
    #[inline(always)]
    pub fn new(measure: Measure) -> Self {
        let bound = if measure == Measure::Extremes { f64::INFINITY } else { 0.0 };
        Self { sum_or_min: F64x2::splat(bound), squares_or_max: F64x2::splat(-bound), ..Self::zeroed() }
    }

    #[inline(always)]
    fn add(&mut self, x: F64x2, measure: Measure) {
        let zero = F64x2::splat(0.0);
        match measure {
            Measure::Moments => {
                self.pivot = self.count.if_equal(zero, x, self.pivot);
                let distance = x.if_equal(x, x - self.pivot, zero);
                self.sum_or_min = self.sum_or_min + distance;
                self.squares_or_max = self.squares_or_max + distance * distance;
            }
            Measure::Extremes => {
                self.sum_or_min = self.sum_or_min.min(x);
                self.squares_or_max = self.squares_or_max.max(x);
            }
        }
        self.count = self.count + x.if_equal(x, F64x2::splat(1.0), zero);
    }

    /// The two sets.
    #[inline(always)]
    pub fn summaries(&self, measure: Measure) -> [Summary; 2] {
        let (Self { count, pivot, sum_or_min: mut a, squares_or_max: mut b }, zero) = (*self, F64x2::splat(0.0));
        if measure == Measure::Moments {
            let share = F64x2::splat(1.0) / count;
            (a, b) = (pivot + a * share, ((b - a * share * a) * share).max(zero));
        }
        let (a, b, count) =
            (count.if_equal(zero, zero, a).lanes(), count.if_equal(zero, zero, b).lanes(), count.lanes());
        let summary = |lane: usize| Summary { count: count[lane], mean_or_min: a[lane], variance_or_max: b[lane] };
        [summary(0), summary(1)]
    }
}

/// Adds each pair of values to a tally of its own.
pub fn tally_lanes(values: &[[f64; 2]], tallies: &mut [Tally], measure: Measure) {
    let pairs = tallies.iter_mut().zip(values);
    match measure {
        Measure::Moments => pairs.for_each(|(tally, &x)| tally.add(F64x2::new(x), Measure::Moments)),
        Measure::Extremes => pairs.for_each(|(tally, &x)| tally.add(F64x2::new(x), Measure::Extremes)),
    }
}

/// Summarises a run of values whose gaps are [marked](mark_gaps).
pub fn summarize_with_gaps(values: &[f64], measure: Measure) -> Summary {
    let (pairs, rest) = values.as_chunks::<2>();
    let mut tally = Tally::new(measure);
    match measure {
        Measure::Moments => pairs.iter().for_each(|&x| tally.add(F64x2::new(x), Measure::Moments)),
        Measure::Extremes => pairs.iter().for_each(|&x| tally.add(F64x2::new(x), Measure::Extremes)),
    }
    if let &[last] = rest {
        tally.add(F64x2::new([last, f64::NAN]), measure);
    }
    let [mut summary, other] = tally.summaries(measure);
    summary.merge(other, measure);
    summary
}

/// The moments of a run of at least one value, without gaps. `load` reads two of them.
#[inline(always)]
pub fn moments<T: Copy + Into<f64>>(values: &[T], load: impl Fn([T; 2]) -> F64x2) -> Summary {
    let (pivot, zero) = (values[0].into(), F64x2::splat(0.0));
    let distance = |a, b| load([a, b]) - F64x2::splat(pivot);
    let (mut sums, mut squares) = (zero, zero);
    let (octets, rest) = values.as_chunks::<8>();
    for x in octets {
        // Summed as a tree, so that eight values wait for the running sums only once.
        let (a, b, c, d) = (distance(x[0], x[1]), distance(x[2], x[3]), distance(x[4], x[5]), distance(x[6], x[7]));
        sums = sums + ((a + b) + (c + d));
        squares = squares + ((a * a + b * b) + (c * c + d * d));
    }
    let (mut sum, mut square) = (sums.lanes()[0] + sums.lanes()[1], squares.lanes()[0] + squares.lanes()[1]);
    for &x in rest {
        let distance = x.into() - pivot;
        sum += distance;
        square += distance * distance;
    }
    Summary::of_sums(values.len() as f64, pivot, sum, square)
}
