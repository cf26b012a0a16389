//! Chunks in and out of working memory.

use bytemuck::{cast_slice, cast_slice_mut};

use super::traversal::Chunk;
use super::workspace::Workspace;
use crate::buffer::Output;
use crate::kernel::linear;
use crate::tensor::{DType, TensorRef, is_nodata};

/// Holds one chunk of a tensor at a time. The slices that it lends are padded to a multiple of 16, with any values.
pub struct Reader<'a> {
    pub(super) tensor: &'a TensorRef<'a>,
    nodata: Option<f64>,
    /// Another value that marks a gap, which is read as `nodata`.
    alias: Option<f64>,
    in_f32: &'a mut [f32],
    in_f64: &'a mut [f64],
}

impl<'a> Reader<'a> {
    /// For `tensor`, in which `nodata` marks a gap.
    pub fn new(tensor: &'a TensorRef<'a>, nodata: Option<f64>, space: &mut Workspace<'a>) -> Self {
        let nodata = nodata.map(|value| tensor.dtype.as_stored(value));
        let capacity = space.traversal.capacity();
        Self { tensor, nodata, alias: None, in_f32: space.take(capacity), in_f64: space.take(capacity) }
    }

    /// The same, where `value` marks a gap too.
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        match (self.nodata, value.map(|value| self.tensor.dtype.as_stored(value))) {
            (None, nodata) => Self { nodata, ..self },
            (Some(nodata), alias) => Self { alias: alias.filter(|&alias| !is_nodata(alias, nodata)), ..self },
        }
    }

    /// The tensor's element type.
    pub fn dtype(&self) -> DType {
        self.tensor.dtype
    }

    /// The value that marks a gap, as the tensor holds it.
    pub fn nodata(&self) -> Option<f64> {
        self.nodata
    }

    /// Reads a chunk of a float32 or uint8 tensor.
    pub fn read_f32(&mut self, chunk: Chunk) -> &mut [f32] {
        let in_f32 = &mut self.in_f32[..chunk.len.next_multiple_of(16)];
        if self.tensor.dtype == DType::Uint8 {
            let levels = cast_slice_mut(self.in_f64);
            self.tensor.data.read(chunk.start, &mut levels[..chunk.len]);
            linear::widen_levels(levels, in_f32);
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
            linear::widen(&self.in_f32[..len], self.in_f64);
        } else if self.tensor.dtype == DType::Uint16 {
            let words: &mut [u16] = cast_slice_mut(self.in_f32);
            self.tensor.data.read(chunk.start * size_of::<u16>(), cast_slice_mut(&mut words[..chunk.len]));
            linear::widen_words(&words[..len], self.in_f64);
        } else {
            self.tensor.read(chunk.start, &mut self.in_f64[..chunk.len]);
        }
        if let Some((alias, nodata)) = self.alias.zip(self.nodata) {
            self.in_f64[..len].iter_mut().filter(|value| is_nodata(**value, alias)).for_each(|value| *value = nodata);
        }
        &mut self.in_f64[..len]
    }

    /// Writes the slice that [`Self::read_f32`] lent, with the caller's changes, to the chunk's place in `output`.
    pub fn write_f32(&self, chunk: Chunk, output: &mut dyn Output) {
        output.write(chunk.start * size_of::<f32>(), cast_slice(&self.in_f32[..chunk.len]));
    }

    /// The same for [`Self::read_f64`], rounded to float32.
    pub fn write_f64(&mut self, chunk: Chunk, output: &mut dyn Output) {
        linear::narrow(&self.in_f64[..chunk.len.next_multiple_of(16)], self.in_f32);
        self.write_f32(chunk, output);
    }
}
