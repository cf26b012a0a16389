//! `PIL.Image.resize` on 8-bit images.

use super::convention::Filter;
use super::curves;
use super::table::{Axis, Table};
use crate::geometry::Size;

pub(super) fn table(filter: Filter, axis: &Axis) -> Table {
    if axis.input == axis.output {
        return Table::identity(axis);
    }
    if filter == Filter::Nearest {
        return nearest(axis);
    }
    let scale = axis.scale();
    Table::fixed(axis, 22, &|i, weights| {
        curves::antialiased(filter, (i as f64 + 0.5) * scale, scale, axis.input, weights)
    })
}

/// Pillow finds each position by adding the scale to the last. Multiplying would pick the other pixel at some ties.
pub(super) fn nearest(axis: &Axis) -> Table {
    let scale = axis.scale();
    let mut next = (0..axis.wanted.start).fold(scale * 0.5, |position, _| position + scale);
    Table::pick(axis, &mut |_| {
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
