//! Replays [`Params`] on a clip, one frame at a time. Crop, resize, flip and normalisation are the fused pass.

use bytemuck::cast_slice;

use super::augment::Augmentation;
use super::ops::{Frame, Wanted};
use super::options::Options;
use super::params::Params;
use crate::buffer::{Input, Output, Scratch, check_working_memory};
use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::kernel::weights::{Convention, Kernel, Library, Table};
use crate::pipeline::{Normalize, Plan, Request, Resize, Sizing, Spec, Target};
use crate::pixels::{Arrangement, Format, Picture, Storage};
use crate::rng::Rng;
use crate::tensor::{DType, element_count};

const RESIZE: Convention = Convention { library: Library::TorchF32, kernel: Kernel::Bilinear, antialias: false };

/// Memory for two full frames, which only RandAugment touches.
pub type Workbench = Scratch;

/// The plans for one shape of frame and one crop box.
struct Route {
    request: Request,
    /// Loads the frame as planes, for the steps that follow.
    augment: Option<(Plan, Augmentation)>,
    finish: Plan,
}

/// One clip on its way.
pub struct Job {
    options: Options,
    params: Params,
    size: Size,
    /// Frames in.
    count: usize,
    route: Option<Route>,
}

impl Job {
    /// Checks `params` for `count` frames of `size`.
    pub fn new(options: Options, params: &Field, size: Size, count: usize) -> Result<Self> {
        let job = Self { params: Params::read(params, size, options.crop_size)?, options, size, count, route: None };
        element_count(&job.dims(), DType::Float32)?;
        if !job.params.steps.is_empty() {
            check_working_memory(2 * Frame::bytes_for(size) as u64)?;
        }
        Ok(job)
    }

    fn frames_out(&self) -> usize {
        self.options.frame_count.unwrap_or(self.count)
    }

    /// The result's dims.
    pub fn dims(&self) -> [usize; 4] {
        let (frames, side) = (self.frames_out(), self.options.crop_size);
        if self.options.channels_first { [3, frames, side, side] } else { [frames, 3, side, side] }
    }

    /// Checks the description of frame `index` and plans for it. Gives the plan that reads it, unless it is cut off.
    pub fn prepare(&mut self, index: usize, source: &Field) -> Result<Option<&Plan>> {
        let whole = Request::read_whole(source)?;
        if whole.picture.display != self.size {
            fail!(InvalidArgument, "{source} is {}, but the first frame is {}", whole.picture.display, self.size);
        }
        if index >= self.frames_out() {
            return Ok(None);
        }
        let request = Request { roi: self.params.crop_at(index, self.count), mirror: self.params.flip, ..whole };
        if self.route.as_ref().is_none_or(|route| route.request != request) {
            self.route = Some(self.plan(whole, request)?);
        }
        Ok(self.reader())
    }

    /// The plan that reads the frame that was prepared last.
    pub fn reader(&self) -> Option<&Plan> {
        self.route.as_ref().map(|route| route.augment.as_ref().map_or(&route.finish, |(load, _)| load))
    }

    fn plan(&self, whole: Request, request: Request) -> Result<Route> {
        let (output, roi) = (Size::square(self.options.crop_size), request.roi);
        let resize = Resize { sizing: Sizing::Stretch(output), convention: RESIZE };
        let spec = Spec::simple(Some(resize), self.options.normalize.clone(), DType::Float32);
        if self.params.steps.is_empty() {
            return Ok(Route { request, augment: None, finish: Plan::new(&spec, &request)? });
        }
        let tables = RESIZE.resampling(roi.size(), output, output.rect());
        let used = |table: &Table, origin: usize| table.used().iter().map(|&i| origin + i as usize).collect();
        let wanted = Wanted { rows: used(&tables.vertical, roi.y), columns: used(&tables.horizontal, roi.x) };
        let augmentation = Augmentation::new(&self.params.steps, self.size, wanted);

        // Pixels that are not square get stretched, and that depends on the rows around.
        let rows = if whole.picture.upright() == self.size { augmentation.input().rows() } else { 0..self.size.height };
        let load = Request { roi: Rect::spanning(0..self.size.width, rows), ..whole };
        let load = Plan::new(&Spec::simple(None, Normalize::none(3), DType::Uint8), &load)?;

        let format = Format { arrangement: Arrangement::Planar, alpha: false };
        let (picture, storage) = (Picture::plain(self.size, format), Some(Storage::tight(format, self.size.rect())));
        let finish = Plan::new(&spec, &Request { picture, storage, ..request })?;
        Ok(Route { request, augment: Some((load, augmentation)), finish })
    }

    /// Writes the frame that was prepared last, as frame `index` and as each of its repeats.
    pub fn run(
        &self,
        index: usize,
        input: &dyn Input,
        output: &mut dyn Output,
        scratch: &mut Scratch,
        workbench: &mut Workbench,
    ) -> Result<()> {
        let Some(Route { augment, finish, .. }) = &self.route else { return Ok(()) };
        let (side, frames) = (self.options.crop_size, self.frames_out());
        let plane = side * side;
        let (frame_step, gap) =
            if self.options.channels_first { (plane, (frames - 1) * plane) } else { (3 * plane, 0) };
        let target = Target { start: index * frame_step, gap };
        let period = self.count.min(frames) * frame_step * size_of::<f32>();
        let mut output = Repeated { output, period, times: (frames - index).div_ceil(self.count) };

        if let Some((load, augmentation)) = augment {
            let size = self.size;
            let [mut frame, spare] = workbench.split([Frame::bytes_for(size); 2])?.map(|bytes| Frame { bytes, size });
            let rows = load.dims()[2];
            let top = if rows == size.height { 0 } else { augmentation.input().y };
            let place = Target { start: top * size.width, gap: (size.height - rows) * size.width };
            load.run(input, &mut frame.bytes, place, scratch)?;
            finish.run(&&*augmentation.run(frame, spare).bytes, &mut output, target, scratch)?;
        } else {
            finish.run(input, &mut output, target, scratch)?;
        }
        if !self.params.erase.is_empty() {
            self.erase(&mut Rng::stream(self.params.noise_seed, index as u32), &mut output, target);
        }
        Ok(())
    }

    /// Covers each erased box of one frame with standard normal noise.
    fn erase(&self, rng: &mut Rng, output: &mut dyn Output, target: Target) {
        let side = self.options.crop_size;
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

/// Circulant padding: all that is written for a frame is written again one clip later, erase noise included.
struct Repeated<'a> {
    output: &'a mut dyn Output,
    period: usize,
    times: usize,
}

impl Output for Repeated<'_> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        (0..self.times).for_each(|time| self.output.write(offset + time * self.period, from));
    }
}
