//! A Gaussian blur and a bilinear resize as one table, which is how OWLv2 keeps a reduction from aliasing.

use super::convention::{Blur, Convention};
use super::table::{Axis, Table, both};
use super::torch;
use crate::geometry::reflect;

pub(super) fn tables(blur: Blur, convention: Convention, axes: &[Axis; 2]) -> [Table; 2] {
    let [x, y] = axes;
    match blur {
        Blur::Scipy => both(axes, &|axis| {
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
            // transformers lists the sigmas rows first, and torchvision reads them columns first.
            [(x, y), (y, x)].map(|(axis, other)| {
                let sigma = if blurs { sigma_of(other) } else { 0.0 };
                let around = |i, weights: &mut Vec<f64>| torch::float_window(convention, axis, i, weights);
                table(axis, sigma.into(), (3.0 * sigma).ceil() as i32, &around)
            })
        }
    }
}

/// Spreads each tap that `around` gives over a bell, and reflects what leaves the axis.
fn table(axis: &Axis, sigma: f64, radius: i32, around: &dyn Fn(usize, &mut Vec<f64>) -> i32) -> Table {
    let height = |offset: i32| if offset == 0 { 1.0 } else { libm::exp(-0.5 * (f64::from(offset) / sigma).powi(2)) };
    let bell: Vec<f64> = (-radius..=radius).map(height).collect();
    let total: f64 = bell.iter().sum();
    Table::float(axis, &|i, weights| {
        let mut taps = Vec::new();
        let first = around(i, &mut taps) - radius;
        // A reflection lands at most one input further in than the window reaches.
        let start = (first - 1).max(0);
        let end = (first + (taps.len() + bell.len()) as i32).min(axis.input as i32);
        weights.resize((end - start) as usize, 0.0);
        for (input, tap) in (first..).zip(taps) {
            for (input, height) in (input..).zip(&bell) {
                weights[reflect(input, axis.input, false) - start as usize] += tap * height / total;
            }
        }
        start
    })
}
