//! From a convention and two sizes to the tables of both axes.

use super::convention::{Blur, Convention, Library};
use super::table::{Arithmetic, Axis, Table, per_axis};
use super::{blurred, opencv, pillow, tensorflow, torch};
use crate::base::geometry::{Rect, Size};

/// A separable resize: the weights of both passes, and how they round.
pub struct Resampling {
    /// The weights of the horizontal pass.
    pub horizontal: Table,
    /// The weights of the vertical pass.
    pub vertical: Table,
    /// How sums are accumulated and rounded.
    pub arithmetic: Arithmetic,
    /// Whether the vertical pass runs first, which changes the result because the first pass rounds. It is only set
    /// with [`Arithmetic::FixedPoint`].
    pub vertical_first: bool,
}

impl Resampling {
    /// The tables for the part `wanted` of `input` resized to `output`.
    pub fn new(convention: Convention, input: Size, output: Size, wanted: Rect) -> Self {
        let axes = Axis::of(input, output, wanted);
        let ([horizontal, vertical], arithmetic) = match convention.library {
            _ if input == output => (per_axis(&axes, &Table::identity), Arithmetic::FixedPoint),
            Library::Pillow | Library::Pillow12 => {
                (per_axis(&axes, &|a| pillow::table(convention.filter, a)), Arithmetic::FixedPoint)
            }
            Library::TorchU8 | Library::TorchF32 => torch::tables(convention, &axes),
            Library::OpenCvF32 if !convention.filter.is_nearest() => {
                (opencv::float_tables(convention.filter, &axes), Arithmetic::Float { round: false })
            }
            Library::OpenCv | Library::OpenCvF32 => opencv::tables(convention.filter, &axes),
            Library::Tensorflow | Library::Tensorflow1 => tensorflow::tables(convention, &axes),
        };
        Self { horizontal, vertical, arithmetic, vertical_first: goes_vertical_first(convention, input, output) }
    }

    /// The same for a bilinear resize of floats that follows a blur.
    pub fn blurred(blur: Blur, convention: Convention, input: Size, output: Size, wanted: Rect) -> Self {
        let [horizontal, vertical] = blurred::tables(blur, convention, &Axis::of(input, output, wanted));
        Self { horizontal, vertical, arithmetic: Arithmetic::Float { round: false }, vertical_first: false }
    }

    /// The same for one of Pillow's conventions, and a box of `input`: its left, top, right and bottom.
    pub fn of_box(convention: Convention, input: Size, edges: [f32; 4], output: Size, wanted: Rect) -> Self {
        let ([x, y], [left, top, right, bottom]) = (Axis::of(input, output, wanted), edges);
        Self {
            horizontal: pillow::table_of_box(convention.filter, &x, left, right),
            vertical: pillow::table_of_box(convention.filter, &y, top, bottom),
            arithmetic: Arithmetic::FixedPoint,
            // Pillow decides by the size of the whole image, not of the box.
            vertical_first: goes_vertical_first(convention, input, output),
        }
    }
}

fn goes_vertical_first(convention: Convention, input: Size, output: Size) -> bool {
    convention.library == Library::Pillow && pillow::goes_vertical_first(input, output)
}
