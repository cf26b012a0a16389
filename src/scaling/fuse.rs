//! Folding a per-channel affine transform into a spec's normalisation, so that a preprocessor applies both in one pass.

use crate::base::error::{Number, Result, fail};
use crate::base::normalize::{Normalize, PerChannel};
use crate::frames::{OutputType, Spec, Units};
use crate::kernel::affine::Affine;

/// Replaces a gain of 0, which no `std` can express. It is so small that the input is lost when the offset is added.
const MIN_GAIN: f64 = 1e-20;

/// Checks the spec that feeds a scaler or a layer.
pub fn check_fed_by(fed_by: &Spec) -> Result<()> {
    fed_by.check_as("fed_by", OutputType::Float32)
}

/// Composes the normalisation of `fed_by` with the affine transform of each channel.
pub fn fuse(fed_by: &Spec, affine_of: &dyn Fn(usize) -> Affine) -> Result<Normalize> {
    let (before, channels) = (fed_by.normalize.as_ref(), fed_by.color.channels());
    let (mut means, mut stds) = (vec![0.0; channels], vec![0.0; channels]);
    for channel in 0..channels {
        let affine = affine_of(channel);
        if affine != Affine::IDENTITY && fed_by.pad.as_ref().is_some_and(|pad| pad.units == Units::Tensor) {
            fail!(Unsupported, "`fed_by.pad.units` must be 'pixel' for the padding to be scaled too, but is 'tensor'");
        }
        let (mean, std) = before.map_or((0.0, 1.0), |before| (before.mean.get(channel), before.std.get(channel)));
        let gain = if affine.gain.abs() < MIN_GAIN { MIN_GAIN } else { affine.gain };
        let (mean, std) = (mean + std * (affine.center - affine.offset / gain), std / gain);
        if !(mean as f32).is_finite() || !(std as f32).is_normal() {
            let (mean, std) = (Number(mean), Number(std));
            fail!(Unsupported, "channel {channel} needs a mean of {mean} and a std of {std}, which do not fit float32");
        }
        (means[channel], stds[channel]) = (mean, std);
    }
    Ok(Normalize { scale: before.map_or(1.0, |before| before.scale), mean: PerChannel(means), std: PerChannel(stds) })
}
