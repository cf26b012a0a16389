//! `cv2.resize`, as the x86-64 wheels of OpenCV 5 compute it.

use std::f64::consts::FRAC_PI_4;

use super::convention::Filter;
use super::table::{Arithmetic, Axis, Table, both};
use super::{curves, pillow};

/// On uint8.
pub(super) fn tables(filter: Filter, axes: &[Axis; 2]) -> ([Table; 2], Arithmetic) {
    let rounded = Arithmetic::Float { round: true };
    match filter {
        Filter::Nearest => {
            (both(axes, &|a| Table::pick(a, &mut |i| (i as f64 * scale(a)) as usize)), Arithmetic::Bytes)
        }
        Filter::NearestExact => (both(axes, &pillow::nearest), Arithmetic::Bytes),
        Filter::Bicubic => (both(axes, &cubic), rounded),
        Filter::Lanczos => (both(axes, &lanczos), Arithmetic::Exact),
        Filter::Area if axes.iter().any(|axis| axis.output > axis.input) => linear(axes, enlarged_area_position),
        Filter::Area => match axes.each_ref().map(whole_scale) {
            [Some(2), Some(2)] => linear(axes, position),
            [Some(x), Some(y)] => (both(axes, &blocks), Arithmetic::Mean { scale: 1.0 / (x * y) as f32 }),
            _ => (both(axes, &area), rounded),
        },
        _ => linear(axes, position),
    }
}

/// On float32, for a filter that interpolates.
pub(super) fn float_tables(filter: Filter, axes: &[Axis; 2]) -> [Table; 2] {
    if filter == Filter::Area && axes.iter().all(|axis| axis.output <= axis.input) {
        return both(axes, &area);
    }
    // The wheels hand an input that holds a whole window to Intel IPP, whose positions are float64.
    let is_ipp = axes.iter().all(|axis| axis.input >= if filter == Filter::Bicubic { 4 } else { 2 });
    both(axes, &|axis| {
        Table::float(axis, &|i, weights| {
            let x = (i as f64 + 0.5) * axis.scale() - 0.5;
            let (j, t) = if filter == Filter::Area { enlarged_area_position(axis, i) } else { position(axis, i) };
            let (j, t) =
                if is_ipp && filter != Filter::Area { (x.floor() as i32, x - x.floor()) } else { (j, t.into()) };
            if filter == Filter::Bicubic {
                weights.extend(curves::sharp_cubic(t));
                return axis.fold_edges(j - 1, weights);
            }
            weights.extend([1.0 - t, t]);
            axis.fold_edges(j, weights)
        })
    })
}

/// The input's length over the output's. OpenCV takes the reciprocal of the inverse ratio, which rounds differently.
fn scale(axis: &Axis) -> f64 {
    1.0 / (axis.output as f64 / axis.input as f64)
}

fn whole_scale(axis: &Axis) -> Option<usize> {
    let whole = scale(axis).round_ties_even();
    ((scale(axis) - whole).abs() < f64::EPSILON).then_some(whole as usize)
}

fn eleven_bits(weight: f32) -> i32 {
    (weight * 2048.0).round_ties_even() as i32
}

/// The input just before an output's centre, and how far past it the centre is.
fn position(axis: &Axis, i: usize) -> (i32, f32) {
    let x = ((i as f64 + 0.5) * scale(axis) - 0.5) as f32;
    (x.floor() as i32, x - x.floor())
}

fn enlarged_area_position(axis: &Axis, i: usize) -> (i32, f32) {
    let j = (i as f64 * scale(axis)).floor();
    let t = ((i + 1) as f64 - (j + 1.0) * (axis.output as f64 / axis.input as f64)) as f32;
    (j as i32, if t <= 0.0 { 0.0 } else { t - t.floor() })
}

fn linear([x, y]: &[Axis; 2], position: fn(&Axis, usize) -> (i32, f32)) -> ([Table; 2], Arithmetic) {
    // At a side edge the window collapses to one pixel. At the top and bottom it keeps both weights on the repeated
    // row, which rounds differently.
    let table = |axis: &Axis, collapse: bool| {
        let last = axis.input as i32 - 1;
        Table::build(axis, &mut |i, taps| {
            let (j, t) = match position(axis, i) {
                (j, _) if collapse && !(0..last).contains(&j) => (j.clamp(0, last), 0.0),
                inside => inside,
            };
            taps.extend([1.0 - t, t].map(eleven_bits));
            j
        })
    };
    ([table(x, true), table(y, false)], Arithmetic::Linear)
}

/// The wheels hand this filter to Intel IPP, which is closed. Plain float32 agrees with it except at rare ties.
fn cubic(axis: &Axis) -> Table {
    Table::float(axis, &|i, weights| {
        let x = (i as f64 + 0.5) * axis.scale() - 0.5;
        weights.extend(curves::sharp_cubic(x - x.floor()));
        axis.fold_edges(x.floor() as i32 - 1, weights)
    })
}

fn lanczos(axis: &Axis) -> Table {
    Table::build(axis, &mut |i, taps| {
        let (j, t) = position(axis, i);
        // sin(πx) differs between taps only in sign, and normalising cancels the rest of it.
        let weights: [f32; 8] = std::array::from_fn(|tap| match t + 3.0 - tap as f32 {
            x if x.abs() < 1e-6 => 1e30,
            x => {
                let angle = f64::from(-x) * FRAC_PI_4;
                (libm::sin(angle) / (angle * angle)) as f32 * if tap % 2 == 0 { 1.0 } else { -1.0 }
            }
        });
        let norm = 1.0 / weights.iter().sum::<f32>();
        taps.extend(weights.map(|weight| eleven_bits(weight * norm)));
        axis.fold_edges(j - 3, taps)
    })
}

fn blocks(axis: &Axis) -> Table {
    let block = axis.input / axis.output;
    Table::build(axis, &mut |i, taps| {
        taps.resize(block, 1);
        (i * block) as i32
    })
}

fn area(axis: &Axis) -> Table {
    let scale = scale(axis);
    Table::float(axis, &|i, weights| {
        let from = i as f64 * scale;
        let (to, cell) = (from + scale, scale.min(axis.input as f64 - from));
        let last = to.floor().min(axis.input as f64 - 1.0);
        let first = from.ceil().min(last);
        let leads = first - from > 1e-3;
        weights.extend(leads.then_some((first - from) / cell));
        weights.extend((first as i32..last as i32).map(|_| 1.0 / cell));
        weights.extend((to - last > 1e-3).then_some((to - last).min(1.0).min(cell) / cell));
        first as i32 - i32::from(leads)
    })
}
