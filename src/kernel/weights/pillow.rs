//! `PIL.Image.resize` on 8-bit images.

use super::{Axis, Kernel, Table, curves};
use crate::geometry::Size;

pub fn table(kernel: Kernel, axis: &Axis) -> Table {
    if axis.input == axis.output {
        return Table::identity(axis);
    }
    if kernel == Kernel::Nearest {
        return nearest(axis);
    }
    let scale = axis.scale();
    Table::fixed(axis, 22, &|i, weights| {
        curves::antialiased(kernel, (i as f64 + 0.5) * scale, scale, axis.input, weights)
    })
}

/// The position is a running sum, which rounds otherwise than a product at ties.
pub fn nearest(axis: &Axis) -> Table {
    let scale = axis.scale();
    let mut next = (0..axis.wanted.start).fold(scale * 0.5, |position, _| position + scale);
    Table::pick(axis, &mut |_| {
        let position = next;
        next += scale;
        position as usize
    })
}

/// Pillow 13 starts with the rows where that removes much more than starting with the columns.
pub fn goes_vertical_first(input: Size, output: Size) -> bool {
    let rows = input.height as i64 - output.height as i64;
    rows > 0 && rows > 2 * (input.width as i64 - output.width as i64)
}
