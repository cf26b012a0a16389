//! Normalising bands by constants.

use crate::base::checks::Rule;
use crate::base::error::Result;
use crate::base::normalize::PerChannel;

/// `(x - mean) / std`, with one number for all bands or one for each.
///
/// ```
/// use tensorprep::{AudioSpec, BandNormalize};
///
/// assert_eq!(AudioSpec::whisper().normalize, Some(BandNormalize { mean: (-40.0).into(), std: 40.0.into() }));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BandNormalize {
    /// Subtracted first.
    pub mean: PerChannel,
    /// Never 0.
    pub std: PerChannel,
}

impl BandNormalize {
    /// The mean and the standard deviation of each band.
    pub(crate) fn per_band(&self, bands: usize) -> Result<Vec<[f32; 2]>> {
        self.mean.check("normalize.mean", bands, &Rule::FINITE)?;
        self.std.check("normalize.std", bands, &Rule::DIVISOR)?;
        Ok((0..bands).map(|band| [self.mean.get(band) as f32, self.std.get(band) as f32]).collect())
    }
}
