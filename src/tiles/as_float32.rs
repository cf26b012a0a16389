//! Any tensor, read as float32.

use std::array::from_fn;

use bytemuck::cast_slice_mut;

use crate::buffer::{Buffer, Input};
use crate::error::Result;
use crate::tensor::{DType, TensorRef, element_count};

/// A tensor's elements times a scale, as the bytes of float32s. Reads must be aligned for those.
///
/// The product is rounded once, from float64. That makes a scale of `1 / 255` equal torch's division by 255.
pub(super) struct AsFloat32<'a> {
    tensor: &'a TensorRef<'a>,
    scale: f64,
    /// The result for each value of a uint8.
    table: [f32; 256],
}

impl<'a> AsFloat32<'a> {
    /// Fails if the tensor would be past the limit as float32.
    pub fn new(tensor: &'a TensorRef<'a>, scale: f64) -> Result<Self> {
        element_count(tensor.dims, DType::Float32)?;
        Ok(Self { tensor, scale, table: from_fn(|level| (level as f64 * scale) as f32) })
    }
}

impl Buffer for AsFloat32<'_> {
    fn byte_len(&self) -> usize {
        self.tensor.count() * size_of::<f32>()
    }
}

impl Input for AsFloat32<'_> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        const PIECE: usize = 4096;
        if self.tensor.dtype == DType::Float32 && self.scale == 1.0 {
            return self.tensor.data.read(offset, into);
        }
        for (index, into) in cast_slice_mut::<_, f32>(into).chunks_mut(PIECE).enumerate() {
            let start = offset / size_of::<f32>() + index * PIECE;
            if self.tensor.dtype == DType::Uint8 {
                let levels = &mut [0; PIECE][..into.len()];
                self.tensor.data.read(start, levels);
                for (slot, &mut level) in into.iter_mut().zip(levels) {
                    *slot = self.table[usize::from(level)];
                }
            } else {
                let values = &mut [0.0; PIECE][..into.len()];
                self.tensor.read(start, values);
                for (slot, value) in into.iter_mut().zip(values) {
                    *slot = (*value * self.scale) as f32;
                }
            }
        }
    }
}
