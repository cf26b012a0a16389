//! The shape of a raster or a tile.

use std::fmt;

use super::members::count;
use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;
use crate::tensor::{DType, Dims, Tensor, element_count};

/// Planes of one size, none of them empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of planes.
    pub bands: usize,
    /// The size of each.
    pub size: Size,
}

impl Shape {
    /// Reads a raster's `width`, `height` and `bands`.
    #[inline(never)]
    pub fn read(raster: &Field) -> Result<Self> {
        Ok(Self { size: Size::read(raster, limits::RASTER_SIDE)?, bands: count(raster, "bands", 1, limits::BANDS)? })
    }

    /// The shape of `[C, H, W]`. If `other_rank` is 2 or 4, then `[H, W]` or `[1, C, H, W]` will do as well.
    #[inline(never)]
    pub fn of(tensor: &Tensor, other_rank: Option<usize>) -> Result<Self> {
        let [bands, height, width] = match (tensor.dims.as_slice(), other_rank) {
            (&[bands, height, width], _) | (&[1, bands, height, width], Some(4)) => [bands, height, width],
            (&[height, width], Some(2)) => [1, height, width],
            _ => [0; 3],
        };
        if bands * height * width == 0 {
            let other = other_rank.map_or("", |rank| if rank == 2 { " or [H, W]" } else { " or [1, C, H, W]" });
            let (name, dims) = (tensor.name, Dims(&tensor.dims));
            fail!(InvalidArgument, "{name}.dims must be [C, H, W]{other} with no empty axis, but are {dims}");
        }
        Ok(Self { bands, size: Size { width, height } })
    }

    /// The shape that this raster gives for a window, which must lie inside it.
    pub fn of_read(self, window: &Field) -> Result<Self> {
        let read = Self { size: Rect::read_inside(window, self.size, "raster")?.size(), ..self };
        read.check_bytes(DType::Uint8).map(|()| read)
    }

    /// Refuses a shape that no tensor of `dtype` may have. Offsets into the others fit a `usize`.
    #[inline(never)]
    pub(super) fn check_bytes(self, dtype: DType) -> Result<()> {
        element_count(&self.dims(), dtype).map(drop)
    }

    /// `[C, H, W]`.
    pub fn dims(self) -> [usize; 3] {
        [self.bands, self.size.height, self.size.width]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Dims(&self.dims()).fmt(f)
    }
}
