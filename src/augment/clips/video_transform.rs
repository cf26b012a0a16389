//! Augmenting clips into arrays.

use ndarray::Array4;

use super::draw::draw_clip;
use super::job::ClipJob;
use super::options::VideoTransformOptions;
use super::params::ClipParams;
use crate::base::array::array_filled_by;
use crate::base::checks::check_length;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::pixels::Pixels;

/// The training augmentation of the video model V-JEPA 2: one random transform for all the frames of a clip.
///
/// With the same seed, the same calls give the same bytes on every platform.
///
/// ```
/// use tensorprep::ndarray::Array4;
/// use tensorprep::{Pixels, VideoTransform, VideoTransformOptions};
///
/// let video = Array4::<u8>::zeros((8, 180, 320, 3));
/// let frames = Pixels::frames_of(video.view())?;
/// let mut transform = VideoTransform::new(VideoTransformOptions::default(), 7)?;
/// let (clip, params) = transform.run(&frames)?;
/// assert_eq!(clip.shape(), [3, 8, 224, 224]);
/// assert_eq!(transform.apply(&frames, &params)?, clip);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Debug)]
pub struct VideoTransform {
    options: VideoTransformOptions,
    seed: u32,
    /// How many clips have been drawn for.
    draws: u32,
    scratch: Scratch,
    frames: Scratch,
}

impl VideoTransform {
    /// Checks the options.
    pub fn new(options: VideoTransformOptions, seed: u32) -> Result<Self> {
        options.check()?;
        Ok(Self { options, seed, draws: 0, scratch: Scratch::default(), frames: Scratch::default() })
    }

    /// Draws the parameters for a clip whose frames have this size.
    pub fn sample(&mut self, size: Size) -> Result<ClipParams> {
        let params = draw_clip(&self.options, size, self.seed, self.draws)?;
        self.draws = self.draws.wrapping_add(1);
        Ok(params)
    }

    /// Replays `params` on frames of one size. The result has no batch axis.
    pub fn apply(&mut self, clip: &[Pixels], params: &ClipParams) -> Result<Array4<f32>> {
        let mut job = ClipJob::new(&self.options, params.clone(), frame_size(clip)?, clip.len())?;
        array_filled_by(job.dims(), |output| {
            for (index, frame) in clip.iter().enumerate() {
                if job.prepare(index, &format_args!("clip[{index}]"), frame.picture)?.is_some() {
                    job.run(&&*frame.data, output, &mut self.scratch, &mut self.frames)?;
                }
            }
            Ok(())
        })
    }

    /// [`Self::sample`], then [`Self::apply`]. A call that fails uses up no draw.
    pub fn run(&mut self, clip: &[Pixels]) -> Result<(Array4<f32>, ClipParams)> {
        let params = draw_clip(&self.options, frame_size(clip)?, self.seed, self.draws)?;
        let tensor = self.apply(clip, &params)?;
        self.draws = self.draws.wrapping_add(1);
        Ok((tensor, params))
    }
}

fn frame_size(clip: &[Pixels]) -> Result<Size> {
    check_length("clip", clip.len(), 1, limits::BATCH)?;
    Ok(clip[0].size())
}
