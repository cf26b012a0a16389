//! Running a spec on the input of one of an exported file's probes.

use super::probe::{Noise, Probe, Tolerance};
use crate::base::error::Result;
use crate::base::memory::{Scratch, zeroed};
use crate::base::tensor::TensorRef;
#[cfg(feature = "audio")]
use crate::{
    audio::{AudioPlan, AudioSpec, Channels, Sound},
    base::tensor::DType,
};
#[cfg(feature = "frames")]
use crate::{
    base::geometry::Size,
    frames::{OutputType, Plan, Request, Spec},
    kernel::weights::{Filter, Library},
    pixels::{Picture, PixelFormat},
};

/// A probe with its input.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The width and height of a picture, or the length and sample rate of a sound.
    pub shape: [usize; 2],
    /// The length of the picture, or of one channel of the sound.
    pub bytes: usize,
    pub probe: Probe,
    /// It takes the place of the probe's own tolerance for a spec that has ties.
    pub tie_tolerance: Tolerance,
}

impl Trial {
    /// Gives the largest difference from Python's values.
    #[cfg(feature = "frames")]
    pub fn picture(&self, spec: &Spec, scratch: &mut Scratch) -> Result<f64> {
        let Self { shape: [width, height], bytes, ref probe, tie_tolerance } = *self;
        let noise = Noise { seed: probe.seed, bytes };
        let picture = Picture::new(Size::new(width, height), PixelFormat::RGB)?;
        let plan = Plan::new(spec, spec.dtype, &Request::whole(picture.stored_in(noise.bytes, None)?))?;
        probe.check_dims(&plan.dims())?;
        let mut result = zeroed::<u8>(plan.output_bytes(1))?;
        plan.run(&noise, &mut result, 0, scratch)?;
        let tolerance = if has_ties(spec) { tie_tolerance } else { probe.tolerance };
        probe.compare_streamed(&TensorRef::new("tensor", spec.dtype.dtype(), &probe.dims, &result)?, tolerance)
    }

    /// The same for sound.
    #[cfg(feature = "audio")]
    pub fn sound(&self, spec: &AudioSpec, scratch: &mut Scratch) -> Result<f64> {
        let Self { shape: [_, rate], bytes, ref probe, .. } = *self;
        // A spec that keeps its channels is probed in stereo. The second channel has the next seed.
        let noises = [0, 1].map(|channel| Noise { seed: probe.seed.wrapping_add(channel), bytes });
        let channel = |noise| TensorRef::new("noise", DType::Int16, &self.shape[..1], noise);
        let stereo = [channel(&noises[0])?, channel(&noises[1])?];
        let count = 1 + usize::from(spec.channels == Channels::Keep);
        let (plan, sound) = (AudioPlan::new(spec, rate)?, Sound::new("noise", &stereo[..count])?);
        let piece = plan.whole(sound, true)?;
        let dims = piece.dims().to_vec();
        let mut result = zeroed::<u8>(dims.iter().product::<usize>() * size_of::<f32>())?;
        plan.run(sound, &piece, &mut result, scratch)?;
        probe.compare_streamed(&TensorRef::new("tensor", DType::Float32, &dims, &result)?, probe.tolerance)
    }
}

/// Whether it rounds floats, so that an exact half can go either way. The exporter's `_tolerance.py` has the same rule.
#[cfg(feature = "frames")]
fn has_ties(spec: &Spec) -> bool {
    let in_resize = spec.resize.is_some_and(|resize| match resize.like {
        Library::OpenCv => resize.filter == Filter::Bicubic,
        like => like.is_float() && (resize.round || spec.dtype == OutputType::Uint8),
    });
    in_resize || spec.gray.is_some_and(|gray| gray.like == Library::TorchU8)
}
