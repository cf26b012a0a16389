//! Sampling random boxes as torchvision does. The order of the draws must not change, or stored seeds would give other
//! results.

use crate::base::geometry::{Rect, Size};
use crate::base::rng::Rng;

/// Random sides of a box: its area is a uniform fraction of `area` in the range `scale`, and the ratio of the first
/// side to the second is log-uniform.
pub fn random_sides(area: u64, scale: [f64; 2], ratio: [f64; 2], rng: &mut Rng) -> [usize; 2] {
    let area = rng.between(scale) * area as f64;
    let ratio = libm::exp(rng.between(ratio.map(libm::log)));
    [area * ratio, area / ratio].map(|square| square.sqrt().round_ties_even() as usize)
}

/// A box of `size` at a uniformly random position inside `bounds`.
pub fn random_position(size: Size, bounds: Size, rng: &mut Rng) -> Rect {
    let y = rng.up_to(bounds.height - size.height);
    Rect { x: rng.up_to(bounds.width - size.width), y, ..size.rect() }
}

/// The box of `RandomResizedCrop`.
pub fn resized_crop(frame: Size, scale: [f64; 2], ratio: [f64; 2], rng: &mut Rng) -> Rect {
    for _ in 0..10 {
        let [width, height] = random_sides(frame.area(), scale, ratio, rng);
        if width > 0 && height > 0 && frame.contains(Size { width, height }) {
            return random_position(Size { width, height }, frame, rng);
        }
    }
    // The fallback: the largest centred box whose aspect ratio is allowed.
    let ([narrowest, widest], Size { mut width, mut height }) = (ratio, frame);
    let side = |length: f64| (length.round_ties_even() as usize).max(1);
    match width as f64 / height as f64 {
        ratio if ratio < narrowest => height = side(width as f64 / narrowest),
        ratio if ratio > widest => width = side(height as f64 * widest),
        _ => {}
    }
    Rect { x: (frame.width - width) / 2, y: (frame.height - height) / 2, width, height }
}
