//! A Gaussian blur and a bilinear resize, fused into one weight table. This is the antialiasing of OWLv2's processor.

use super::convention::{Blur, Convention};
use super::table::{Axis, Table, per_axis};
use super::torch;
use crate::base::geometry::reflect;

pub(super) fn tables(blur: Blur, convention: Convention, axes: &[Axis; 2]) -> [Table; 2] {
    let [x, y] = axes;
    match blur {
        Blur::Scipy => per_axis(axes, &|axis| {
            let sigma = ((axis.scale() - 1.0) / 2.0).max(0.0);
            table(axis, sigma, (4.0 * sigma + 0.5) as i32, &|i, weights| {
                let position = axis.scale() * (i as f64 + 0.5) - 0.5;
                let fraction = position - position.floor();
                weights.extend([1.0 - fraction, fraction]);
                position.floor() as i32
            })
        }),
        Blur::Torchvision => {
            let sigma_of = |axis: &Axis| (axis.input as f32 / axis.output as f32 - 1.0) / 2.0;
            let blurs = sigma_of(x) > 0.0 && sigma_of(y) > 0.0;
            // The sigmas are swapped: transformers passes them as (y, x), and torchvision reads them as (x, y).
            [(x, y), (y, x)].map(|(axis, other)| {
                let sigma = if blurs { sigma_of(other) } else { 0.0 };
                let resize_taps = |i, weights: &mut Vec<f64>| torch::float_window(convention, axis, i, weights);
                table(axis, sigma.into(), (3.0 * sigma).ceil() as i32, &resize_taps)
            })
        }
    }
}

/// Convolves the taps from `resize_taps` with a Gaussian kernel, and reflects at the borders.
fn table(axis: &Axis, sigma: f64, radius: i32, resize_taps: &dyn Fn(usize, &mut Vec<f64>) -> i32) -> Table {
    let density = |offset: i32| if offset == 0 { 1.0 } else { libm::exp(-0.5 * (f64::from(offset) / sigma).powi(2)) };
    let gaussian: Vec<f64> = (-radius..=radius).map(density).collect();
    let total: f64 = gaussian.iter().sum();
    Table::float(axis, &|i, weights| {
        let mut taps = Vec::new();
        let first = resize_taps(i, &mut taps) - radius;
        // A reflected tap lands at most one input outside the window's own range.
        let start = (first - 1).max(0);
        let end = (first + (taps.len() + gaussian.len()) as i32).min(axis.input as i32);
        weights.resize((end - start) as usize, 0.0);
        for (input, tap) in (first..).zip(taps) {
            for (input, density) in (input..).zip(&gaussian) {
                weights[reflect(input, axis.input, false) - start as usize] += tap * density / total;
            }
        }
        start
    })
}
