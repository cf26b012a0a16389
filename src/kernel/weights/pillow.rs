//! `PIL.Image.resize` on 8-bit images.

use super::convention::Filter;
use super::filters;
use super::table::{Axis, Table};
use crate::base::geometry::Size;

pub(super) fn table(filter: Filter, axis: &Axis) -> Table {
    if axis.input == axis.output {
        return Table::identity(axis);
    }
    scaled_table(filter, axis, 0.0, axis.scale())
}

/// The table for one axis of the `box` argument, from `start` to `end`. Its taps may read outside the box.
pub(super) fn table_of_box(filter: Filter, axis: &Axis, start: f32, end: f32) -> Table {
    scaled_table(filter, axis, start.into(), f64::from(end - start) / axis.output as f64)
}

fn scaled_table(filter: Filter, axis: &Axis, start: f64, scale: f64) -> Table {
    if filter == Filter::Nearest {
        return nearest_from(axis, start, scale);
    }
    Table::fixed(axis, 22, &|i, weights| {
        filters::antialiased(filter, start + (i as f64 + 0.5) * scale, scale, axis.input, weights)
    })
}

pub(super) fn nearest(axis: &Axis) -> Table {
    nearest_from(axis, 0.0, axis.scale())
}

/// Pillow accumulates the position by repeated addition. Multiplying would pick the other pixel at some ties.
fn nearest_from(axis: &Axis, start: f64, scale: f64) -> Table {
    let mut next = (0..axis.wanted.start).fold(start + scale * 0.5, |position, _| position + scale);
    Table::single_tap(axis, &mut |_| {
        let position = next;
        next += scale;
        position as usize
    })
}

/// Pillow 13 resizes vertically first if the picture loses over twice as many rows as it loses columns.
pub(super) fn goes_vertical_first(input: Size, output: Size) -> bool {
    let rows = input.height as i64 - output.height as i64;
    rows > 0 && rows > 2 * (input.width as i64 - output.width as i64)
}
