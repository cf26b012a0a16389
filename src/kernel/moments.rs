//! Reductions in f64: count, mean and variance, or count, min and max.
//!
//! Variance uses the shifted-data algorithm: the sums are of deviations from a pivot, which is the first value. So a
//! large mean causes no cancellation, and constant data has an exact mean and zero variance.

use bytemuck::{Pod, Zeroable};

use crate::simd::F64x2;

/// Which statistics a [`Summary`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SummaryKind {
    /// The mean and the biased variance.
    Moments,
    /// The minimum and the maximum.
    Extremes,
}

/// The count and two statistics of one feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    /// How many values there were. With none, `stats` are 0 too.
    pub count: f64,
    /// By [`NormType`](crate::NormType): `[mean, biased variance]` for `Standard` and `Mean`, `[min, max]` for
    /// `MinMax`, the two percentiles for `Percentile`, and `[median, interquartile range]` for `Robust`.
    pub stats: [f64; 2],
}

impl Summary {
    /// Merges in the summary of other values. Moments use the parallel algorithm of Chan, Golub and LeVeque.
    #[inline(always)]
    pub(crate) fn merge(&mut self, other: Self, kind: SummaryKind) {
        if self.count == 0.0 {
            *self = other;
        } else if other.count != 0.0 {
            self.count += other.count;
            match kind {
                SummaryKind::Moments => {
                    let ([mean, variance], [other_mean, other_variance]) = (&mut self.stats, other.stats);
                    let (weight, delta) = (other.count / self.count, other_mean - *mean);
                    *mean += weight * delta;
                    *variance = (1.0 - weight) * (*variance + weight * delta * delta) + weight * other_variance;
                }
                SummaryKind::Extremes => {
                    let ([min, max], [other_min, other_max]) = (&mut self.stats, other.stats);
                    if other_min < *min {
                        *min = other_min;
                    }
                    if other_max > *max {
                        *max = other_max;
                    }
                }
            }
        }
    }

    /// False if a value was not finite, or if the variance overflowed.
    #[inline(always)]
    pub(crate) fn is_finite(&self) -> bool {
        self.stats[0].is_finite() && self.stats[1].is_finite()
    }

    /// The moments of `count` values, from the sum and the sum of squares of their deviations from `pivot`.
    #[inline(always)]
    fn from_sums(count: f64, pivot: f64, sum: f64, squares: f64) -> Self {
        let reciprocal = 1.0 / count;
        let variance = (squares - sum * reciprocal * sum) * reciprocal;
        Self { count, stats: [pivot + sum * reciprocal, if variance < 0.0 { 0.0 } else { variance }] }
    }
}

/// Replaces `nodata` by NaN, which the accumulators skip. A NaN that is not `nodata` becomes infinite, so that it still
/// makes its statistics non-finite.
pub fn mask_nodata(values: &mut [[f64; 2]], nodata: Option<f64>) {
    if nodata.is_some_and(f64::is_nan) {
        return;
    }
    let [nodata, nan, infinity] = [nodata.unwrap_or(f64::NAN), f64::NAN, f64::INFINITY].map(F64x2::splat);
    for pair in values {
        let x = F64x2::new(*pair);
        *pair = x.if_equal(nodata, nan, x.if_equal(x, x, infinity)).lanes();
    }
}

/// Two independent running reductions, one in each SIMD lane. NaNs are skipped.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Accumulator {
    count: F64x2,
    pivot: F64x2,
    /// The sum and the sum of squares of the deviations from the pivot, or the min and the max.
    totals: [F64x2; 2],
}

impl Accumulator {
    #[inline(always)]
    pub fn new(kind: SummaryKind) -> Self {
        let bound = if kind == SummaryKind::Extremes { f64::INFINITY } else { 0.0 };
        Self { totals: [F64x2::splat(bound), F64x2::splat(-bound)], ..Self::zeroed() }
    }

    #[inline(always)]
    fn add(&mut self, x: F64x2, kind: SummaryKind) {
        let zero = F64x2::splat(0.0);
        match kind {
            SummaryKind::Moments => {
                self.pivot = self.count.if_equal(zero, x, self.pivot);
                let deviation = x.if_equal(x, x - self.pivot, zero);
                let [sum, squares] = self.totals;
                self.totals = [sum + deviation, squares + deviation * deviation];
            }
            SummaryKind::Extremes => {
                let [min, max] = self.totals;
                self.totals = [min.min(x), max.max(x)];
            }
        }
        self.count = self.count + x.if_equal(x, F64x2::splat(1.0), zero);
    }

    /// The summary of each lane.
    #[inline(always)]
    pub fn summaries(&self, kind: SummaryKind) -> [Summary; 2] {
        let (Self { count, pivot, totals: [mut a, mut b] }, zero) = (*self, F64x2::splat(0.0));
        if kind == SummaryKind::Moments {
            let reciprocal = F64x2::splat(1.0) / count;
            (a, b) = (pivot + a * reciprocal, ((b - a * reciprocal * a) * reciprocal).max(zero));
        }
        let (a, b, count) =
            (count.if_equal(zero, zero, a).lanes(), count.if_equal(zero, zero, b).lanes(), count.lanes());
        let summary = |lane: usize| Summary { count: count[lane], stats: [a[lane], b[lane]] };
        [summary(0), summary(1)]
    }
}

/// Adds `values[i]` to `accumulators[i]`.
pub fn accumulate_lanes(values: &[[f64; 2]], accumulators: &mut [Accumulator], kind: SummaryKind) {
    let pairs = accumulators.iter_mut().zip(values);
    match kind {
        SummaryKind::Moments => {
            pairs.for_each(|(accumulator, &x)| accumulator.add(F64x2::new(x), SummaryKind::Moments))
        }
        SummaryKind::Extremes => {
            pairs.for_each(|(accumulator, &x)| accumulator.add(F64x2::new(x), SummaryKind::Extremes))
        }
    }
}

/// Summarises a run of values, skipping the NaNs that [`mask_nodata`] left.
pub fn summarize_masked(values: &[f64], kind: SummaryKind) -> Summary {
    let (pairs, rest) = values.as_chunks::<2>();
    let mut accumulator = Accumulator::new(kind);
    match kind {
        SummaryKind::Moments => pairs.iter().for_each(|&x| accumulator.add(F64x2::new(x), SummaryKind::Moments)),
        SummaryKind::Extremes => pairs.iter().for_each(|&x| accumulator.add(F64x2::new(x), SummaryKind::Extremes)),
    }
    if let &[last] = rest {
        accumulator.add(F64x2::new([last, f64::NAN]), kind);
    }
    let [mut summary, other] = accumulator.summaries(kind);
    summary.merge(other, kind);
    summary
}

/// The moments of a non-empty run without nodata. `load` converts two values.
#[inline(always)]
pub fn moments<T: Copy + Into<f64>>(values: &[T], load: impl Fn([T; 2]) -> F64x2) -> Summary {
    let (pivot, zero) = (values[0].into(), F64x2::splat(0.0));
    let deviation = |a, b| load([a, b]) - F64x2::splat(pivot);
    let (mut sums, mut squares) = (zero, zero);
    let (octets, rest) = values.as_chunks::<8>();
    for x in octets {
        // Pairwise sums keep the loop-carried dependency to one addition for each eight values.
        let (a, b, c, d) = (deviation(x[0], x[1]), deviation(x[2], x[3]), deviation(x[4], x[5]), deviation(x[6], x[7]));
        sums = sums + ((a + b) + (c + d));
        squares = squares + ((a * a + b * b) + (c * c + d * d));
    }
    let (mut sum, mut square) = (sums.lanes()[0] + sums.lanes()[1], squares.lanes()[0] + squares.lanes()[1]);
    for &x in rest {
        let deviation = x.into() - pivot;
        sum += deviation;
        square += deviation * deviation;
    }
    Summary::from_sums(values.len() as f64, pivot, sum, square)
}
