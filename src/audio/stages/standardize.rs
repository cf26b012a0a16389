//! Standardising each band by its own mean and standard deviation over time.

use crate::base::error::{Result, fail};

/// `(x - mean) / (sqrt(variance + eps) + std_eps)` for each band, over the steps that are not padding. The other steps
/// become 0.
///
/// ```
/// use tensorprep::{AudioSpec, Standardize};
///
/// let standardize = Standardize { eps: 1e-7, ..Standardize::default() };
/// let wav2vec2 = AudioSpec { standardize: Some(standardize), ..AudioSpec::at(16_000) };
/// assert!(!standardize.unbiased);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standardize {
    /// Whether to subtract the mean. Default true.
    pub center: bool,
    /// Whether to divide by the standard deviation. Default true.
    pub scale: bool,
    /// Whether the variance has Bessel's correction, dividing by `n - 1`. Default false.
    pub unbiased: bool,
    /// Added to the variance. Default 0.
    pub eps: f64,
    /// Added to the standard deviation. Default 0.
    pub std_eps: f64,
}

impl Default for Standardize {
    fn default() -> Self {
        Self { center: true, scale: true, unbiased: false, eps: 0.0, std_eps: 0.0 }
    }
}

impl Standardize {
    /// Kaldi's `subtract_mean`.
    pub(crate) const CENTER: Self = Self { center: true, scale: false, unbiased: false, eps: 0.0, std_eps: 0.0 };

    /// `rows` are the steps that hold sound, each of `bands` numbers.
    pub(crate) fn apply(&self, rows: &mut [f32], bands: usize) -> Result<()> {
        let steps = rows.len() / bands;
        if self.scale && self.unbiased && steps < 2 {
            let steps = if steps == 1 { "1 step" } else { "no step" };
            fail!(InvalidArgument, "the sound is too short: it gives {steps}, and `spec.standardize` needs 2");
        }
        if steps == 0 {
            return Ok(());
        }
        for band in 0..bands {
            let series = &mut rows[band..];
            let mean = pairwise_sum(series, bands, steps) / steps as f32;
            let deviation = if self.scale { self.deviation(series.iter().step_by(bands), mean, band)? } else { 1.0 };
            let center = if self.center { mean } else { 0.0 };
            series.iter_mut().step_by(bands).for_each(|value| *value = (*value - center) / deviation);
        }
        Ok(())
    }

    /// The standard deviation of a band. It refuses zero variance with no `eps`, which would be a division by zero.
    fn deviation<'a>(
        &self,
        series: impl ExactSizeIterator<Item = &'a f32> + Clone,
        mean: f32,
        band: usize,
    ) -> Result<f32> {
        let divisor = series.len() - usize::from(self.unbiased);
        let is_constant = series.clone().is_sorted_by(|a, b| a == b);
        if is_constant && (self.eps + self.std_eps) as f32 == 0.0 {
            let causes = "the sound is silent, or `n_mels` is so high that its filter is empty";
            fail!(InvalidArgument, "band {band} never changes, so `spec.standardize` needs an `eps` above 0: {causes}");
        }
        let squares: f64 = series.map(|value| f64::from(value - mean).powi(2)).sum();
        Ok(((squares / divisor as f64 + self.eps).sqrt() + self.std_eps) as f32)
    }
}

/// NumPy's pairwise summation in float32, of `count` values that lie `stride` apart.
///
/// The order matters for a constant band, whose result is nothing but this sum's rounding error: SeamlessM4T gives
/// 0.003, not 0.
fn pairwise_sum(values: &[f32], stride: usize, count: usize) -> f32 {
    if count > 128 {
        let half = count / 16 * 8;
        return pairwise_sum(values, stride, half) + pairwise_sum(&values[half * stride..], stride, count - half);
    }
    let (mut sums, grouped) = ([0.0_f32; 8], count / 8 * 8);
    (0..grouped).for_each(|index| sums[index % 8] += values[index * stride]);
    let [a, b, c, d, e, f, g, h] = sums;
    (grouped..count).fold(((a + b) + (c + d)) + ((e + f) + (g + h)), |sum, index| sum + values[index * stride])
}
