//! From a group's statistics to the map for its values.

use super::options::{Constant, NormType, StatelessScaler, Statistic};
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{Mark, percentile, total};
use crate::simd::F64x2;

/// Where nearly all standard scores lie.
const USUAL_SCORES: [f64; 2] = [-10.0, 10.0];

/// The options that say what values are divided by.
#[derive(Clone, Copy)]
struct Formula {
    normtype: Option<NormType>,
    is_unbiased: bool,
    /// What is added to a spread. Without it, a spread of nearly nothing counts as 1.
    eps: Option<f64>,
}

impl Formula {
    /// What the values behind two summaries are divided by. It is NaN for one that is not finite.
    #[inline(always)]
    fn divisors(self, first: &Summary, second: &Summary) -> F64x2 {
        let (zero, one, count) = (F64x2::splat(0.0), F64x2::splat(1.0), F64x2::new([first.count, second.count]));
        let mean_or_min = F64x2::new([first.mean_or_min, second.mean_or_min]);
        let variance_or_max = F64x2::new([first.variance_or_max, second.variance_or_max]);
        let zero_if_finite = (mean_or_min * zero).abs() + (variance_or_max * zero).abs();
        // To scikit-learn, a spread of up to `rounding` epsilons is only rounding error.
        let (spread, rounding) = match self.normtype {
            Some(NormType::MinMax | NormType::Percentile) => (variance_or_max - mean_or_min, F64x2::splat(10.0)),
            Some(NormType::Robust) => (variance_or_max, F64x2::splat(10.0)),
            Some(NormType::Standard) => {
                let mut variance = variance_or_max;
                if self.is_unbiased {
                    variance = count.if_at_most(one, variance, variance * count / (count - one));
                }
                (variance.sqrt(), count * mean_or_min.abs())
            }
            _ => return one + zero_if_finite,
        };
        zero_if_finite
            + match self.eps {
                Some(eps) => spread + F64x2::splat(eps),
                None => spread.abs().if_at_most(rounding * F64x2::splat(f64::EPSILON), one, spread),
            }
    }
}

impl StatelessScaler {
    /// The center, gain and offset of the map for the values that each summary stands for. With a statistic for each
    /// element this is an inner loop, so it works on two at a time. The lists are a whole number of pairs long.
    pub(super) fn maps(&self, summaries: &[Summary], inverse: bool, [centers, gains, offsets]: [&mut [f64]; 3]) {
        let (formula, [low, high]) = (self.formula(), self.range());
        let into = centers.as_chunks_mut().0.iter_mut().zip(gains.as_chunks_mut().0).zip(offsets.as_chunks_mut().0);
        for (((center, gain), offset), pair) in into.zip(summaries.chunks(2)) {
            let (first, second) = (&pair[0], &pair[pair.len() - 1]);
            let (mean_or_min, mut spread) = ([first.mean_or_min, second.mean_or_min], formula.divisors(first, second));
            if high - low != 1.0 {
                spread = spread / F64x2::splat(high - low);
            }
            (*center, *gain, *offset) = if inverse {
                ([low; 2], spread.lanes(), mean_or_min)
            } else {
                // With no spread to divide by, all values become `low`.
                let (zero, subnormal) = (F64x2::splat(0.0), F64x2::splat(f64::MIN_POSITIVE.next_down()));
                (mean_or_min, spread.abs().if_at_most(subnormal, zero, F64x2::splat(1.0) / spread).lanes(), [low; 2])
            };
        }
    }

    /// The forward map for one summary.
    #[cfg(feature = "frames")]
    pub(super) fn map(&self, summary: Summary) -> crate::kernel::linear::Linear {
        let [mut center, mut gain, mut offset] = [[0.0; 2]; 3];
        self.maps(&[summary], false, [&mut center, &mut gain, &mut offset]);
        bytemuck::cast([center[0], gain[0], offset[0]])
    }

    /// What the values behind one summary are divided by.
    pub(super) fn divisor(&self, summary: &Summary) -> f64 {
        self.formula().divisors(summary, summary).lanes()[0]
    }

    fn formula(&self) -> Formula {
        Formula {
            normtype: self.options.normtype,
            // Python's instance deviation is unbiased, and its dataset deviation is not.
            is_unbiased: self.options.statistic == Some(Statistic::Instance),
            eps: (self.constant() == Constant::Eps).then_some(self.options.eps),
        }
    }

    fn range(&self) -> [f64; 2] {
        self.options.range.unwrap_or([0.0, 1.0])
    }

    /// The `nodata`, if it marks missing data among scaled values too. Once a `fill` stands for those, a `nodata` that
    /// lies among the usual results, such as 0, is a result like any other.
    pub(super) fn scaled_nodata(&self) -> Option<f64> {
        let [low, high] = if self.stretches() { self.range() } else { USUAL_SCORES };
        self.options.nodata.filter(|nodata| self.options.fill.is_none() || !(low..=high).contains(nodata))
    }

    /// What a transform's results are kept between, if they are.
    pub(super) fn clipped_to(&self) -> Option<[f64; 2]> {
        let clips = self.options.clip.unwrap_or(self.options.normtype == Some(NormType::Percentile));
        (clips && !self.passes_through()).then(|| self.range())
    }

    /// The statistics of a sketch. They are NaN if a value was not finite.
    pub(super) fn summary_of(&self, sketch: &[Mark]) -> Summary {
        let Some(greatest) = sketch.last() else { return Summary::default() };
        let count = total(sketch);
        let at = |percent| if greatest.value.is_finite() { percentile(sketch, count, percent) } else { f64::NAN };
        if self.stretches() {
            let [low, high] = self.options.percentiles.unwrap_or([2.0, 98.0]);
            Summary { count, mean_or_min: at(low), variance_or_max: at(high) }
        } else {
            let [low, high] = self.options.percentiles.unwrap_or([25.0, 75.0]);
            Summary { count, mean_or_min: at(50.0), variance_or_max: at(high) - at(low) }
        }
    }
}
