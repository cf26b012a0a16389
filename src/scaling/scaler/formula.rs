//! From a group's statistics to its affine coefficients.

use super::options::{NormType, StatelessScaler, Statistic, ZeroVariance};
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{SketchEntry, percentile, total};
use crate::simd::F64x2;

/// The range of nearly all z-scores.
const TYPICAL_Z_SCORES: [f64; 2] = [-10.0, 10.0];

#[derive(Clone, Copy)]
struct Formula {
    normtype: Option<NormType>,
    is_unbiased: bool,
    /// Added to the divisor. Without it, a divisor near zero becomes 1, as in scikit-learn's `_handle_zeros_in_scale`.
    eps: Option<f64>,
}

impl Formula {
    /// The divisors of two summaries, one in each lane. A summary that is not finite gives NaN.
    #[inline(always)]
    fn divisors(self, first: &Summary, second: &Summary) -> F64x2 {
        let (zero, one, count) = (F64x2::splat(0.0), F64x2::splat(1.0), F64x2::new([first.count, second.count]));
        let stats = [F64x2::new([first.stats[0], second.stats[0]]), F64x2::new([first.stats[1], second.stats[1]])];
        let zero_if_finite = (stats[0] * zero).abs() + (stats[1] * zero).abs();
        // scikit-learn treats a spread of up to `tolerance` machine epsilons as zero.
        let (spread, tolerance) = match (self.normtype, stats) {
            (Some(NormType::MinMax | NormType::Percentile), [min, max]) => (max - min, F64x2::splat(10.0)),
            (Some(NormType::Robust), [_, iqr]) => (iqr, F64x2::splat(10.0)),
            (Some(NormType::Standard), [mean, mut variance]) => {
                if self.is_unbiased {
                    variance = count.if_at_most(one, variance, variance * count / (count - one));
                }
                (variance.sqrt(), count * mean.abs())
            }
            _ => return one + zero_if_finite,
        };
        zero_if_finite
            + match self.eps {
                Some(eps) => spread + F64x2::splat(eps),
                None => spread.abs().if_at_most(tolerance * F64x2::splat(f64::EPSILON), one, spread),
            }
    }
}

impl StatelessScaler {
    /// Writes the affine coefficients of each summary, to arrays of even length. With per-element statistics this is a
    /// hot loop, so it takes two summaries at a time.
    pub(super) fn coefficients(
        &self,
        summaries: &[Summary],
        inverse: bool,
        [centers, gains, offsets]: [&mut [f64]; 3],
    ) {
        let (formula, [low, high]) = (self.formula(), self.range());
        let into = centers.as_chunks_mut().0.iter_mut().zip(gains.as_chunks_mut().0).zip(offsets.as_chunks_mut().0);
        for (((center, gain), offset), pair) in into.zip(summaries.chunks(2)) {
            let (first, second) = (&pair[0], &pair[pair.len() - 1]);
            let (location, mut spread) = ([first.stats[0], second.stats[0]], formula.divisors(first, second));
            if high - low != 1.0 {
                spread = spread / F64x2::splat(high - low);
            }
            (*center, *gain, *offset) = if inverse {
                ([low; 2], spread.lanes(), location)
            } else {
                // A divisor of zero gives a gain of 0, so all values become `low`.
                let (zero, subnormal) = (F64x2::splat(0.0), F64x2::splat(f64::MIN_POSITIVE.next_down()));
                (location, spread.abs().if_at_most(subnormal, zero, F64x2::splat(1.0) / spread).lanes(), [low; 2])
            };
        }
    }

    /// The forward transform of one summary.
    #[cfg(feature = "frames")]
    pub(super) fn affine(&self, summary: Summary) -> crate::kernel::affine::Affine {
        let [mut center, mut gain, mut offset] = [[0.0; 2]; 3];
        self.coefficients(&[summary], false, [&mut center, &mut gain, &mut offset]);
        bytemuck::cast([center[0], gain[0], offset[0]])
    }

    pub(super) fn divisor(&self, summary: &Summary) -> f64 {
        self.formula().divisors(summary, summary).lanes()[0]
    }

    fn formula(&self) -> Formula {
        Formula {
            normtype: self.options.normtype,
            // DESED uses the unbiased standard deviation for an instance, and the biased one for a dataset.
            is_unbiased: self.options.statistic == Some(Statistic::Instance),
            eps: (self.constant() == ZeroVariance::AddEps).then_some(self.options.eps),
        }
    }

    fn range(&self) -> [f64; 2] {
        self.options.range.unwrap_or([0.0, 1.0])
    }

    /// The nodata value of the scaled tensor. With a `fill` there is none if `nodata` lies in the typical output range,
    /// as 0 does: there it is an ordinary result.
    pub(super) fn scaled_nodata(&self) -> Option<f64> {
        let [low, high] = if self.scales_to_range() { self.range() } else { TYPICAL_Z_SCORES };
        self.options.nodata.filter(|nodata| self.options.fill.is_none() || !(low..=high).contains(nodata))
    }

    /// The range that `transform` clips to, if it clips.
    pub(super) fn clip_range(&self) -> Option<[f64; 2]> {
        let clips = self.options.clip.unwrap_or(self.options.normtype == Some(NormType::Percentile));
        (clips && !self.passes_through()).then(|| self.range())
    }

    /// The statistics of a sketch. They are NaN if a value was not finite.
    pub(super) fn summary_of(&self, sketch: &[SketchEntry]) -> Summary {
        let Some(max) = sketch.last() else { return Summary::default() };
        let count = total(sketch);
        let at = |percent| if max.value.is_finite() { percentile(sketch, count, percent) } else { f64::NAN };
        if self.scales_to_range() {
            let [low, high] = self.options.percentiles.unwrap_or([2.0, 98.0]);
            Summary { count, stats: [at(low), at(high)] }
        } else {
            let [low, high] = self.options.percentiles.unwrap_or([25.0, 75.0]);
            Summary { count, stats: [at(50.0), at(high) - at(low)] }
        }
    }
}
