//! The tables for resizing float32 input. Their weights are always `f32` bit patterns.

use super::convention::{Convention, Library};
use super::table::{Axis, Table, per_axis};
use super::{opencv, torch};

/// The horizontal and the vertical table of `F.interpolate`, or of `cv2.resize`.
pub fn float_tables(convention: Convention, axes: &[Axis; 2]) -> [Table; 2] {
    let is_opencv = matches!(convention.library, Library::OpenCv | Library::OpenCvF32);
    if !convention.filter.is_nearest() {
        return match is_opencv {
            true => opencv::float_tables(convention.filter, axes),
            false => per_axis(axes, &|axis| torch::float_table(convention, axis)),
        };
    }
    let (mut tables, _) =
        if is_opencv { opencv::tables(convention.filter, axes) } else { torch::tables(convention, axes) };
    for table in &mut tables {
        table.weights.fill(1_f32.to_bits() as i32);
    }
    tables
}
