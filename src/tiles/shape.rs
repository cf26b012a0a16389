//! The shape of a raster or a tile, and a window's place on a raster.

use std::fmt::{self, Display};

use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::tensor::{DType, Dims, TensorRef, element_count};

/// Planes of one size, none of them empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RasterShape {
    pub(super) bands: usize,
    pub(super) size: Size,
}

/// The dims that a tensor may have.
#[derive(Clone, Copy)]
pub(super) enum Axes {
    /// `[C, H, W]`.
    Three,
    /// `[C, H, W]` or `[H, W]`.
    ThreeOrPlane,
    /// `[C, H, W]` or `[1, C, H, W]`.
    ThreeOrBatchOfOne,
}

impl RasterShape {
    /// Checks the shape of a raster against the limits.
    pub fn new(bands: usize, size: Size) -> Result<Self> {
        size.check(&"size", limits::RASTER_SIDE)?;
        check_count(&"bands", bands, 1, limits::BANDS)?;
        Ok(Self { bands, size })
    }

    /// The shape of a tensor of `[C, H, W]` or `[H, W]`.
    pub fn of(tensor: &TensorRef) -> Result<Self> {
        Self::of_tensor(tensor, Axes::ThreeOrPlane)
    }

    pub(super) fn of_tensor(tensor: &TensorRef, axes: Axes) -> Result<Self> {
        let [bands, height, width] = match (tensor.dims, axes) {
            (&[bands, height, width], _) | (&[1, bands, height, width], Axes::ThreeOrBatchOfOne) => {
                [bands, height, width]
            }
            (&[height, width], Axes::ThreeOrPlane) => [1, height, width],
            _ => [0; 3],
        };
        if bands * height * width == 0 {
            let other = match axes {
                Axes::Three => "",
                Axes::ThreeOrPlane => " or [H, W]",
                Axes::ThreeOrBatchOfOne => " or [1, C, H, W]",
            };
            let (name, dims) = (tensor.name, Dims(tensor.dims));
            fail!(InvalidArgument, "{name}.dims must be [C, H, W]{other} with no empty axis, but are {dims}");
        }
        Ok(Self { bands, size: Size { width, height } })
    }

    /// The number of planes.
    pub fn bands(self) -> usize {
        self.bands
    }

    /// The size of each.
    pub fn size(self) -> Size {
        self.size
    }

    /// Requires a window that lies inside this raster, and whose pixels would fit a tensor.
    pub fn check_read(self, window: Rect) -> Result<()> {
        window.check_inside(&"window", self.size, "raster")?;
        Self { size: window.size(), ..self }.bytes(DType::Uint8).map(drop)
    }

    /// Requires a tensor of this shape. One band may also be `[H, W]`.
    pub fn check_tensor(self, tensor: &TensorRef) -> Result<()> {
        let given = Self::of(tensor)?;
        if given != self {
            fail!(InvalidArgument, "{}.dims must be {self}, but are {given}", tensor.name);
        }
        Ok(())
    }

    /// The bytes of a tensor of this shape, if those are within the limit. Offsets into it then fit a `usize`.
    pub(super) fn bytes(self, dtype: DType) -> Result<usize> {
        Ok(element_count(&self.dims(), dtype)? * dtype.size())
    }

    /// `[C, H, W]`.
    pub(super) fn dims(self) -> [usize; 3] {
        [self.bands, self.size.height, self.size.width]
    }
}

impl Display for RasterShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Dims(&self.dims()).fmt(f)
    }
}

/// A window that starts inside a raster, and may overhang its right and bottom edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The whole window's size.
    pub(super) size: Size,
    pub(super) inside: Rect,
}

impl Window {
    /// Places `window`, which errors call `name`, on a raster.
    pub fn new(name: &dyn Display, window: Rect, raster: Size) -> Result<Self> {
        let (Rect { x, y, .. }, size) = (window, window.size());
        size.check(name, limits::TILE_SIDE)?;
        if x >= raster.width || y >= raster.height {
            fail!(InvalidArgument, "`{name}` must start inside the {raster} raster, but is {window}");
        }
        let (width, height) = (size.width.min(raster.width - x), size.height.min(raster.height - y));
        Ok(Self { size, inside: Rect { x, y, width, height } })
    }

    /// The window clipped to the raster.
    pub fn inside(self) -> Rect {
        self.inside
    }
}
