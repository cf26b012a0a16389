//! Flipping and transposing a plane in memory, which covers all rotations by a multiple of 90 degrees.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use crate::base::buffer::Output;
use crate::base::error::Result;
use crate::base::geometry::{Orientation, Size, flipped};
use crate::base::memory::Scratch;
use crate::kernel::BLOCK;
use crate::kernel::planes::gather;
use crate::kernel::transpose::{Transpose, flip_row};
use crate::simd::U8x16;

/// The padding that must follow a plane, since vector loads read past its end.
pub const TAIL_PADDING: usize = BLOCK;

/// Reorients a plane of bytes, 16 rows of the result at a time.
pub fn orient_bytes(
    plane: &[u8],
    stored: Size,
    orientation: Orientation,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let Size { width, height } = orientation.turn(stored);
    let blocks = width.div_ceil(BLOCK);
    let [band, finished] = scratch.split([BLOCK * blocks * size_of::<U8x16>(), BLOCK * width])?;
    let band: &mut [U8x16] = cast_slice_mut(band);
    for top in (0..height).step_by(BLOCK) {
        if orientation.transpose {
            for block in 0..blocks {
                let column = |i: usize| &plane[(block * BLOCK + i).min(width - 1) * stored.width + top..][..BLOCK];
                U8x16::transpose(&from_fn(|i| pod_read_unaligned(column(i))), &mut band[block..], blocks);
            }
        }
        let count = BLOCK.min(height - top);
        for (i, row) in band.chunks_exact_mut(blocks).take(count).enumerate() {
            if !orientation.transpose {
                cast_slice_mut(row)[..width].copy_from_slice(&plane[(top + i) * width..][..width]);
            }
            if orientation.reverse_x {
                flip_row(row, width);
            }
            let y = flipped(i, count, orientation.reverse_y);
            finished[y * width..][..width].copy_from_slice(&cast_slice(row)[..width]);
        }
        let first = if orientation.reverse_y { height - top - count } else { top };
        output.write(first * width, &finished[..count * width]);
    }
    Ok(())
}

/// Reorients a plane whose elements have `size` bytes each, a row of the result at a time.
pub fn orient_elements(
    plane: &[u8],
    size: usize,
    stored: Size,
    orientation: Orientation,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let result = orientation.turn(stored);
    let (stride_x, stride_y) = if orientation.transpose { (stored.width, 1) } else { (1, stored.width) };
    let [indices, row] = scratch.split([result.width * size_of::<i32>(), result.width * size])?;
    let indices: &mut [i32] = cast_slice_mut(indices);
    for (x, index) in indices.iter_mut().enumerate() {
        *index = (stride_x * flipped(x, result.width, orientation.reverse_x)) as i32;
    }
    for y in 0..result.height {
        let first = stride_y * flipped(y, result.height, orientation.reverse_y);
        gather(size, &plane[first * size..], indices, row);
        output.write(y * row.len(), row);
    }
    Ok(())
}
