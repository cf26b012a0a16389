//! The tables for resizing float32, whose weights are always the bits of floats.

use super::convention::{Convention, Library};
use super::table::{Axis, Table, both};
use super::{opencv, torch};

/// The horizontal and the vertical table of `F.interpolate`, or of `cv2.resize`.
pub fn float_tables(convention: Convention, axes: &[Axis; 2]) -> [Table; 2] {
    let is_opencv = convention.library == Library::OpenCv;
    if !convention.filter.is_nearest() {
        return match is_opencv {
            true => opencv::float_tables(convention.filter, axes),
            false => both(axes, &|axis| torch::float_table(convention, axis)),
        };
    }
    let (mut tables, _) =
        if is_opencv { opencv::tables(convention.filter, axes) } else { torch::tables(convention, axes) };
    for table in &mut tables {
        table.weights.fill(1_f32.to_bits() as i32);
    }
    tables
}
