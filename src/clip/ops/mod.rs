//! RandAugment's operations in Pillow's exact arithmetic, on planar frames, and only where a result is wanted.

pub mod affine;
pub mod enhance;
pub mod lookup;

use std::ops::Range;

use crate::geometry::{Rect, Size};
use crate::kernel::BLOCK;

/// Three planes with no gaps. A block can be read from any sample, since spare bytes follow the last.
pub struct Frame<'a> {
    pub bytes: &'a mut [u8],
    pub size: Size,
}

impl Frame<'_> {
    /// The memory for a frame, spare bytes included.
    pub fn bytes_for(size: Size) -> usize {
        3 * size.area() as usize + 2 * BLOCK
    }

    fn area(&self) -> usize {
        self.size.width * self.size.height
    }
}

/// The pixels of a frame that must be right: those in one of the rows and one of the columns.
#[derive(Clone)]
pub struct Wanted {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

impl Wanted {
    pub fn all_of(rect: Rect) -> Self {
        Self { rows: rect.rows().collect(), columns: rect.columns().collect() }
    }

    pub fn bounds(&self) -> Rect {
        let span = |list: &[usize]| list[0]..list[list.len() - 1] + 1;
        Rect::spanning(span(&self.columns), span(&self.rows))
    }

    /// Each row's samples in a plane, from the first wanted column to the last.
    fn runs(&self, size: Size) -> impl Iterator<Item = Range<usize>> {
        let columns = self.bounds().columns();
        self.rows.iter().map(move |y| y * size.width + columns.start..y * size.width + columns.end)
    }
}
