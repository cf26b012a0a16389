//! From a convention and two sizes to the tables of both axes.

use super::convention::{Convention, Library};
use super::table::{Arithmetic, Axis, Table, both};
use super::{opencv, pillow, torch};
use crate::geometry::{Rect, Size};

/// All that the passes need to know.
pub struct Resampling {
    /// Along a row.
    pub horizontal: Table,
    /// Down a column.
    pub vertical: Table,
    /// How sums are formed and rounded.
    pub arithmetic: Arithmetic,
    /// The order changes the result, because the first pass rounds. Only under [`Arithmetic::Bytes`].
    pub vertical_first: bool,
}

impl Resampling {
    /// The tables for the part `wanted` of `input` resized to `output`.
    pub fn new(convention: Convention, input: Size, output: Size, wanted: Rect) -> Self {
        let axes = [
            Axis { input: input.width, output: output.width, wanted: wanted.columns() },
            Axis { input: input.height, output: output.height, wanted: wanted.rows() },
        ];
        let ([horizontal, vertical], arithmetic) = match convention.library {
            _ if input == output => (both(&axes, &Table::identity), Arithmetic::Bytes),
            Library::Pillow | Library::Pillow12 => {
                (both(&axes, &|a| pillow::table(convention.filter, a)), Arithmetic::Bytes)
            }
            Library::TorchU8 | Library::TorchF32 => torch::tables(convention, &axes),
            Library::OpenCv => opencv::tables(convention.filter, &axes),
        };
        let vertical_first = convention.library == Library::Pillow && pillow::goes_vertical_first(input, output);
        Self { horizontal, vertical, arithmetic, vertical_first }
    }
}
