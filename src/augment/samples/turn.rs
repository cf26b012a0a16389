//! Flipping and turning a plane that is in memory.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use crate::buffer::Output;
use crate::error::Result;
use crate::geometry::{Orientation, Size, flipped};
use crate::kernel::BLOCK;
use crate::kernel::planes::gather;
use crate::kernel::transpose::{Tile, mirror};
use crate::memory::Scratch;
use crate::simd::U8x16;

/// How many bytes past its end a plane may be read.
pub const SLACK: usize = BLOCK;

/// Turns a plane of bytes, 16 rows of the result at a time.
pub fn turn_bytes(
    plane: &[u8],
    stored: Size,
    turn: Orientation,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let Size { width, height } = turn.turn(stored);
    let blocks = width.div_ceil(BLOCK);
    let [band, finished] = scratch.split([BLOCK * blocks * size_of::<U8x16>(), BLOCK * width])?;
    let band: &mut [U8x16] = cast_slice_mut(band);
    for top in (0..height).step_by(BLOCK) {
        if turn.transpose {
            for block in 0..blocks {
                let column = |i: usize| &plane[(block * BLOCK + i).min(width - 1) * stored.width + top..][..BLOCK];
                U8x16::transpose(&from_fn(|i| pod_read_unaligned(column(i))), &mut band[block..], blocks);
            }
        }
        let count = BLOCK.min(height - top);
        for (i, row) in band.chunks_exact_mut(blocks).take(count).enumerate() {
            if !turn.transpose {
                cast_slice_mut(row)[..width].copy_from_slice(&plane[(top + i) * width..][..width]);
            }
            if turn.reverse_x {
                mirror(row, width);
            }
            let place = flipped(i, count, turn.reverse_y);
            finished[place * width..][..width].copy_from_slice(&cast_slice(row)[..width]);
        }
        let first = if turn.reverse_y { height - top - count } else { top };
        output.write(first * width, &finished[..count * width]);
    }
    Ok(())
}

/// Turns a plane whose elements have `size` bytes each, a row of the result at a time.
pub fn turn_elements(
    plane: &[u8],
    size: usize,
    stored: Size,
    turn: Orientation,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let result = turn.turn(stored);
    let (step_x, step_y) = if turn.transpose { (stored.width, 1) } else { (1, stored.width) };
    let [indices, row] = scratch.split([result.width * size_of::<i32>(), result.width * size])?;
    let indices: &mut [i32] = cast_slice_mut(indices);
    for (x, index) in indices.iter_mut().enumerate() {
        *index = (step_x * flipped(x, result.width, turn.reverse_x)) as i32;
    }
    for y in 0..result.height {
        let first = step_y * flipped(y, result.height, turn.reverse_y);
        gather(size, &plane[first * size..], indices, row);
        output.write(y * row.len(), row);
    }
    Ok(())
}
