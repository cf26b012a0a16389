//! Making a tile from the pixels of a window: band selection, scaling, nodata and padding.

use ndarray::{Array3, ArrayRef3, s};

use super::converted::{AsFloat32, AsLabels, Conversion, Nodata};
use super::pad_rows::{PadElement, PadMode, PlanePadding};
use super::shape::{RasterShape, Window};
use crate::base::array::{Element, array_filled_by, with_tensor};
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, TensorRef};

const SCALE: Rule = Rule::new("be a finite number", f64::is_finite);

/// What happens to the pixels of a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileOptions {
    /// Multiplies the image, and not the mask. 1 by default.
    pub scale: f64,
    /// The stored value, before scaling, of the image's missing pixels. It may be NaN.
    pub nodata: Option<f64>,
    /// Fills the image where the window overhangs and where it has `nodata`, after scaling. 0 by default.
    pub image_value: f64,
    /// Fills the mask's overhang.
    pub mask_value: f64,
}

impl Default for TileOptions {
    fn default() -> Self {
        Self { scale: 1.0, nodata: None, image_value: 0.0, mask_value: 0.0 }
    }
}

impl TileOptions {
    /// Refuses options that break a rule, for masks of `mask_type`.
    pub fn check(&self, mask_type: DType) -> Result<()> {
        SCALE.check(&"options.scale", self.scale)?;
        PadElement::new("options.image_value", self.image_value, DType::Float32)?;
        PadElement::new("options.mask_value", self.mask_value, mask_type).map(drop)
    }
}

/// The tile of an image of `[C, H, W]` under a window. It always has the window's size.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Rect, TileOptions, cut_tile};
///
/// let options = TileOptions { scale: 0.5, image_value: -1.0, ..TileOptions::default() };
/// let tile = cut_tile(&array![[[2_u16, 4, 6]]], Rect::new(1, 0, 3, 1), &options)?;
/// assert_eq!(tile, array![[[2.0, 3.0, -1.0]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn cut_tile<T: Element>(image: &ArrayRef3<T>, window: Rect, options: &TileOptions) -> Result<Array3<f32>> {
    options.check(DType::Float64)?;
    let content = Content::Image { scale: options.scale, nodata: options.nodata };
    cut_array("image", image, window, content, options.image_value)
}

/// Cuts a window out of a mask, as [`cut_tile`] does but without scaling. `U` must hold every label.
///
/// ```
/// use tensorprep::ndarray::{Array3, array};
/// use tensorprep::{Rect, TileOptions, cut_mask};
///
/// let options = TileOptions { scale: 0.5, mask_value: 255.0, ..TileOptions::default() };
/// let labels: Array3<i64> = cut_mask(&array![[[1_u8, 2]]], Rect::new(1, 0, 2, 1), &options)?;
/// assert_eq!(labels, array![[[2, 255]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn cut_mask<U: Element, T: Element>(mask: &ArrayRef3<T>, window: Rect, options: &TileOptions) -> Result<Array3<U>> {
    options.check(U::DTYPE)?;
    cut_array("mask", mask, window, Content::Mask(U::DTYPE), options.mask_value)
}

fn cut_array<U: Element, T: Element>(
    name: &str,
    raster: &ArrayRef3<T>,
    window: Rect,
    content: Content,
    fill: f64,
) -> Result<Array3<U>> {
    let (bands, height, width) = raster.dim();
    let shape = RasterShape::new(bands, Size { width, height }).map_err(|error| error.within(&name))?;
    let window = Window::new(&"window", window, shape.size)?;
    let picks: Vec<_> = (0..bands).map(|band| BandPick { band, channel: band }).collect();
    let cut = Cut { window, bands, picks: &picks, content, fill };
    with_tensor(name, &raster.slice(s![.., window.inside.rows(), window.inside.columns()]), |pixels| {
        let tile = RasterShape { bands, size: window.size };
        array_filled_by(tile.dims(), |output| cut.write(pixels, output, &mut Scratch::default()))
    })
}

/// A band of a raster, and the channel of the tile that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BandPick {
    /// Counted from 0.
    pub band: usize,
    /// Counted from 0.
    pub channel: usize,
}

/// What a raster holds, which decides what its pixels become.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Measurements, which become float32.
    Image {
        /// Multiplies the pixels.
        scale: f64,
        /// The stored value of the pixels that are filled instead.
        nodata: Option<f64>,
    },
    /// Labels, which become this type.
    Mask(DType),
}

/// Writes the channels of a tile that come from one raster. Other rasters may write the rest.
#[derive(Clone, Copy, Debug)]
pub struct Cut<'a> {
    /// Where the tile lies.
    pub window: Window,
    /// How many bands the raster has.
    pub bands: usize,
    /// Those of them to write.
    pub picks: &'a [BandPick],
    /// What the pixels become.
    pub content: Content,
    /// Fills the overhang.
    pub fill: f64,
}

impl Cut<'_> {
    /// Writes this raster's channels, from the `pixels` that it has [inside](Window::inside) the window.
    pub fn write(&self, pixels: &TensorRef, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let size = self.window.inside.size();
        RasterShape { bands: self.bands, size }.check_tensor(pixels)?;
        let mut channels = 0;
        for pick in self.picks {
            if pick.band >= self.bands {
                fail!(InvalidArgument, "`band` must be below {}, but is {}", self.bands, pick.band);
            }
            check_count(&"channel", pick.channel, 0, limits::BANDS - 1)?;
            channels = channels.max(pick.channel + 1);
        }
        let dtype = if let Content::Mask(dtype) = self.content { dtype } else { DType::Float32 };
        check_byte_len("output", output, RasterShape { bands: channels, size: self.window.size }.bytes(dtype)?)?;

        let element = PadElement::new("fill", self.fill, dtype)?;
        let planes = PlanePadding { from: size, to: self.window.size, mode: PadMode::Constant, element };
        let mut pad = |input: &dyn Input| {
            self.picks.iter().try_for_each(|pick| planes.pad((input, pick.band), (output, pick.channel), scratch))
        };
        match self.content {
            Content::Image { scale, nodata } => {
                SCALE.check(&"scale", scale)?;
                let missing = nodata.map(|nodata| Nodata { nodata, fill: self.fill as f32 });
                pad(&AsFloat32::new(pixels, Conversion::Scale(scale), missing)?)
            }
            Content::Mask(DType::Float32) => pad(&AsFloat32::new(pixels, Conversion::Scale(1.0), None)?),
            Content::Mask(_) => {
                let labels = AsLabels::new(pixels, dtype)?;
                pad(&labels)?;
                if let Some(label) = labels.unrepresentable() {
                    fail!(
                        InvalidArgument,
                        "{} has the label {}, which {dtype} cannot hold",
                        pixels.name,
                        Number(label)
                    );
                }
                Ok(())
            }
        }
    }
}
