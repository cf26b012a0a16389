//! Cropping, resizing, flipping and turning, one plane at a time.
//!
//! Bytes go through the pass that frames take, which has torch's fixed-point resize and turns whole tiles at once.
//! Other types are resized as tensors are.

use bytemuck::cast_slice_mut;

use crate::buffer::{Buffer, Input, Output};
use crate::error::Result;
use crate::frames::{Color, OutputType, Plan, Request, Resize, Sizing, Spec};
use crate::geometry::{Orientation, Rect, Size};
use crate::kernel::planes::gather;
use crate::kernel::weights::{Axis, Convention, Filter, Library, float_tables};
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

/// Moves each plane of a tensor whose dims have been checked. `filter` is bilinear or nearest.
pub fn move_planes(
    geometry: &Geometry,
    tensor: &TensorRef,
    filter: Filter,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let &Geometry { image, crop, resized, turn } = geometry;
    let (dtype, area) = (tensor.dtype, resized.area() as usize);
    let filter = if resized == crop.size() { Filter::Nearest } else { filter };
    let is_bytes = dtype == DType::Uint8 || (dtype.size() == 1 && filter.is_nearest());
    let resize = is_bytes.then(|| byte_resize(geometry, filter)).transpose()?;
    let is_turned = turn != Orientation::default();
    let byte_turn = (is_turned && dtype.size() == 1).then(|| byte_turn(geometry)).transpose()?;
    // A plane that is still to be turned. Its words align it for every type.
    let mut words = zeroed::<u64>(if is_turned { (area * dtype.size()).div_ceil(size_of::<u64>()) } else { 0 })?;
    let mut upright: &mut [u8] = cast_slice_mut(&mut words);

    let plane_bytes = image.area() as usize * dtype.size();
    for index in 0..tensor.data.byte_len() / plane_bytes {
        let plane = PlaneOf { whole: tensor.data, start: index * plane_bytes, len: plane_bytes };
        let mut result = PlaneOf { whole: &mut *output, start: index * area * dtype.size(), len: area * dtype.size() };
        let target: &mut dyn Output = if is_turned { &mut upright } else { &mut result };
        match &resize {
            Some(plan) => plan.run(&plane, target, 0, scratch)?,
            None => {
                let plane = TensorRef { dims: &[image.height, image.width], data: &plane, ..*tensor };
                resize_tensor(geometry, &plane, filter, target, scratch)?;
            }
        }
        match &byte_turn {
            Some(plan) => plan.run(&upright, &mut result, 0, scratch)?,
            None if is_turned => turn_elements(geometry, upright, dtype.size(), &mut result, scratch)?,
            None => {}
        }
    }
    Ok(())
}

fn gray_picture(size: Size) -> Result<Picture> {
    Picture::new(size, PixelFormat::GRAY)?.stored_in(size.area() as usize, None)
}

fn gray_plan(resize: Option<Resize>, request: &Request) -> Result<Plan> {
    Plan::new(&Spec { color: Color::Gray, resize, ..Spec::default() }, OutputType::Uint8, request)
}

fn byte_resize(&Geometry { image, crop, resized, .. }: &Geometry, filter: Filter) -> Result<Plan> {
    let resize = Resize { like: Library::TorchU8, filter, ..Resize::new(Sizing::Stretch(resized)) };
    let request = Request { roi: crop, ..Request::whole(gray_picture(image)?) };
    gray_plan((resized != crop.size()).then_some(resize), &request)
}

fn byte_turn(geometry: &Geometry) -> Result<Plan> {
    gray_plan(None, &Request::whole(gray_picture(geometry.resized)?.oriented(geometry.turn)))
}

fn resize_tensor(
    &Geometry { crop, resized, .. }: &Geometry,
    plane: &TensorRef,
    filter: Filter,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let antialias = !filter.is_nearest();
    let convention = Convention { library: Library::TorchF32, filter, antialias, align_corners: false };
    check_room_for_tables(crop.size(), resized)?;
    let [mut across, mut down] = float_tables(convention, &Axis::of(crop.size(), resized, resized.rect()));
    across.move_by(crop.x as i32);
    down.move_by(crop.y as i32);
    Resampler::by_tables(plane, [across, down], filter, Store::Values(plane.dtype))?.write(output, scratch)
}

/// Turns a plane whose elements have `size` bytes each, a row of the result at a time.
fn turn_elements(
    geometry: &Geometry,
    plane: &[u8],
    size: usize,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let (result, turn) = (geometry.result(), geometry.turn);
    let stride = geometry.resized.width;
    let (step_x, step_y) = if turn.transpose { (stride, 1) } else { (1, stride) };
    let [indices, row] = scratch.split([result.width * size_of::<i32>(), result.width * size])?;
    let indices: &mut [i32] = cast_slice_mut(indices);
    for (x, index) in indices.iter_mut().enumerate() {
        *index = (step_x * if turn.reverse_x { result.width - 1 - x } else { x }) as i32;
    }
    for y in 0..result.height {
        let first = step_y * if turn.reverse_y { result.height - 1 - y } else { y };
        gather(size, &plane[first * size..], indices, row);
        output.write(y * row.len(), row);
    }
    Ok(())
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
