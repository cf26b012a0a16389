//! Applies [`ClipParams`] to a clip, one frame at a time. The fused pass of `frames` does the crop, resize, flip and
//! normalisation.

use std::fmt::Display;

use bytemuck::cast_slice;

use super::ops::frame::{NeededPixels, PlanarFrame};
use super::options::{ClipLayout, VideoTransformOptions};
use super::params::ClipParams;
use super::rand_augment::Augmentation;
use crate::base::buffer::{Buffer, Input, Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::{Scratch, check_working_memory};
use crate::base::rng::Rng;
use crate::base::tensor::{DType, element_count};
use crate::frames::{OutputType, Plan, Request, Resize, Sizing, Spec, Target};
use crate::kernel::weights::{Library, Resampling, Table};
use crate::pixels::{Picture, PixelFormat, Storage};

/// The plans for one shape of frame and one crop box.
struct Plans {
    request: Request,
    /// With RandAugment: the plan that loads the frame as planes, and the steps that follow it.
    augment: Option<(Plan, Augmentation)>,
    finish: Plan,
}

/// Transforms one clip. [Prepare](Self::prepare) and [run](Self::run) each frame in turn, so that only one need be in
/// memory.
pub struct ClipJob {
    spec: Spec,
    resize: Resize,
    crop_size: usize,
    layout: ClipLayout,
    params: ClipParams,
    size: Size,
    frames_in: usize,
    frames_out: usize,
    plans: Option<Plans>,
    /// The frame that `plans` are for.
    prepared: Option<usize>,
}

impl ClipJob {
    /// Checks the options and `params` for `frames` frames of `size`.
    pub fn new(options: &VideoTransformOptions, params: ClipParams, size: Size, frames: usize) -> Result<Self> {
        let VideoTransformOptions { crop_size, layout, pad_frame_count, ref normalize, .. } = *options;
        options.check()?;
        size.check_picture(&"size")?;
        check_count(&"frames", frames, 1, limits::BATCH)?;
        params.check(size, crop_size)?;
        let frames_out = pad_frame_count.unwrap_or(frames);
        element_count(&dims(layout, frames_out, crop_size), DType::Float32)?;
        if !params.ops.is_empty() {
            check_working_memory(2 * PlanarFrame::bytes_for(size) as u64)?;
        }
        let sizing = Sizing::Stretch(Size::square(crop_size));
        let resize = Resize { like: Library::TorchF32, antialias: Some(false), ..Resize::new(sizing) };
        let spec = Spec { resize: Some(resize), normalize: Some(normalize.clone()), ..Spec::default() };
        let (plans, prepared) = (None, None);
        Ok(Self { spec, resize, crop_size, layout, params, size, frames_in: frames, frames_out, plans, prepared })
    }

    /// The result's dims.
    pub fn dims(&self) -> [usize; 4] {
        dims(self.layout, self.frames_out, self.crop_size)
    }

    /// The bytes of the result, which is float32.
    pub fn output_bytes(&self) -> usize {
        self.dims().iter().product::<usize>() * size_of::<f32>()
    }

    /// Plans for frame `index`, which errors call `name`. Returns the layout that [`Self::run`] expects its bytes in,
    /// or none if `pad_frame_count` drops the frame.
    pub fn prepare(&mut self, index: usize, name: &dyn Display, picture: Picture) -> Result<Option<Storage>> {
        self.prepared = None;
        if picture.display_size() != self.size {
            fail!(InvalidArgument, "`{name}` is {}, but the first frame is {}", picture.display_size(), self.size);
        }
        if index < self.frames_in.min(self.frames_out) {
            let roi = self.params.crop_at(index, self.frames_in);
            let request = Request { roi, mirror: self.params.flip, ..Request::whole(picture) };
            if self.plans.as_ref().is_none_or(|plans| plans.request != request) {
                self.plans = Some(self.plan(request)?);
            }
            self.prepared = Some(index);
        }
        Ok(self.storage())
    }

    /// What [`Self::prepare`] last gave.
    pub fn storage(&self) -> Option<Storage> {
        let Plans { augment, finish, .. } = self.prepared.and(self.plans.as_ref())?;
        Some(augment.as_ref().map_or(finish, |(load, _)| load).storage())
    }

    fn plan(&self, request: Request) -> Result<Plans> {
        if self.params.ops.is_empty() {
            return Ok(Plans { request, augment: None, finish: Plan::new(&self.spec, OutputType::Float32, &request)? });
        }
        let (size, roi, output) = (self.size, request.roi, Size::square(self.crop_size));
        let planes = Picture::new(size, PixelFormat::PLANAR_RGB)?.stored_in(3 * size.area() as usize, None)?;
        let finish = Plan::new(&self.spec, OutputType::Float32, &Request { picture: planes, ..request })?;

        let tables = Resampling::new(self.resize.convention(), roi.size(), output, output.rect());
        let used = |table: &Table, origin: usize| table.used_inputs().iter().map(|&i| origin + i as usize).collect();
        let needed = NeededPixels { rows: used(&tables.vertical, roi.y), columns: used(&tables.horizontal, roi.x) };
        let augmentation = Augmentation::new(&self.params.ops, size, needed);

        // Pixels that are not square are resampled on loading. That depends on the region, so then all rows are loaded.
        let rows = if request.picture.upright_size() == size { augmentation.input().rows() } else { 0..size.height };
        let load = Request { roi: Rect::spanning(0..size.width, rows), ..Request::whole(request.picture) };
        let load = Plan::new(&Spec::default(), OutputType::Uint8, &load)?;
        Ok(Plans { request, augment: Some((load, augmentation)), finish })
    }

    /// Writes the frame that was prepared last, and each of its repeats. RandAugment uses `frames` as the buffer for
    /// two whole frames.
    pub fn run(
        &self,
        input: &dyn Input,
        output: &mut dyn Output,
        scratch: &mut Scratch,
        frames: &mut Scratch,
    ) -> Result<()> {
        let (Some(index), Some(Plans { augment, finish, .. })) = (self.prepared, &self.plans) else {
            fail!(InvalidArgument, "no frame is prepared");
        };
        check_byte_len("output", output, self.output_bytes())?;
        let plane = self.crop_size * self.crop_size;
        let (frame_stride, gap) = match self.layout {
            ClipLayout::Cthw => (plane, (self.frames_out - 1) * plane),
            ClipLayout::Tchw => (3 * plane, 0),
        };
        let target = Target { start: index * frame_stride, gap, by_row: false };
        let period = self.frames_in.min(self.frames_out) * frame_stride * size_of::<f32>();
        let mut output = LoopedOutput { output, period, times: (self.frames_out - index).div_ceil(self.frames_in) };

        if let Some((load, augmentation)) = augment {
            let size = self.size;
            let [mut frame, spare] =
                frames.split([PlanarFrame::bytes_for(size); 2])?.map(|bytes| PlanarFrame { bytes, size });
            let rows = load.mapping().size.height;
            let top = if rows == size.height { 0 } else { augmentation.input().y };
            let load_target = Target { start: top * size.width, gap: (size.height - rows) * size.width, by_row: false };
            load.run_at(input, &mut frame.bytes, load_target, scratch)?;
            finish.run_at(&augmentation.run(frame, spare).bytes, &mut output, target, scratch)?;
        } else {
            finish.run_at(input, &mut output, target, scratch)?;
        }
        if !self.params.erase.is_empty() {
            self.erase(&mut Rng::stream(self.params.noise_seed, index as u32), &mut output, target);
        }
        Ok(())
    }

    /// Covers each erased box of one frame with standard normal noise.
    fn erase(&self, rng: &mut Rng, output: &mut dyn Output, target: Target) {
        let side = self.crop_size;
        for rect in &self.params.erase {
            let mut noise = vec![[0.0_f32; 2]; rect.width.div_ceil(2)];
            for channel in 0..3 {
                for y in rect.rows() {
                    noise.fill_with(|| rng.normals().map(|value| value as f32));
                    let start = target.start + channel * (side * side + target.gap) + y * side + rect.x;
                    output.write(start * size_of::<f32>(), cast_slice(&noise.as_flattened()[..rect.width]));
                }
            }
        }
    }
}

fn dims(layout: ClipLayout, frames: usize, side: usize) -> [usize; 4] {
    match layout {
        ClipLayout::Cthw => [3, frames, side, side],
        ClipLayout::Tchw => [frames, 3, side, side],
    }
}

/// Pads a short clip by looping it: every write for a frame, noise included, is repeated at each multiple of the clip's
/// length.
struct LoopedOutput<'a> {
    output: &'a mut dyn Output,
    period: usize,
    times: usize,
}

impl Buffer for LoopedOutput<'_> {
    fn byte_len(&self) -> usize {
        self.output.byte_len()
    }
}

impl Output for LoopedOutput<'_> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        (0..self.times).for_each(|time| self.output.write(offset + time * self.period, from));
    }
}
