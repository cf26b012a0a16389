//! Drawing parameters with the original's distributions. The order of draws is fixed: seeds must keep their meaning.

use super::options::{Options, RandAugment};
use super::params::{Op, Params, Step};
use crate::geometry::{Rect, Size};
use crate::rng::Rng;

/// Draws the transform for a clip whose frames have this size.
pub fn draw(options: &Options, frame: Size, rng: &mut Rng) -> Params {
    let steps = options.rand_augment.map(|settings| steps(settings, frame, rng)).unwrap_or_default();
    let crop = crop_box(options, frame, rng);
    let crop_end = options.motion_shift.then(|| crop_box(options, frame, rng));
    let flip = rng.chance(0.5) && options.random_flip;
    let erase = if rng.chance(options.erase_probability) { erase_box(options.crop_size, rng) } else { None };
    Params { steps, crop, crop_end, flip, erase: erase.into_iter().collect(), noise_seed: rng.word() }
}

fn steps(settings: RandAugment, frame: Size, rng: &mut Rng) -> Vec<Step> {
    let mut steps = Vec::new();
    for _ in 0..settings.ops {
        let op = Op::ALL[rng.up_to(Op::ALL.len() - 1)];
        if !rng.chance(0.5) {
            continue;
        }
        let level = (settings.magnitude + settings.magnitude_std * rng.normals()[0]).clamp(0.0, 10.0) / 10.0;
        // Subtracting from 0 keeps a negative zero out, which JSON would not bring back.
        let signed = if rng.chance(0.5) { 0.0 - level } else { level };
        let arg = match op {
            Op::AutoContrast | Op::Equalize | Op::Invert => 0.0,
            Op::Rotate => signed * 30.0,
            Op::Posterize => 4.0 - (level * 4.0).trunc(),
            Op::Solarize => 256.0 - (level * 256.0).trunc(),
            Op::SolarizeAdd => (level * 110.0).trunc(),
            Op::Color | Op::Contrast | Op::Brightness | Op::Sharpness => 1.0 + signed * 0.9,
            Op::ShearX | Op::ShearY => signed * 0.3,
            Op::TranslateX => signed * 0.45 * frame.width as f64,
            Op::TranslateY => signed * 0.45 * frame.height as f64,
        };
        steps.push(Step { op, arg });
    }
    steps
}

/// The sides of a box with a uniform share of `area`, and a log-uniform ratio of the first side to the second.
fn sides(area: u64, share: [f64; 2], ratio: [f64; 2], rng: &mut Rng) -> [usize; 2] {
    let area = rng.between(share) * area as f64;
    let ratio = libm::exp(rng.between(ratio.map(libm::log)));
    [area * ratio, area / ratio].map(|square| square.sqrt().round_ties_even() as usize)
}

fn place(size: Size, bounds: Size, rng: &mut Rng) -> Rect {
    let y = rng.up_to(bounds.height - size.height);
    Rect { x: rng.up_to(bounds.width - size.width), y, ..size.rect() }
}

fn crop_box(options: &Options, frame: Size, rng: &mut Rng) -> Rect {
    for _ in 0..10 {
        let [width, height] = sides(frame.area(), options.crop_scale, options.crop_ratio, rng);
        if width > 0 && height > 0 && frame.holds(Size { width, height }) {
            return place(Size { width, height }, frame, rng);
        }
    }
    // The largest centred box whose ratio is allowed.
    let ([narrowest, widest], Size { mut width, mut height }) = (options.crop_ratio, frame);
    let side = |length: f64| (length.round_ties_even() as usize).max(1);
    match width as f64 / height as f64 {
        ratio if ratio < narrowest => height = side(width as f64 / narrowest),
        ratio if ratio > widest => width = side(height as f64 * widest),
        _ => {}
    }
    Rect { x: (frame.width - width) / 2, y: (frame.height - height) / 2, width, height }
}

fn erase_box(side: usize, rng: &mut Rng) -> Option<Rect> {
    let output = Size::square(side);
    let mut attempts = (0..100).map(|_| sides(output.area(), [0.02, 1.0 / 3.0], [0.3, 1.0 / 0.3], rng));
    let [height, width] = attempts.find(|&[height, width]| height < side && width < side)?;
    (width > 0 && height > 0).then(|| place(Size { width, height }, output, rng))
}
