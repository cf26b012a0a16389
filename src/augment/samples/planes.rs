//! Cropping, resizing, flipping and rotating, one plane at a time.
//!
//! uint8 goes through the fused pass of `frames`, which has torch's fixed-point resize. Other types use the float
//! resampler of `outputs`.

use bytemuck::cast_slice_mut;

use super::orient::{TAIL_PADDING, orient_bytes, orient_elements};
use crate::base::buffer::{Buffer, Input, Output};
use crate::base::error::Result;
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::memory::{Scratch, zeroed};
use crate::base::tensor::{DType, TensorRef};
use crate::frames::{Color, OutputType, Plan, Request, Resize, Sizing, Spec};
use crate::kernel::BLOCK;
use crate::kernel::weights::{Axis, Convention, Filter, Library, Table, float_tables};
use crate::outputs::{Resampler, Store, check_room_for_tables};
use crate::pixels::{Picture, PixelFormat};

/// The geometric transform of a sample.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub image: Size,
    pub crop: Rect,
    /// The size of the crop once it is resized.
    pub resized: Size,
    /// The flips and the rotation that follow.
    pub orientation: Orientation,
}

impl Geometry {
    pub fn result(&self) -> Size {
        self.orientation.turn(self.resized)
    }
}

/// How a plane is cropped and resized. It is worked out once for all planes.
enum Method {
    Copy,
    Bytes(Box<Plan>),
    Floats([Table; 2], Store),
}

impl Method {
    fn new(geometry: &Geometry, dtype: DType, filter: Filter) -> Result<Self> {
        if geometry.resized == geometry.crop.size() {
            return Ok(Self::Copy);
        }
        if dtype == DType::Uint8 || (dtype.size() == 1 && filter.is_nearest()) {
            return Ok(Self::Bytes(Box::new(byte_resize(geometry, filter)?)));
        }
        // torchvision rounds every integer type but these, which it truncates.
        let truncates = !filter.is_nearest() && matches!(dtype, DType::Uint16 | DType::Uint32 | DType::Uint64);
        let store = if truncates { Store::Truncated(dtype) } else { Store::Values(dtype) };
        Ok(Self::Floats(float_resize(geometry, filter)?, store))
    }
}

/// Transforms each plane of a tensor whose dims have been checked. `filter` is bilinear or nearest.
pub fn transform_planes(
    geometry: &Geometry,
    tensor: &TensorRef,
    filter: Filter,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let &Geometry { image, resized, orientation, .. } = geometry;
    let (dtype, area) = (tensor.dtype, resized.area() as usize);
    let method = Method::new(geometry, dtype, filter)?;
    let is_reoriented = orientation != Orientation::default();
    // The buffer for a plane before it is flipped and rotated. It is allocated as `u64`, so that it is aligned for
    // every element type.
    let unoriented_bytes = if is_reoriented { area * dtype.size() + TAIL_PADDING } else { 0 };
    let mut words = zeroed::<u64>(unoriented_bytes.div_ceil(size_of::<u64>()))?;
    let mut unoriented: &mut [u8] = cast_slice_mut(&mut words);

    let plane_bytes = image.area() as usize * dtype.size();
    for index in 0..tensor.data.byte_len() / plane_bytes {
        let plane = PlaneView { whole: tensor.data, start: index * plane_bytes, len: plane_bytes };
        let mut result =
            PlaneView { whole: &mut *output, start: index * area * dtype.size(), len: area * dtype.size() };
        let target: &mut dyn Output = if is_reoriented { &mut unoriented } else { &mut result };
        match &method {
            Method::Copy => copy_crop(geometry, &plane, dtype.size(), target, scratch)?,
            Method::Bytes(plan) => plan.run(&plane, target, 0, scratch)?,
            Method::Floats(tables, store) => {
                let plane = TensorRef { dims: &[image.height, image.width], data: &plane, ..*tensor };
                Resampler::by_tables(&plane, tables.clone(), filter, *store)?.write(target, scratch)?;
            }
        }
        match dtype.size() {
            _ if !is_reoriented => {}
            1 => orient_bytes(unoriented, resized, orientation, &mut result, scratch)?,
            size => orient_elements(unoriented, size, resized, orientation, &mut result, scratch)?,
        }
    }
    Ok(())
}

/// For a plane whose elements have `size` bytes each.
fn copy_crop(
    &Geometry { image, crop, .. }: &Geometry,
    plane: &dyn Input,
    size: usize,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    // Full-width rows are contiguous, so several can be copied at once.
    let step = if crop.width == image.width { BLOCK } else { 1 };
    let [band] = scratch.split([step * crop.width * size])?;
    for y in (0..crop.height).step_by(step) {
        let rows = &mut band[..step.min(crop.height - y) * crop.width * size];
        plane.read(((crop.y + y) * image.width + crop.x) * size, rows);
        output.write(y * crop.width * size, rows);
    }
    Ok(())
}

fn byte_resize(&Geometry { image, crop, resized, .. }: &Geometry, filter: Filter) -> Result<Plan> {
    let resize = Resize { like: Library::TorchU8, filter, ..Resize::new(Sizing::Stretch(resized)) };
    let spec = Spec { color: Color::Gray, resize: Some(resize), ..Spec::default() };
    let picture = Picture::new(image, PixelFormat::GRAY)?.stored_in(image.area() as usize, None)?;
    Plan::new(&spec, OutputType::Uint8, &Request { roi: crop, ..Request::whole(picture) })
}

fn float_resize(&Geometry { crop, resized, .. }: &Geometry, filter: Filter) -> Result<[Table; 2]> {
    let antialias = !filter.is_nearest();
    let convention = Convention { library: Library::TorchF32, filter, antialias, align_corners: false };
    check_room_for_tables(crop.size(), resized)?;
    let [mut horizontal, mut vertical] = float_tables(convention, &Axis::of(crop.size(), resized, resized.rect()));
    horizontal.move_by(crop.x as i32);
    vertical.move_by(crop.y as i32);
    Ok([horizontal, vertical])
}

/// A view of one plane of a `whole` tensor.
struct PlaneView<B> {
    whole: B,
    start: usize,
    len: usize,
}

impl<B> Buffer for PlaneView<B> {
    fn byte_len(&self) -> usize {
        self.len
    }
}

impl Input for PlaneView<&dyn Input> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        self.whole.read(self.start + offset, into);
    }
}

impl Output for PlaneView<&mut (dyn Output + '_)> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.whole.write(self.start + offset, from);
    }
}
