//! A thresholded map, as a byte for each pixel.

use bytemuck::pod_read_unaligned;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::memory::zeroed;
use crate::base::tensor::TensorRef;
use crate::kernel::{BLOCK, planes};
use crate::outputs::plane::read_blocks;
use crate::simd::U8x16;

/// 1 for the foreground and 0 for the background. A margin of background surrounds it, so every pixel has eight
/// neighbours, and each row can be read in whole blocks.
pub struct Bitmap {
    pub pixels: Vec<u8>,
    pub size: Size,
    pub stride: usize,
}

impl Bitmap {
    /// The pixels of `map`, a plane of this `size`, that are above `threshold`. NaN is not.
    pub fn above(map: &TensorRef, size: Size, threshold: f32) -> Result<Self> {
        let mut row = zeroed(size.width.div_ceil(BLOCK))?;
        let stride = (row.len() + 1) * BLOCK;
        let mut bitmap = Self { pixels: zeroed((size.height + 2) * stride)?, size, stride };
        for y in 0..size.height {
            read_blocks(map, y * size.width, size.width, &mut row);
            let start = bitmap.row_start(y);
            planes::threshold(&row, threshold, bitmap.pixels[start..].as_chunks_mut().0);
        }
        Ok(bitmap)
    }

    /// The index of the first pixel of a row.
    pub fn row_start(&self, y: usize) -> usize {
        (y + 1) * self.stride + 1
    }

    /// `cv2.dilate` by a square of 2 x 2, which grows the foreground by a pixel to the right and downwards.
    pub fn dilate(&mut self) {
        // Backwards, so that each block reads only pixels that have not yet grown.
        for y in (0..self.size.height).rev() {
            let start = self.row_start(y);
            for first in (start..start + self.size.width).step_by(BLOCK).rev() {
                let block = |back: usize| pod_read_unaligned::<U8x16>(&self.pixels[first - back..][..BLOCK]);
                let grown = block(0) | block(1) | block(self.stride) | block(self.stride + 1);
                self.pixels[first..][..BLOCK].copy_from_slice(&grown.lanes());
            }
            self.pixels[start + self.size.width] = 0;
        }
    }
}
