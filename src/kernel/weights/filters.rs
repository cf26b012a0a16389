//! The filter kernels as continuous functions. The order of operations is the libraries' own, since it decides how
//! weights round.

use std::f64::consts::PI;

use super::convention::Filter;

/// Keys' cubic with parameter `a`.
pub fn cubic(x: f64, a: f64) -> f64 {
    match x.abs() {
        x if x < 1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x if x < 2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}

/// The four bicubic weights of OpenCV, and of torch without antialiasing, at a fraction `t` past the second tap.
pub fn bicubic_weights(t: f64) -> [f64; 4] {
    [t + 1.0, t, 1.0 - t, 2.0 - t].map(|x| cubic(x, -0.75))
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { libm::sin(x * PI) / (x * PI) }
}

/// Pillow's kernel for a filter, and its support radius.
fn kernel(filter: Filter) -> (fn(f64) -> f64, f64) {
    match filter {
        Filter::Box => (|x| f64::from(x > -0.5 && x <= 0.5), 0.5),
        Filter::Hamming => (hamming, 1.0),
        Filter::Bicubic => (|x| cubic(x, -0.5), 2.0),
        Filter::Lanczos => (|x| if (-3.0..3.0).contains(&x) { sinc(x) * sinc(x / 3.0) } else { 0.0 }, 3.0),
        _ => (|x| (1.0 - x.abs()).max(0.0), 1.0),
    }
}

fn hamming(x: f64) -> f64 {
    match x.abs() {
        0.0 => 1.0,
        x if x < 1.0 => sinc(x) * (f64::from(0.54_f32) + f64::from(0.46_f32) * libm::cos(x * PI)),
        _ => 0.0,
    }
}

/// Appends the weights of an antialiasing kernel at `center`, and returns the index of its first input. The kernel is
/// widened by `scale` when downscaling, truncated to the `input` samples, and normalised to a sum of 1.
pub fn antialiased(filter: Filter, center: f64, scale: f64, input: usize, weights: &mut Vec<f64>) -> i32 {
    let (kernel, radius) = kernel(filter);
    let stretch = scale.max(1.0);
    let start = ((center - radius * stretch + 0.5) as i32).min(input as i32 - 1).max(0);
    let end = ((center + radius * stretch + 0.5) as i32).min(input as i32).max(start + 1);
    weights.extend((start..end).map(|j| kernel((f64::from(j) - center + 0.5) * (1.0 / stretch))));
    let sum: f64 = weights.iter().sum();
    if sum != 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= sum);
    }
    start
}
