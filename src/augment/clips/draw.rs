//! Sampling random parameters with the distributions of V-JEPA 2. The order of the draws must not change, or stored
//! seeds would give other results.

use super::options::{RandAugment, VideoTransformOptions};
use super::params::{ClipParams, ClipStep, Operation};
use crate::augment::crop_box::{random_position, random_sides, resized_crop};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::names::Named;
use crate::base::rng::Rng;

/// Draw number `index` of a seed, for a clip whose frames have this size. No draw depends on another.
pub fn draw_clip(options: &VideoTransformOptions, size: Size, seed: u32, index: u32) -> Result<ClipParams> {
    options.check()?;
    size.check_picture(&"size")?;
    let rng = &mut Rng::stream(seed, index);
    let ops = options.rand_augment.map(|settings| steps(settings, size, rng)).unwrap_or_default();
    let crop = resized_crop(size, options.crop_scale, options.crop_ratio, rng);
    let crop_end = options.motion_shift.then(|| resized_crop(size, options.crop_scale, options.crop_ratio, rng));
    let flip = rng.bernoulli(0.5) && options.random_flip;
    let erase = if rng.bernoulli(options.erase_probability) { erase_box(options.crop_size, rng) } else { None };
    let noise_seed = erase.map_or(0, |_| rng.next_u32());
    Ok(ClipParams { ops, crop, crop_end, flip, erase: erase.into_iter().collect(), noise_seed })
}

fn steps(settings: RandAugment, frame: Size, rng: &mut Rng) -> Vec<ClipStep> {
    let mut steps = Vec::new();
    for _ in 0..settings.ops {
        let op = Operation::ALL[rng.up_to(Operation::ALL.len() - 1)];
        if !rng.bernoulli(0.5) {
            continue;
        }
        let magnitude = (settings.magnitude + settings.magnitude_std * rng.normals()[0]).clamp(0.0, 10.0) / 10.0;
        // `-magnitude` could be -0, which would not survive being stored as JSON.
        let signed = if rng.bernoulli(0.5) { 0.0 - magnitude } else { magnitude };
        steps.push(ClipStep { op, arg: argument(op, magnitude, signed, frame) });
    }
    steps
}

/// An operation's argument at a `magnitude` from 0 to 1. Operations that have a direction use `signed`, which is the
/// magnitude with a random sign.
fn argument(op: Operation, magnitude: f64, signed: f64, frame: Size) -> Option<f64> {
    use Operation::*;
    Some(match op {
        AutoContrast | Equalize | Invert => return None,
        Rotate => signed * 30.0,
        Posterize => 4.0 - (magnitude * 4.0).trunc(),
        Solarize => 256.0 - (magnitude * 256.0).trunc(),
        SolarizeAdd => (magnitude * 110.0).trunc(),
        Color | Contrast | Brightness | Sharpness => 1.0 + signed * 0.9,
        ShearX | ShearY => signed * 0.3,
        TranslateX => signed * 0.45 * frame.width as f64,
        TranslateY => signed * 0.45 * frame.height as f64,
    })
}

/// The box of random erasing, or none if no attempt fits.
fn erase_box(side: usize, rng: &mut Rng) -> Option<Rect> {
    let output = Size::square(side);
    let mut attempts = (0..100).map(|_| random_sides(output.area(), [0.02, 1.0 / 3.0], [0.3, 1.0 / 0.3], rng));
    let [height, width] = attempts.find(|&[height, width]| height < side && width < side)?;
    (width > 0 && height > 0).then(|| random_position(Size { width, height }, output, rng))
}
