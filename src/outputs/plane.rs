//! Reading a model's output as float32, whatever its element type.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};

use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::memory::zeroed;
use crate::base::tensor::{DType, Dims, TensorRef};
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::simd::{I16x8, U8x16};

/// The size of a tensor that is one plane, `[..., h, w]`, within the limits of a picture. It may be empty.
pub fn plane_size(tensor: &TensorRef) -> Result<Size> {
    let (name, dims) = (tensor.name, Dims(tensor.dims));
    match *tensor.dims {
        [ref outer @ .., height, width] if outer.iter().all(|&len| len == 1) => {
            Size::new(width.max(1), height.max(1)).check_picture(&name)?;
            Ok(Size { width, height })
        }
        _ => fail!(InvalidArgument, "{name}.dims must be one plane, [h, w] or [1, ..., h, w], but is {dims}"),
    }
}

/// All the elements of a tensor, in groups such as `[f32; 4]` if `T` is one. Their count must be a multiple of that.
pub fn floats_of<T: Pod>(tensor: &TensorRef) -> Result<Vec<T>> {
    let mut floats = zeroed(tensor.count() / (size_of::<T>() / size_of::<f32>()))?;
    tensor.read_as(DType::Float32, 0, cast_slice_mut(&mut floats));
    Ok(floats)
}

/// Reads `len` elements from index `start`, and fills the rest of `blocks` with NaN.
pub fn read_blocks(tensor: &TensorRef, start: usize, len: usize, blocks: &mut [Floats]) {
    /// The elements that are staged at once.
    const CHUNK: usize = 128 * BLOCK;
    let (dtype, size) = (tensor.dtype, tensor.dtype.size());
    // Masks and labels come in these types, so they have a vectorised conversion.
    if matches!(dtype, DType::Uint8 | DType::Bool | DType::Uint16) {
        let mut staging = [U8x16::zeroed(); 2 * CHUNK / BLOCK];
        for (first, blocks) in (0..len).step_by(CHUNK).zip(blocks.chunks_mut(CHUNK / BLOCK)) {
            tensor.read_as(dtype, start + first, &mut cast_slice_mut(&mut staging)[..size * CHUNK.min(len - first)]);
            if size == 1 {
                blocks.iter_mut().zip(&staging).for_each(|(block, bytes)| *block = cast(bytes.to_f32()));
            } else {
                let words: &[[I16x8; 2]] = cast_slice(&staging);
                blocks.iter_mut().zip(words).for_each(|(block, [a, b])| *block = cast([a.to_f32(), b.to_f32()]));
            }
        }
    } else {
        tensor.read_as(DType::Float32, start, cast_slice_mut(&mut blocks.as_flattened_mut()[..len]));
    }
    blocks.as_flattened_mut()[len..].fill(f32::NAN);
}
