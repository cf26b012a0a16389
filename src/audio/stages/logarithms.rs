//! Decibels, and natural logarithms.

use crate::base::checks::Rule;
use crate::base::error::{Result, fail};
use crate::simd::F32x4;
use crate::simd::slices::map_in_place;

/// `10 log10(x / reference)`, or `20 log10` for a spectrum of magnitudes.
///
/// ```
/// use tensorprep::{Decibels, Reference};
///
/// // librosa.power_to_db(mels, ref=np.max)
/// let below_the_peak = Decibels { reference: Reference::Max, ..Decibels::librosa(2.0) };
/// assert_eq!(below_the_peak.amin, 1e-10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decibels {
    /// What becomes 0 dB. Default 1.
    pub reference: Reference,
    /// Smaller values are raised to this first. Default 1e-10.
    pub amin: f64,
    /// Replaces the 10 or the 20. torchaudio's `AmplitudeToDB()` takes 10 whatever it is given.
    pub multiplier: Option<f64>,
    /// The dynamic range: results are clamped to at least the peak of all channels minus this.
    pub top_db: Option<f64>,
    /// The lowest and the highest result.
    pub clamp: Option<[f64; 2]>,
}

impl Default for Decibels {
    fn default() -> Self {
        Self { reference: Reference::Value(1.0), amin: 1e-10, multiplier: None, top_db: None, clamp: None }
    }
}

/// The value that becomes 0 dB. [`Decibels`] has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    /// A constant.
    Value(f64),
    /// The largest in the spectrogram.
    Max,
}

/// `ln(max(x, min) + offset)`. One of the two must be above 0.
///
/// ```
/// use tensorprep::Log;
///
/// // torch.log(mels + 1e-6)
/// assert_eq!(Log { offset: 1e-6, ..Log::default() }.min, 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Log {
    /// Smaller values are raised to this first.
    pub min: f64,
    /// Then this is added.
    pub offset: f64,
}

impl Decibels {
    /// The defaults of `librosa.power_to_db`, or for a `power` of 1 those of `amplitude_to_db`.
    pub fn librosa(power: f64) -> Self {
        Self { amin: if power == 1.0 { 1e-5 } else { 1e-10 }, top_db: Some(80.0), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        Rule::POSITIVE_FLOAT32.check(&"decibels.amin", self.amin)?;
        if let Reference::Value(value) = self.reference {
            Rule::POSITIVE_FLOAT32.check(&"decibels.ref", value)?;
        }
        Rule::POSITIVE_FLOAT32.check(&"decibels.multiplier", self.multiplier.unwrap_or(1.0))?;
        Rule::NOT_NEGATIVE.check(&"decibels.top_db", self.top_db.unwrap_or(0.0))?;
        self.clamp.map_or(Ok(()), |range| Rule::FINITE.check_range(&"decibels.clamp", range))
    }

    /// The first of two passes. It converts to decibels, and gives the largest result.
    pub(crate) fn convert(&self, values: &mut [f32], multiplier: f32) -> f32 {
        let (amin, mut peaks) = (F32x4::splat(self.amin as f32), F32x4::splat(f32::MIN));
        map_in_place(values, |values| {
            let decibels = values.max(amin).log10() * F32x4::splat(multiplier);
            peaks = peaks.max(decibels);
            decibels
        });
        peaks.lanes().into_iter().fold(f32::MIN, f32::max)
    }

    /// The second pass, given the `peak` of all channels. It subtracts the reference, and clamps.
    pub(crate) fn refer(&self, values: &mut [f32], multiplier: f32, peak: f32) {
        let reference = match self.reference {
            Reference::Value(value) => self.convert(&mut [value as f32], multiplier),
            Reference::Max => peak,
        };
        let [low, high] = self.clamp.map_or([f32::NEG_INFINITY, f32::INFINITY], |range| range.map(|end| end as f32));
        let low = self.top_db.map_or(low, |top_db| (peak - reference - top_db as f32).max(low).min(high));
        let [reference, low, high] = [reference, low, high].map(F32x4::splat);
        map_in_place(values, |values| (values - reference).max(low).min(high));
    }
}

impl Log {
    pub(crate) fn apply(&self, values: &mut [f32]) {
        let [min, offset] = [self.min, self.offset].map(|value| F32x4::splat(value as f32));
        map_in_place(values, |values| (values.max(min) + offset).ln());
    }

    pub(crate) fn check(&self) -> Result<()> {
        Rule::NOT_NEGATIVE.check(&"log.min", self.min)?;
        Rule::NOT_NEGATIVE.check(&"log.offset", self.offset)?;
        if !((self.min + self.offset) as f32).is_normal() {
            fail!(InvalidArgument, "`log` needs a `min` or an `offset` above 0, or silence would give -Infinity");
        }
        Ok(())
    }
}
