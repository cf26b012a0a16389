//! The input of these steps.

use ndarray::ArrayRef3;

use crate::base::buffer::{Input, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;

/// A tightly packed, interleaved RGB picture.
#[derive(Clone, Copy)]
pub struct Rgb<'a> {
    bytes: &'a dyn Input,
    pub(super) size: Size,
}

impl<'a> Rgb<'a> {
    /// Checks that `bytes` hold a picture of this size.
    pub fn new(bytes: &'a dyn Input, size: Size) -> Result<Self> {
        size.check_picture(&"picture")?;
        check_byte_len("picture", bytes, 3 * size.width * size.height)?;
        Ok(Self { bytes, size })
    }

    /// Calls `work` with an array of `[H, W, 3]` as a picture.
    pub(super) fn of_array<T>(picture: &ArrayRef3<u8>, work: impl FnOnce(Rgb) -> Result<T>) -> Result<T> {
        let (height, width, 3) = picture.dim() else {
            fail!(InvalidArgument, "`picture` must have the shape [H, W, 3], but has {:?}", picture.shape());
        };
        Size::new(width, height).check_picture(&"picture")?;
        let picture = picture.as_standard_layout();
        work(Rgb::new(&picture.as_slice().unwrap_or_default(), Size::new(width, height))?)
    }

    pub(super) fn new_row(self) -> Vec<u8> {
        vec![0; 3 * self.size.width]
    }

    /// Reads row `y` into a [`Self::new_row`], and gives its pixels.
    pub(super) fn row(self, y: usize, row: &mut [u8]) -> &[[u8; 3]] {
        self.bytes.read(y * row.len(), row);
        row.as_chunks().0
    }
}

impl std::fmt::Debug for Rgb<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rgb").field("size", &self.size).finish_non_exhaustive()
    }
}
