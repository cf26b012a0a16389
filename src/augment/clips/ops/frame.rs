//! The planar frame that RandAugment works on, and the pixels of it that affect the output.

use std::ops::Range;

use crate::base::geometry::{Rect, Size};
use crate::kernel::BLOCK;

/// Three contiguous planes, followed by padding so that a vector load at any pixel stays in bounds.
pub struct PlanarFrame<'a> {
    pub bytes: &'a mut [u8],
    pub size: Size,
}

impl PlanarFrame<'_> {
    /// The bytes of a frame, padding included.
    pub fn bytes_for(size: Size) -> usize {
        3 * size.area() as usize + 2 * BLOCK
    }

    pub fn area(&self) -> usize {
        self.size.width * self.size.height
    }
}

/// The pixels of a frame that must be computed: the Cartesian product of `rows` and `columns`.
#[derive(Clone)]
pub struct NeededPixels {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

impl NeededPixels {
    pub fn all_of(rect: Rect) -> Self {
        Self { rows: rect.rows().collect(), columns: rect.columns().collect() }
    }

    pub fn bounds(&self) -> Rect {
        let span = |list: &[usize]| list[0]..list[list.len() - 1] + 1;
        Rect::spanning(span(&self.columns), span(&self.rows))
    }

    /// For each needed row, its index range in a plane, from the first needed column to the last.
    pub fn runs(&self, size: Size) -> impl Iterator<Item = Range<usize>> {
        let columns = self.bounds().columns();
        self.rows.iter().map(move |y| y * size.width + columns.start..y * size.width + columns.end)
    }
}
