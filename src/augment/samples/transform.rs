//! A seeded sequence of random transforms.

use super::draw::{SampleKey, draw_sample};
use super::options::SampleOptions;
use super::params::SampleParams;
use crate::base::error::Result;
use crate::base::geometry::Size;

/// Draws one random transform for an image, its mask, its boxes and its points. A [`SampleJob`](crate::SampleJob)
/// applies it.
///
/// With the same seed, the same calls give the same bytes on every platform.
///
/// ```
/// use tensorprep::ndarray::{Array2, Array3, array};
/// use tensorprep::{Flip, SampleCrop, SampleJob, SampleOptions, SampleTransform, Size};
///
/// let crop = SampleCrop { scale: Some([0.5, 1.0]), ..SampleCrop::new(Size::square(64)) };
/// let options = SampleOptions { crop: Some(crop), flip: Some(Flip::Horizontal), ..SampleOptions::default() };
/// let mut transform = SampleTransform::new(options, 7)?;
///
/// let size = Size::new(160, 120);
/// let job = SampleJob::new(transform.sample(size)?, size)?;
/// assert_eq!(job.image(&Array3::<u8>::zeros((3, 120, 160)))?.dim(), (3, 64, 64));
/// assert_eq!(job.mask(&Array2::<i64>::zeros((120, 160)))?.dim(), (64, 64));
/// assert_eq!(job.boxes(&array![[0.0, 0.0, 160.0, 120.0]])?, array![[0.0, 0.0, 64.0, 64.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SampleTransform {
    options: SampleOptions,
    seed: u32,
    /// How many draws [`Self::sample`] has made.
    draws: u32,
}

impl SampleTransform {
    /// Checks the options.
    pub fn new(options: SampleOptions, seed: u32) -> Result<Self> {
        options.check()?;
        Ok(Self { options, seed, draws: 0 })
    }

    /// The next draw, for an image of this size. A call that fails uses up none.
    pub fn sample(&mut self, size: Size) -> Result<SampleParams> {
        let params = draw_sample(&self.options, size, self.seed, SampleKey::Draw(self.draws))?;
        self.draws = self.draws.wrapping_add(1);
        Ok(params)
    }

    /// The draw for sample `index` of a dataset in one `epoch`, whatever was drawn before.
    pub fn sample_item(&self, size: Size, epoch: u32, index: u32) -> Result<SampleParams> {
        draw_sample(&self.options, size, self.seed, SampleKey::Item { epoch, index })
    }
}
