//! A frame that RandAugment works on, and the pixels of it that matter.

use std::ops::Range;

use crate::geometry::{Rect, Size};
use crate::kernel::BLOCK;

/// Three planes with no gaps between them. Spare bytes follow the last, so that a whole vector can be read anywhere.
pub struct PlanarFrame<'a> {
    pub bytes: &'a mut [u8],
    pub size: Size,
}

impl PlanarFrame<'_> {
    /// The memory for a frame, spare bytes included.
    pub fn bytes_for(size: Size) -> usize {
        3 * size.area() as usize + 2 * BLOCK
    }

    pub fn area(&self) -> usize {
        self.size.width * self.size.height
    }
}

/// The pixels of a frame that must be right: those in one of the rows and one of the columns.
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

    /// Each row's samples in a plane, from the first needed column to the last.
    pub fn runs(&self, size: Size) -> impl Iterator<Item = Range<usize>> {
        let columns = self.bounds().columns();
        self.rows.iter().map(move |y| y * size.width + columns.start..y * size.width + columns.end)
    }
}
