//! Applies [`SampleParams`] to each part of a sample.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{Array, Array3, ArrayRef, ArrayRef3, Dimension};

use super::color;
use super::coordinates::{transform_box, transform_point};
use super::params::SampleParams;
use super::planes::{Geometry, transform_planes};
use crate::base::array::{Element, new_array, shape_of, with_tensor};
use crate::base::buffer::{InputOutput, check_byte_len};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::{Scratch, zeroed};
use crate::base::names::{Named, named_enum};
use crate::base::tensor::{DType, Dims, TensorRef, element_count};
use crate::kernel::weights::Filter;

named_enum! {
    /// A part of a sample.
    pub enum Part {
        /// `[C, H, W]` or `[1, C, H, W]`. It is resized bilinearly, with antialiasing.
        Image = "image",
        /// `[..., H, W]`. It is resized by the nearest filter, and its values never change.
        Mask = "mask",
        /// `x0, y0, x1, y1` in a flat list, or at the start of each row of a tensor.
        Boxes = "boxes",
        /// `x, y` in a flat list, or at the start of each row of a tensor.
        Points = "points",
    }
}

/// One draw, checked against the size of its image. See [`SampleTransform`](crate::SampleTransform) for an example.
#[derive(Clone, Debug)]
pub struct SampleJob {
    params: SampleParams,
    geometry: Geometry,
}

impl SampleJob {
    /// For a sample whose image has this size.
    pub fn new(params: SampleParams, image: Size) -> Result<Self> {
        image.check_picture(&"image")?;
        params.check(image)?;
        let crop = params.crop.unwrap_or(image.rect());
        let geometry =
            Geometry { image, crop, resized: params.size.unwrap_or(crop.size()), orientation: params.orientation() };
        Ok(Self { params, geometry })
    }

    /// Transforms an image of `[C, H, W]`.
    pub fn image<T: Element>(&self, image: &ArrayRef3<T>) -> Result<Array3<T>> {
        self.to_array(Part::Image, image)
    }

    /// Transforms a mask of `[..., H, W]`.
    pub fn mask<T: Element, D: Dimension>(&self, mask: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        self.to_array(Part::Mask, mask)
    }

    /// Transforms boxes of `x0, y0, x1, y1`, and clamps them to the crop. Further columns are copied.
    pub fn boxes<T: Element, D: Dimension>(&self, boxes: &ArrayRef<T, D>) -> Result<Array<f32, D>> {
        self.to_array(Part::Boxes, boxes)
    }

    /// Transforms points of `x, y`, which may leave the picture. Further columns are copied.
    pub fn points<T: Element, D: Dimension>(&self, points: &ArrayRef<T, D>) -> Result<Array<f32, D>> {
        self.to_array(Part::Points, points)
    }

    fn to_array<U: Element, T: Element, D: Dimension>(
        &self,
        part: Part,
        array: &ArrayRef<T, D>,
    ) -> Result<Array<U, D>> {
        with_tensor(part.name(), array, |tensor| {
            let mut result = new_array(shape_of::<D>(&self.result_of(part, tensor)?.0))?;
            self.write(part, tensor, &mut result.as_slice_mut().unwrap_or_default(), &mut Scratch::default())?;
            Ok(result)
        })
    }

    /// The size of an image.
    pub fn size_of(image: &TensorRef) -> Result<Size> {
        let (&[_channels @ (1..), height, width] | &[1, _channels @ (1..), height, width]) = image.dims else {
            fail!(InvalidArgument, "{}.dims must be [C, H, W], but are {}", image.name, Dims(image.dims));
        };
        image.check_channels_first()?;
        let size = Size { width, height };
        size.check_picture(&image.name).map(|()| size)
    }

    /// Checks a part, and gives the dims and the element type of its result.
    pub fn result_of(&self, part: Part, tensor: &TensorRef) -> Result<(Vec<usize>, DType)> {
        let (name, image) = (tensor.name, self.geometry.image);
        if matches!(part, Part::Boxes | Part::Points) {
            record_length(part, tensor)?;
            return Ok((tensor.dims.to_vec(), DType::Float32));
        }
        if part == Part::Image {
            Self::size_of(tensor)?;
            color::check(&self.params.color_steps, tensor)?;
        }
        let Some(outer) = tensor.dims.strip_suffix(&[image.height, image.width]) else {
            let Size { width, height } = image;
            fail!(
                InvalidArgument,
                "{name}.dims must end in the image's {height}, {width}, but are {}",
                Dims(tensor.dims)
            );
        };
        let size = self.geometry.result();
        let dims = [outer, &[size.height, size.width]].concat();
        element_count(&dims, tensor.dtype)?;
        Ok((dims, tensor.dtype))
    }

    /// Writes the [result](Self::result_of) for a part.
    pub fn write(
        &self,
        part: Part,
        tensor: &TensorRef,
        output: &mut dyn InputOutput,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (dims, dtype) = self.result_of(part, tensor)?;
        check_byte_len("output", output, element_count(&dims, dtype)? * dtype.size())?;
        match part {
            Part::Image => {
                color::check_range(&self.params.color_steps, tensor)?;
                transform_planes(&self.geometry, tensor, Filter::Bilinear, output, scratch)?;
                let pixels = self.geometry.result().area() as usize;
                color::adjust(&self.params.color_steps, dtype, [dims[dims.len() - 3], pixels], output, scratch)
            }
            Part::Mask => transform_planes(&self.geometry, tensor, Filter::Nearest, output, scratch),
            Part::Boxes | Part::Points => {
                let mut numbers = zeroed::<f32>(tensor.count())?;
                tensor.read_as(dtype, 0, cast_slice_mut(&mut numbers));
                let transform_record = if part == Part::Boxes { transform_box } else { transform_point };
                for record in numbers.chunks_exact_mut(record_length(part, tensor)?) {
                    transform_record(&self.params, &self.geometry, record);
                }
                output.write(0, cast_slice(&numbers));
                Ok(())
            }
        }
    }
}

/// How many numbers each box or point has.
fn record_length(part: Part, tensor: &TensorRef) -> Result<usize> {
    let (name, least) = (tensor.name, if part == Part::Boxes { 4 } else { 2 });
    check_length(name, tensor.count(), 0, limits::NUMBERS)?;
    match *tensor.dims {
        [len] if len.is_multiple_of(least) => Ok(least),
        [len] => fail!(InvalidArgument, "{name} must have {least} numbers for each, but has {len}"),
        [.., len] if len >= least => Ok(len),
        _ => fail!(InvalidArgument, "{name}.dims must end in {least} or more, but are {}", Dims(tensor.dims)),
    }
}
