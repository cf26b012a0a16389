//! `tf.image.resize` and `tf.compat.v1.image.resize` on the CPU. Positions are float32, rounded at every step.

use super::convention::{Convention, Filter, Library};
use super::table::{Arithmetic, Axis, Table, per_axis};
use super::{filters, torch};

/// The bicubic filter reads its weights from a table that has this many steps to a pixel.
const BICUBIC_STEPS: f32 = 1024.0;

pub(super) fn tables(convention: Convention, axes: &[Axis; 2]) -> ([Table; 2], Arithmetic) {
    if convention.filter == Filter::Nearest {
        return (per_axis(axes, &|axis| nearest(convention, axis)), Arithmetic::FixedPoint);
    }
    let table = |axis: &Axis| Table::float(axis, &|i, weights| window(convention, axis, i, weights));
    (per_axis(axes, &table), Arithmetic::Float { round: false })
}

/// The distance between two outputs, in inputs.
fn scale(convention: Convention, axis: &Axis) -> f32 {
    let corner = usize::from(convention.align_corners && axis.input > 1 && axis.output > 1);
    (axis.input - corner) as f32 / (axis.output - corner) as f32
}

/// How far into a pixel its centre lies. TensorFlow 1 takes the top left corner for it, which shifts the picture.
fn center(convention: Convention) -> f32 {
    if convention.library == Library::Tensorflow1 { 0.0 } else { 0.5 }
}

fn nearest(convention: Convention, axis: &Axis) -> Table {
    Table::single_tap(axis, &mut |i| {
        let x = (i as f32 + center(convention)) * scale(convention, axis);
        if convention.align_corners { x.round() as usize } else { x as usize }
    })
}

/// Appends the weights of output `i`, and returns its first input.
fn window(convention: Convention, axis: &Axis, i: usize, weights: &mut Vec<f64>) -> i32 {
    let Convention { filter, antialias, .. } = convention;
    let (scale, center) = (scale(convention, axis), center(convention));
    let x = (i as f32 + center) * scale - center;
    match filter {
        Filter::Area => area(axis, i, scale, weights),
        _ if antialias || filter == Filter::Lanczos => {
            // These run in another operation, `ScaleAndTranslate`, which is given the inverse of the scale.
            let scale = 1.0 / (axis.output as f32 / axis.input as f32);
            let stretch = if antialias { scale } else { 1.0 };
            filters::antialiased(filter, ((i as f32 + 0.5) * scale).into(), stretch.into(), axis.input, weights)
        }
        Filter::Bicubic => {
            let x = f64::from((x * BICUBIC_STEPS).round_ties_even() / BICUBIC_STEPS);
            match convention.library {
                Library::Tensorflow1 => torch::interpolation_taps(filter, x, axis, weights),
                _ => filters::antialiased(filter, x + 0.5, 1.0, axis.input, weights),
            }
        }
        _ => torch::interpolation_taps(filter, x.into(), axis, weights),
    }
}

/// Each input is weighted by its overlap with the output.
fn area(axis: &Axis, i: usize, scale: f32, weights: &mut Vec<f64>) -> i32 {
    let (from, to) = (i as f32 * scale, (i + 1) as f32 * scale);
    weights.extend((from as i32..to.ceil() as i32).map(|input| {
        let (left, right) = (input as f32, (input + 1) as f32);
        // An output inside one input takes it whole, without the rounding error of `to - from`.
        if left < from && to < right { 1.0 } else { f64::from((right.min(to) - left.max(from)) / scale) }
    }));
    axis.clamp_to_edge(from as i32, weights)
}
