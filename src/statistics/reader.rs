//! Tiles in and out of wasm memory.

use bytemuck::{cast_slice, cast_slice_mut};
use half::f16;

use super::{Tile, Workspace};
use crate::buffer::Output;
use crate::kernel::linear;
use crate::tensor::{DType, Tensor};

/// Holds one tile of a tensor at a time. The slices that it lends run on to a multiple of 16, with any values.
pub struct Reader<'a> {
    pub(super) tensor: &'a Tensor<'a>,
    nodata: Option<f64>,
    singles: &'a mut [f32],
    doubles: &'a mut [f64],
}

impl<'a> Reader<'a> {
    /// For `tensor`, in which `nodata` marks a gap.
    #[inline(never)]
    pub fn new(tensor: &'a Tensor<'a>, nodata: Option<f64>, space: &mut Workspace<'a>) -> Self {
        // A sentinel such as -3.4e38 was rounded when it was stored.
        let nodata = nodata.map(|value| match tensor.dtype {
            DType::Float16 => f16::from_f32(value as f32).to_f64(),
            DType::Float32 => f64::from(value as f32),
            _ => value,
        });
        let room = space.tiling.room();
        Self { tensor, nodata, singles: space.take(room), doubles: space.take(room) }
    }

    /// The tensor's element type.
    pub fn dtype(&self) -> DType {
        self.tensor.dtype
    }

    /// The value that marks a gap, as the tensor holds it.
    pub fn nodata(&self) -> Option<f64> {
        self.nodata
    }

    /// Reads a tile of a float32 or uint8 tensor.
    #[inline(never)]
    pub fn singles(&mut self, tile: Tile) -> &mut [f32] {
        let singles = &mut self.singles[..tile.len.next_multiple_of(16)];
        if self.tensor.dtype == DType::Uint8 {
            let levels = cast_slice_mut(self.doubles);
            self.tensor.data.read(tile.start, &mut levels[..tile.len]);
            linear::widen_levels(levels, singles);
        } else {
            self.tensor.data.read(tile.start * size_of::<f32>(), cast_slice_mut(&mut singles[..tile.len]));
        }
        singles
    }

    /// Reads a tile of any tensor.
    #[inline(never)]
    pub fn doubles(&mut self, tile: Tile) -> &mut [f64] {
        let len = tile.len.next_multiple_of(16);
        if matches!(self.tensor.dtype, DType::Float32 | DType::Uint8) {
            self.singles(tile);
            linear::widen(&self.singles[..len], self.doubles);
        } else {
            self.tensor.read(tile.start, &mut self.doubles[..tile.len]);
        }
        &mut self.doubles[..len]
    }

    /// Writes what [`Self::singles`] lent, as it now is, to the same place in `output`.
    #[inline(never)]
    pub fn write_singles(&self, tile: Tile, output: &mut dyn Output) {
        output.write(tile.start * size_of::<f32>(), cast_slice(&self.singles[..tile.len]));
    }

    /// The same for [`Self::doubles`], rounded to float32.
    #[inline(never)]
    pub fn write_doubles(&mut self, tile: Tile, output: &mut dyn Output) {
        linear::narrow(&self.doubles[..tile.len.next_multiple_of(16)], self.singles);
        self.write_singles(tile, output);
    }
}
