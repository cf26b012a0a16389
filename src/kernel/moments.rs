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

/// A set of values in three numbers. The empty set is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    /// How many there are.
    pub count: f64,
    /// The two figures of a [`Measure`].
    pub figures: [f64; 2],
}

impl Summary {
    /// Takes in another set, with every value of both counting equally.
    #[inline(always)]
    pub fn merge(&mut self, other: Self, measure: Measure) {
        if self.count == 0.0 {
            *self = other;
        } else if other.count != 0.0 {
            let ([a, b], [c, d]) = (self.figures, other.figures);
            self.count += other.count;
            self.figures = match measure {
                Measure::Moments => {
                    let (share, gap) = (other.count / self.count, c - a);
                    [a + share * gap, (1.0 - share) * (b + share * gap * gap) + share * d]
                }
                Measure::Extremes => [if c < a { c } else { a }, if d > b { d } else { b }],
            };
        }
    }

    /// False if a value was not finite, or if the variance overflowed.
    #[inline(always)]
    pub fn is_finite(&self) -> bool {
        self.figures[0].is_finite() && self.figures[1].is_finite()
    }

    #[inline(always)]
    fn of_sums(count: f64, pivot: f64, sum: f64, squares: f64) -> Self {
        let share = 1.0 / count;
        let variance = (squares - sum * share * sum) * share;
        Self { count, figures: [pivot + sum * share, if variance < 0.0 { 0.0 } else { variance }] }
    }
}

/// Makes NaN mean a gap and nothing else: `nodata` becomes NaN, and any other NaN becomes infinite.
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

/// Running figures of two separate sets of values, which may have gaps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    count: F64x2,
    pivot: F64x2,
    figures: [F64x2; 2],
}

impl Tally {
    /// Of no values.
    #[inline(always)]
    pub fn new(measure: Measure) -> Self {
        let bound = if measure == Measure::Extremes { f64::INFINITY } else { 0.0 };
        Self { figures: [F64x2::splat(bound), F64x2::splat(-bound)], ..Self::zeroed() }
    }

    #[inline(always)]
    fn add(&mut self, x: F64x2, measure: Measure) {
        let (zero, [a, b]) = (F64x2::splat(0.0), self.figures);
        self.figures = match measure {
            Measure::Moments => {
                self.pivot = self.count.if_equal(zero, x, self.pivot);
                let distance = x.if_equal(x, x - self.pivot, zero);
                [a + distance, b + distance * distance]
            }
            Measure::Extremes => [a.min(x), b.max(x)],
        };
        self.count = self.count + x.if_equal(x, F64x2::splat(1.0), zero);
    }

    /// The set in `lane`, which is 0 or 1.
    #[inline(always)]
    pub fn summary(&self, lane: usize, measure: Measure) -> Summary {
        let &[count, pivot, a, b]: &[[f64; 2]; 4] = bytemuck::cast_ref(self);
        match measure {
            _ if count[lane] == 0.0 => Summary::default(),
            Measure::Moments => Summary::of_sums(count[lane], pivot[lane], a[lane], b[lane]),
            Measure::Extremes => Summary { count: count[lane], figures: [a[lane], b[lane]] },
        }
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
pub fn summarise_with_gaps(values: &[f64], measure: Measure) -> Summary {
    let (pairs, rest) = values.as_chunks::<2>();
    let mut tally = Tally::new(measure);
    match measure {
        Measure::Moments => pairs.iter().for_each(|&x| tally.add(F64x2::new(x), Measure::Moments)),
        Measure::Extremes => pairs.iter().for_each(|&x| tally.add(F64x2::new(x), Measure::Extremes)),
    }
    if let &[last] = rest {
        tally.add(F64x2::new([last, f64::NAN]), measure);
    }
    let mut summary = tally.summary(0, measure);
    summary.merge(tally.summary(1, measure), measure);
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
