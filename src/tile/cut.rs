//! From what a raster gave for a window to channels of a float32 tile.

use super::floats::Floats;
use super::pad::{Fill, Mode, Padding};
use super::shape::Shape;
use super::windows::Window;
use crate::buffer::{Output, Scratch};
use crate::data::Field;
use crate::error::{Result, fail};
use crate::tensor::{DType, Tensor};

/// One raster's part in a tile.
pub struct Cut<'a> {
    /// Where the tile lies.
    pub window: Window,
    /// The raster's bands.
    pub bands: usize,
    /// Pairs of a band of this raster and the channel of the tile that it becomes.
    pub picks: &'a [[usize; 2]],
    /// Multiplies the pixels.
    pub scale: f64,
    /// Fills the overhang.
    pub fill: f32,
}

impl Cut<'_> {
    /// Checks the values that a dataset's options give for `fill`.
    pub fn check_options(options: &Field) -> Result<()> {
        Fill::read(options, "imageValue", DType::Float32)?;
        Fill::read(options, "maskValue", DType::Float32).map(drop)
    }

    /// Writes this raster's channels, from the `pixels` that it gave for the inside of the window.
    pub fn write(&self, pixels: &Tensor, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let (given, asked) =
            (Shape::of(pixels, Some(2))?, Shape { bands: self.bands, size: self.window.inside.size() });
        if given != asked {
            fail!(InvalidArgument, "{}.dims must be {asked}, but are {given}", pixels.name);
        }
        given.check_bytes(DType::Float32)?;
        let floats = Floats::new(pixels, self.scale);
        let fill = Fill { bits: self.fill.to_bits().into(), len: size_of::<f32>() };
        let padding = Padding { from: given.size, to: self.window.size, mode: Mode::Constant, fill };
        for &[band, channel] in self.picks {
            padding.plane((&floats, band), (output, channel), scratch)?;
        }
        Ok(())
    }
}
