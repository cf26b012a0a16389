//! `torch.nn.functional.interpolate` on the CPU, with a given size.

use super::convention::{Convention, Filter, Library};
use super::filters;
use super::table::{Arithmetic, Axis, Table, per_axis};

pub(super) fn tables(convention: Convention, axes: &[Axis; 2]) -> ([Table; 2], Arithmetic) {
    match (convention.filter, convention.library) {
        (Filter::Nearest, _) => (per_axis(axes, &|axis| nearest(axis, 0.0)), Arithmetic::FixedPoint),
        // torch has one routine for small outputs and one for the rest, and they break ties differently.
        (Filter::NearestExact, _) if axes[0].output + axes[1].output > 128 => {
            (per_axis(axes, &nearest_center), Arithmetic::FixedPoint)
        }
        (Filter::NearestExact, _) => (per_axis(axes, &|axis| nearest(axis, 0.5)), Arithmetic::FixedPoint),
        (_, Library::TorchU8) => (per_axis(axes, &|axis| fixed_point_table(convention, axis)), Arithmetic::FixedPoint),
        _ => (per_axis(axes, &|axis| trimmed_float_table(convention, axis)), Arithmetic::Float { round: false }),
    }
}

fn float32_scale(axis: &Axis) -> f32 {
    axis.input as f32 / axis.output as f32
}

fn nearest(axis: &Axis, offset: f32) -> Table {
    Table::single_tap(axis, &mut |i| ((i as f32 + offset) * float32_scale(axis)) as usize)
}

fn nearest_center(axis: &Axis) -> Table {
    Table::single_tap(axis, &mut |i| {
        let x = (f64::from(float32_scale(axis)) * (i as f64 + 0.5) - 0.5) as f32;
        (x.max(0.0) + 0.5) as usize
    })
}

/// The fixed-point table of torch's uint8 path.
fn fixed_point_table(convention: Convention, axis: &Axis) -> Table {
    if axis.input == axis.output {
        return Table::identity(axis);
    }
    let window = |i: usize, weights: &mut Vec<f64>| window(convention, axis, i, axis.scale(), |x| x, weights);
    // torch uses the most fraction bits at which the largest weight fits an i16. That is over all outputs, even those
    // that are cropped.
    let mut weights = Vec::new();
    let largest = (0..axis.output).fold(0.0, |largest: f64, i| {
        weights.clear();
        window(i, &mut weights);
        weights.iter().fold(largest, |largest, &weight| largest.max(weight))
    });
    let shift = (0..22).find(|bits| (0.5 + largest * f64::from(2 << bits)) as i32 >= 1 << 15).unwrap_or(22);
    Table::fixed(axis, shift, &window)
}

/// The table for uint8 input that is resized as float32. Zero weights can be trimmed, since no sample is NaN.
fn trimmed_float_table(convention: Convention, axis: &Axis) -> Table {
    Table::float(axis, &|i, weights| float_window(convention, axis, i, weights))
}

/// The table for an input of floats.
pub(super) fn float_table(convention: Convention, axis: &Axis) -> Table {
    let Convention { filter, antialias, align_corners, .. } = convention;
    if filter == Filter::Bilinear && !antialias && !align_corners && axis.input != axis.output {
        let scale = f64::from(float32_scale(axis));
        return Table::bilinear(axis, |i| (scale * (i as f64 + 0.5) - 0.5) as f32);
    }
    Table::float_with_zeros(axis, &|i, weights| {
        // torch skips an axis that keeps its length, except for bicubic without antialiasing.
        if axis.input == axis.output && (antialias || filter != Filter::Bicubic) {
            weights.push(1.0);
            return i as i32;
        }
        float_window(convention, axis, i, weights)
    })
}

pub(super) fn float_window(convention: Convention, axis: &Axis, i: usize, weights: &mut Vec<f64>) -> i32 {
    let scale = match (convention.align_corners, axis.output) {
        (false, _) => float32_scale(axis),
        (true, 1) => 0.0,
        (true, _) => (axis.input - 1) as f32 / (axis.output - 1) as f32,
    };
    // Coordinates are float32, rounded once as by a fused multiply-add. On large images that error shows.
    window(convention, axis, i, scale.into(), |x| f64::from(x as f32), weights)
}

/// Appends the weights of output `i`, and returns its first input. `round` rounds a coordinate to torch's precision.
fn window(
    convention: Convention,
    axis: &Axis,
    i: usize,
    scale: f64,
    round: fn(f64) -> f64,
    weights: &mut Vec<f64>,
) -> i32 {
    if convention.filter == Filter::Area {
        let (i, input, output) = (i as u64, axis.input as u64, axis.output as u64);
        let inputs = i * input / output..((i + 1) * input).div_ceil(output);
        weights.extend(inputs.clone().map(|_| 1.0 / (inputs.end - inputs.start) as f64));
        return inputs.start as i32;
    }
    let center = scale * (i as f64 + 0.5);
    if convention.antialias {
        return filters::antialiased(convention.filter, round(center), scale, axis.input, weights);
    }
    let x = if convention.align_corners { scale * i as f64 } else { center - 0.5 };
    interpolation_taps(convention.filter, round(x), axis, weights)
}

/// Appends the bilinear or bicubic weights at `x`, where 0 is the centre of the first input. Returns the index of their
/// first input.
pub(super) fn interpolation_taps(filter: Filter, x: f64, axis: &Axis, weights: &mut Vec<f64>) -> i32 {
    if filter == Filter::Bicubic {
        let (index, fraction) = split_position(x);
        weights.extend(filters::bicubic_weights(fraction));
        return axis.clamp_to_edge(index - 1, weights);
    }
    let (index, fraction) = split_position(x.max(0.0));
    weights.extend([1.0 - fraction, fraction]);
    axis.clamp_to_edge(index, weights)
}

/// Splits a position into an index and a fraction. torch floors in float32 even if the position is float64, so a
/// position just short of a pixel counts as exactly on it.
fn split_position(position: f64) -> (i32, f64) {
    let index = f64::from((position as f32).floor());
    (index as i32, (position - index).clamp(0.0, 1.0))
}
