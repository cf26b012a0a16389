//! From a group's statistics to the map for its values.

use super::options::{Constant, NormType, StatelessScaler, Statistic};
use crate::kernel::linear::Linear;
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{Mark, percentile, total};

impl StatelessScaler {
    /// The map for the values that a summary stands for. With a statistic for each element, this is an inner loop.
    #[inline(always)]
    pub(super) fn map(&self, summary: &Summary, inverse: bool) -> Linear {
        let (center, [low, high]) = (summary.mean_or_min, self.range());
        let spread = self.divisor(summary) / (high - low);
        if inverse {
            Linear { center: low, gain: spread, offset: center }
        } else {
            Linear { offset: low, ..Linear::standard(center, spread) }
        }
    }

    #[inline(always)]
    fn divisor(&self, summary: &Summary) -> f64 {
        let Summary { count, mean_or_min, variance_or_max } = *summary;
        let spread = match self.options.normtype {
            _ if !summary.is_finite() => return f64::NAN,
            Some(NormType::MinMax | NormType::Percentile) => variance_or_max - mean_or_min,
            Some(NormType::Robust) => variance_or_max,
            // Python's instance deviation is unbiased, and its dataset deviation is not.
            Some(NormType::Standard) if self.options.statistic == Some(Statistic::Instance) && count > 1.0 => {
                (variance_or_max * count / (count - 1.0)).sqrt()
            }
            Some(NormType::Standard) => variance_or_max.sqrt(),
            _ => return 1.0,
        };
        if self.constant() == Constant::Eps {
            return spread + self.options.eps;
        }
        // These are scikit-learn's bounds on a spread that is only rounding error.
        let rounding = if self.uses_moments() { count * mean_or_min.abs() } else { 10.0 } * f64::EPSILON;
        if spread.abs() <= rounding { 1.0 } else { spread }
    }

    fn constant(&self) -> Constant {
        let is_robust = self.options.normtype == Some(NormType::Robust);
        self.options.constant.unwrap_or(if is_robust { Constant::Unit } else { Constant::Eps })
    }

    fn range(&self) -> [f64; 2] {
        self.options.range.unwrap_or([0.0, 1.0])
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
