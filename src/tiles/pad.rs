//! Padding an image and its mask at the bottom and the right.

use ndarray::{Array, Array3, ArrayRef, ArrayRef3, Dimension};

use super::pad_rows::{PadElement, PadMode, PlanePadding};
use super::shape::{Axes, RasterShape};
use crate::base::array::{Element, shaped_array, with_tensor};
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::tensor::TensorRef;

/// What [`pad_to`] and [`pad_sample`] pad with. The default is zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PadOptions {
    /// The image's constant, which its element type must be able to hold.
    pub image_value: f64,
    /// What pads the mask.
    pub mask_value: f64,
    /// For the image and the mask alike.
    pub mode: PadMode,
}

/// Pads an image of `[C, H, W]` at the bottom and the right.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{PadMode, PadOptions, Size, pad_to};
///
/// let options = PadOptions { mode: PadMode::Reflect, ..PadOptions::default() };
/// assert_eq!(pad_to(&array![[[1, 2, 3]]], Size::new(5, 1), &options)?, array![[[1, 2, 3, 2, 1]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn pad_to<T: Element>(image: &ArrayRef3<T>, size: Size, options: &PadOptions) -> Result<Array3<T>> {
    with_tensor("image", image, |image| Padding::of_image(image, size, options)?.to_array())
}

/// Pads an image and its mask, as [`pad_to`] does. The mask may also be `[H, W]`.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{PadOptions, Size, pad_sample};
///
/// let ignored = PadOptions { mask_value: -100.0, ..PadOptions::default() };
/// let (image, mask) = pad_sample(&array![[[0.5_f32]]], &array![[3_i64]], Size::new(2, 1), &ignored)?;
/// assert_eq!((image, mask), (array![[[0.5, 0.0]]], array![[3, -100]]));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn pad_sample<T: Element, M: Element, D: Dimension>(
    image: &ArrayRef3<T>,
    mask: &ArrayRef<M, D>,
    size: Size,
    options: &PadOptions,
) -> Result<(Array3<T>, Array<M, D>)> {
    with_tensor("image", image, |image| {
        let image = Padding::of_image(image, size, options)?;
        let mask = with_tensor("mask", mask, |mask| image.of_its_mask(mask, options)?.to_array())?;
        Ok((image.to_array()?, mask))
    })
}

/// An image or its mask, checked and ready to be padded.
pub struct Padding<'a> {
    tensor: TensorRef<'a>,
    bands: usize,
    planes: PlanePadding,
}

impl<'a> Padding<'a> {
    /// For an image of `[C, H, W]`.
    pub fn of_image(image: &TensorRef<'a>, size: Size, options: &PadOptions) -> Result<Self> {
        let element = PadElement::new("options.image_value", options.image_value, image.dtype)?;
        let shape = RasterShape::of_tensor(image, Axes::Three)?;
        // A tile at the edge of a raster may be narrow, so only a shape that could be a channels-last photo is checked.
        if shape.bands > 15 && shape.size.width <= 4 {
            image.check_channels_first()?;
        }
        Self::new(image, shape, size, options.mode, element)
    }

    /// For the mask of this image.
    pub fn of_its_mask<'b>(&self, mask: &TensorRef<'b>, options: &PadOptions) -> Result<Padding<'b>> {
        let element = PadElement::new("options.mask_value", options.mask_value, mask.dtype)?;
        let PlanePadding { from, to, .. } = self.planes;
        let shape = match *mask.dims {
            // The masks of an image with no instances.
            [0, height, width] => RasterShape { bands: 0, size: Size { width, height } },
            _ => RasterShape::of(mask)?,
        };
        if shape.size != from {
            fail!(InvalidArgument, "{} must be {from} like its image, but is {}", mask.name, shape.size);
        }
        Padding::new(mask, shape, to, options.mode, element)
    }

    fn new(tensor: &TensorRef<'a>, shape: RasterShape, to: Size, mode: PadMode, element: PadElement) -> Result<Self> {
        let RasterShape { bands, size: from } = shape;
        to.check(&"size", limits::TILE_SIDE)?;
        if !to.contains(from) {
            fail!(InvalidArgument, "{} must fit in the size {to}, but is {from}", tensor.name);
        }
        RasterShape { bands, size: to }.bytes(tensor.dtype)?;
        Ok(Self { tensor: *tensor, bands, planes: PlanePadding { from, to, mode, element } })
    }

    /// The dims once padded, of which there are as many as before.
    pub fn dims(&self) -> Vec<usize> {
        [self.bands, self.planes.to.height, self.planes.to.width][3 - self.tensor.dims.len()..].into()
    }

    /// Writes the padded tensor, in its own element type.
    pub fn write(&self, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let padded = RasterShape { bands: self.bands, size: self.planes.to };
        check_byte_len("output", output, padded.bytes(self.tensor.dtype)?)?;
        (0..self.bands).try_for_each(|band| self.planes.pad((self.tensor.data, band), (output, band), scratch))
    }

    /// `T` and `D` must be those of the array that the tensor came from.
    fn to_array<T: Element, D: Dimension>(&self) -> Result<Array<T, D>> {
        shaped_array(&self.dims(), |output| self.write(output, &mut Scratch::default()))
    }
}
