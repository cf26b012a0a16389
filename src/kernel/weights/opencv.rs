//! `cv2.resize`, as the x86-64 wheels of OpenCV 5 compute it.

use std::f64::consts::FRAC_PI_4;

use super::convention::Filter;
use super::table::{Arithmetic, Axis, Table, per_axis};
use super::{filters, pillow};

/// The tables for uint8 input.
pub(super) fn tables(filter: Filter, axes: &[Axis; 2]) -> ([Table; 2], Arithmetic) {
    let rounded = Arithmetic::Float { round: true };
    match filter {
        Filter::Nearest => {
            (per_axis(axes, &|a| Table::single_tap(a, &mut |i| (i as f64 * scale(a)) as usize)), Arithmetic::FixedPoint)
        }
        Filter::NearestExact => (per_axis(axes, &pillow::nearest), Arithmetic::FixedPoint),
        Filter::Bicubic => (per_axis(axes, &cubic), rounded),
        Filter::Lanczos => (per_axis(axes, &lanczos), Arithmetic::WideFixedPoint),
        Filter::Area if axes.iter().any(|axis| axis.output > axis.input) => linear(axes, area_upscale_position),
        Filter::Area => match axes.each_ref().map(integer_scale) {
            [Some(2), Some(2)] => linear(axes, position),
            [Some(x), Some(y)] => (per_axis(axes, &integer_area), Arithmetic::BoxMean { scale: 1.0 / (x * y) as f32 }),
            _ => (per_axis(axes, &area), rounded),
        },
        _ => linear(axes, position),
    }
}

/// The tables for float32 input, for any filter but the nearest ones.
pub(super) fn float_tables(filter: Filter, axes: &[Axis; 2]) -> [Table; 2] {
    if filter == Filter::Area && axes.iter().all(|axis| axis.output <= axis.input) {
        return per_axis(axes, &area);
    }
    if filter == Filter::Lanczos {
        return per_axis(axes, &|axis| {
            Table::float(axis, &|i, weights| {
                let (j, t) = position(axis, i);
                weights.extend(lanczos_weights(t).map(f64::from));
                axis.clamp_to_edge(j - 3, weights)
            })
        });
    }
    // The wheels call Intel IPP if the input is at least as large as the kernel, and IPP computes positions in float64.
    let is_ipp = axes.iter().all(|axis| axis.input >= if filter == Filter::Bicubic { 4 } else { 2 });
    per_axis(axes, &|axis| {
        Table::float(axis, &|i, weights| {
            let x = (i as f64 + 0.5) * axis.scale() - 0.5;
            let (j, t) = if filter == Filter::Area { area_upscale_position(axis, i) } else { position(axis, i) };
            let (j, t) =
                if is_ipp && filter != Filter::Area { (x.floor() as i32, x - x.floor()) } else { (j, t.into()) };
            if filter == Filter::Bicubic {
                weights.extend(filters::bicubic_weights(t));
                return axis.clamp_to_edge(j - 1, weights);
            }
            weights.extend([1.0 - t, t]);
            axis.clamp_to_edge(j, weights)
        })
    })
}

/// The input's length over the output's. OpenCV takes the reciprocal of the inverse ratio, which rounds differently.
fn scale(axis: &Axis) -> f64 {
    1.0 / (axis.output as f64 / axis.input as f64)
}

/// The downscale factor, if it is an integer.
fn integer_scale(axis: &Axis) -> Option<usize> {
    let whole = scale(axis).round_ties_even();
    ((scale(axis) - whole).abs() < f64::EPSILON).then_some(whole as usize)
}

/// A weight in fixed point, with OpenCV's 11 fraction bits.
fn to_fixed_point(weight: f32) -> i32 {
    (weight * 2048.0).round_ties_even() as i32
}

/// The source position of output `i`, as an integer index and a fraction.
fn position(axis: &Axis, i: usize) -> (i32, f32) {
    let x = ((i as f64 + 0.5) * scale(axis) - 0.5) as f32;
    (x.floor() as i32, x - x.floor())
}

/// The same for `INTER_AREA` when it upscales, which OpenCV does with two linear taps.
fn area_upscale_position(axis: &Axis, i: usize) -> (i32, f32) {
    let j = (i as f64 * scale(axis)).floor();
    let t = ((i + 1) as f64 - (j + 1.0) * (axis.output as f64 / axis.input as f64)) as f32;
    (j as i32, if t <= 0.0 { 0.0 } else { t - t.floor() })
}

fn linear([x, y]: &[Axis; 2], position: fn(&Axis, usize) -> (i32, f32)) -> ([Table; 2], Arithmetic) {
    // At the left and right edge, OpenCV clamps the position, which leaves a single tap. At the top and bottom it
    // applies both weights to the replicated row, which rounds differently.
    let table = |axis: &Axis, clamp_position: bool| {
        let last = axis.input as i32 - 1;
        Table::build(axis, &mut |i, taps| {
            let (j, t) = match position(axis, i) {
                (j, _) if clamp_position && !(0..last).contains(&j) => (j.clamp(0, last), 0.0),
                inside => inside,
            };
            taps.extend([1.0 - t, t].map(to_fixed_point));
            j
        })
    };
    ([table(x, true), table(y, false)], Arithmetic::OpenCvLinear)
}

/// The wheels call the closed-source Intel IPP for this filter. Plain float32 agrees with it except at rare rounding
/// ties.
fn cubic(axis: &Axis) -> Table {
    Table::float(axis, &|i, weights| {
        let x = (i as f64 + 0.5) * axis.scale() - 0.5;
        weights.extend(filters::bicubic_weights(x - x.floor()));
        axis.clamp_to_edge(x.floor() as i32 - 1, weights)
    })
}

fn lanczos(axis: &Axis) -> Table {
    Table::build(axis, &mut |i, taps| {
        let (j, t) = position(axis, i);
        taps.extend(lanczos_weights(t).map(to_fixed_point));
        axis.clamp_to_edge(j - 3, taps)
    })
}

/// The eight weights of `INTER_LANCZOS4`, at a fraction `t` past the fourth tap.
fn lanczos_weights(t: f32) -> [f32; 8] {
    // sin(πx) differs between taps only in sign, and normalising cancels the rest of it.
    let weights: [f32; 8] = std::array::from_fn(|tap| match t + 3.0 - tap as f32 {
        x if x.abs() < 1e-6 => 1e30,
        x => {
            let angle = f64::from(-x) * FRAC_PI_4;
            (libm::sin(angle) / (angle * angle)) as f32 * if tap % 2 == 0 { 1.0 } else { -1.0 }
        }
    });
    let norm = 1.0 / weights.iter().sum::<f32>();
    weights.map(|weight| weight * norm)
}

/// `INTER_AREA` for an integer downscale: a box filter with weights of 1.
fn integer_area(axis: &Axis) -> Table {
    let block = axis.input / axis.output;
    Table::build(axis, &mut |i, taps| {
        taps.resize(block, 1);
        (i * block) as i32
    })
}

/// `INTER_AREA` for any other downscale: each input is weighted by its overlap with the output.
fn area(axis: &Axis) -> Table {
    let scale = scale(axis);
    Table::float(axis, &|i, weights| {
        let from = i as f64 * scale;
        let (to, cell) = (from + scale, scale.min(axis.input as f64 - from));
        let last = to.floor().min(axis.input as f64 - 1.0);
        let first = from.ceil().min(last);
        let has_partial_first = first - from > 1e-3;
        weights.extend(has_partial_first.then_some((first - from) / cell));
        weights.extend((first as i32..last as i32).map(|_| 1.0 / cell));
        weights.extend((to - last > 1e-3).then_some((to - last).min(1.0).min(cell) / cell));
        first as i32 - i32::from(has_partial_first)
    })
}
