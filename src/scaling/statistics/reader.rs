//! Reading and writing chunks, with conversion to f32 or f64.

use bytemuck::{cast_slice, cast_slice_mut};

use super::traversal::Chunk;
use super::workspace::Workspace;
use crate::base::buffer::Output;
use crate::base::tensor::{DType, TensorRef, is_nodata};
use crate::kernel::affine;

/// Buffers one chunk of a tensor at a time. Its slices are padded to a multiple of 16 with arbitrary values.
pub struct Reader<'a> {
    pub(super) tensor: &'a TensorRef<'a>,
    nodata: Option<f64>,
    /// A second nodata value, which [`Self::read_f64`] replaces by `nodata`.
    alias: Option<f64>,
    in_f32: &'a mut [f32],
    in_f64: &'a mut [f64],
}

impl<'a> Reader<'a> {
    pub fn new(tensor: &'a TensorRef<'a>, nodata: Option<f64>, space: &mut Workspace<'a>) -> Self {
        let nodata = nodata.map(|value| tensor.dtype.as_stored(value));
        let capacity = space.traversal.capacity();
        Self { tensor, nodata, alias: None, in_f32: space.take(capacity), in_f64: space.take(capacity) }
    }

    /// Treats `value` as nodata too.
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        match (self.nodata, value.map(|value| self.tensor.dtype.as_stored(value))) {
            (None, nodata) => Self { nodata, ..self },
            (Some(nodata), alias) => Self { alias: alias.filter(|&alias| !is_nodata(alias, nodata)), ..self },
        }
    }

    pub fn dtype(&self) -> DType {
        self.tensor.dtype
    }

    /// The nodata value, rounded to the tensor's dtype.
    pub fn nodata(&self) -> Option<f64> {
        self.nodata
    }

    /// Reads a chunk of a float32 or uint8 tensor.
    pub fn read_f32(&mut self, chunk: Chunk) -> &mut [f32] {
        let in_f32 = &mut self.in_f32[..chunk.len.next_multiple_of(16)];
        if self.tensor.dtype == DType::Uint8 {
            let bytes = cast_slice_mut(self.in_f64);
            self.tensor.data.read(chunk.start, &mut bytes[..chunk.len]);
            affine::widen_u8(bytes, in_f32);
        } else {
            self.tensor.data.read(chunk.start * size_of::<f32>(), cast_slice_mut(&mut in_f32[..chunk.len]));
        }
        in_f32
    }

    /// Reads a chunk of any tensor.
    pub fn read_f64(&mut self, chunk: Chunk) -> &mut [f64] {
        let len = chunk.len.next_multiple_of(16);
        if matches!(self.tensor.dtype, DType::Float32 | DType::Uint8) {
            self.read_f32(chunk);
            affine::widen(&self.in_f32[..len], self.in_f64);
        } else if self.tensor.dtype == DType::Uint16 {
            let integers: &mut [u16] = cast_slice_mut(self.in_f32);
            self.tensor.data.read(chunk.start * size_of::<u16>(), cast_slice_mut(&mut integers[..chunk.len]));
            affine::widen_u16(&integers[..len], self.in_f64);
        } else {
            self.tensor.read(chunk.start, &mut self.in_f64[..chunk.len]);
        }
        if let Some((alias, nodata)) = self.alias.zip(self.nodata) {
            self.in_f64[..len].iter_mut().filter(|value| is_nodata(**value, alias)).for_each(|value| *value = nodata);
        }
        &mut self.in_f64[..len]
    }

    /// Writes the buffer of [`Self::read_f32`], with the caller's changes, to the chunk's position in `output`.
    pub fn write_f32(&self, chunk: Chunk, output: &mut dyn Output) {
        output.write(chunk.start * size_of::<f32>(), cast_slice(&self.in_f32[..chunk.len]));
    }

    /// The same for [`Self::read_f64`], rounded to float32.
    pub fn write_f64(&mut self, chunk: Chunk, output: &mut dyn Output) {
        affine::narrow(&self.in_f64[..chunk.len.next_multiple_of(16)], self.in_f32);
        self.write_f32(chunk, output);
    }
}
