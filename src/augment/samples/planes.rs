//! Cropping, resizing, flipping and turning, one plane at a time.
//!
//! Bytes go through the pass that frames take, which has torch's fixed-point resize. Other types are resized as
//! tensors are.

use bytemuck::cast_slice_mut;

use super::turn::{SLACK, turn_bytes, turn_elements};
use crate::buffer::{Buffer, Input, Output};
use crate::error::Result;
use crate::frames::{Color, OutputType, Plan, Request, Resize, Sizing, Spec};
use crate::geometry::{Orientation, Rect, Size};
use crate::kernel::BLOCK;
use crate::kernel::weights::{Axis, Convention, Filter, Library, Table, float_tables};
use crate::memory::{Scratch, zeroed};
use crate::pixels::{Picture, PixelFormat};
use crate::tensor::{DType, TensorRef};
use crate::tensors::{Resampler, Store, check_room_for_tables};

/// Where the pixels of a sample go.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub image: Size,
    pub crop: Rect,
    /// The size of the crop once it is resized.
    pub resized: Size,
    /// The flips and the turns that follow.
    pub turn: Orientation,
}

impl Geometry {
    pub fn result(&self) -> Size {
        self.turn.turn(self.resized)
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
        // torchvision rounds every whole type but these.
        let truncates = !filter.is_nearest() && matches!(dtype, DType::Uint16 | DType::Uint32 | DType::Uint64);
        let store = if truncates { Store::Truncated(dtype) } else { Store::Values(dtype) };
        Ok(Self::Floats(float_resize(geometry, filter)?, store))
    }
}

/// Moves each plane of a tensor whose dims have been checked. `filter` is bilinear or nearest.
pub fn move_planes(
    geometry: &Geometry,
    tensor: &TensorRef,
    filter: Filter,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let &Geometry { image, resized, turn, .. } = geometry;
    let (dtype, area) = (tensor.dtype, resized.area() as usize);
    let method = Method::new(geometry, dtype, filter)?;
    let is_turned = turn != Orientation::default();
    // A plane that is still to be turned. Its words align it for every type.
    let upright_bytes = if is_turned { area * dtype.size() + SLACK } else { 0 };
    let mut words = zeroed::<u64>(upright_bytes.div_ceil(size_of::<u64>()))?;
    let mut upright: &mut [u8] = cast_slice_mut(&mut words);

    let plane_bytes = image.area() as usize * dtype.size();
    for index in 0..tensor.data.byte_len() / plane_bytes {
        let plane = PlaneOf { whole: tensor.data, start: index * plane_bytes, len: plane_bytes };
        let mut result = PlaneOf { whole: &mut *output, start: index * area * dtype.size(), len: area * dtype.size() };
        let target: &mut dyn Output = if is_turned { &mut upright } else { &mut result };
        match &method {
            Method::Copy => copy_crop(geometry, &plane, dtype.size(), target, scratch)?,
            Method::Bytes(plan) => plan.run(&plane, target, 0, scratch)?,
            Method::Floats(tables, store) => {
                let plane = TensorRef { dims: &[image.height, image.width], data: &plane, ..*tensor };
                Resampler::by_tables(&plane, tables.clone(), filter, *store)?.write(target, scratch)?;
            }
        }
        match dtype.size() {
            _ if !is_turned => {}
            1 => turn_bytes(upright, resized, turn, &mut result, scratch)?,
            size => turn_elements(upright, size, resized, turn, &mut result, scratch)?,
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
    // Whole rows follow each other, so several can be copied at once.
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
    let [mut across, mut down] = float_tables(convention, &Axis::of(crop.size(), resized, resized.rect()));
    across.move_by(crop.x as i32);
    down.move_by(crop.y as i32);
    Ok([across, down])
}

/// The bytes of one plane among those of a `whole` tensor.
struct PlaneOf<B> {
    whole: B,
    start: usize,
    len: usize,
}

impl<B> Buffer for PlaneOf<B> {
    fn byte_len(&self) -> usize {
        self.len
    }
}

impl Input for PlaneOf<&dyn Input> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        self.whole.read(self.start + offset, into);
    }
}

impl Output for PlaneOf<&mut (dyn Output + '_)> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.whole.write(self.start + offset, from);
    }
}
