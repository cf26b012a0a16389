//! Everything that can be precomputed before a frame arrives.

use std::ops::Range;

use super::pass::{Source, Stages, Target, Workspace};
use super::patches::{PatchWriter, Patches};
use super::resize_plan::{Request, ResizePlan};
use super::spec::{OutputType, Spec};
use crate::base::buffer::{Buffer, Input, InputOutput, Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::outputs::Mapping;
use crate::pixels::Storage;

/// A spec compiled for one shape of input. Running it allocates nothing once the scratch memory is large enough.
///
/// ```
/// use tensorprep::stream::{Picture, Plan, Request, Scratch};
/// use tensorprep::{OutputType, PixelFormat, Size, Spec};
///
/// let picture = Picture::new(Size::new(1920, 1080), PixelFormat::I420)?;
/// let plan = Plan::new(&Spec::imagenet(), OutputType::Float32, &Request::whole(picture))?;
/// // The crop needs only the middle of the frame.
/// assert!(plan.storage().rect.width < 1000);
///
/// let (copied, mut tensor) = (vec![0_u8; plan.storage().bytes], vec![0.0_f32; 3 * 224 * 224]);
/// plan.run(&copied, &mut tensor, 0, &mut Scratch::default())?;
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct Plan {
    pub(super) stages: Stages,
    pub(super) workspace: Workspace,
    dims: [usize; 4],
    mapping: Mapping,
}

impl Plan {
    /// Builds the tables, and refuses what is past the limits.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<Self> {
        let (resize_plan, dims, mapping) = ResizePlan::new(spec, output, request)?;
        let stages = Stages::new(spec, output, &Source::new(spec, request.picture, None), &resize_plan);
        Ok(Self { workspace: Workspace::new(&stages)?, stages, dims, mapping })
    }

    /// Where [`Self::run`] expects the input's bytes.
    pub fn storage(&self) -> Storage {
        self.stages.read_plan.decode_plan.storage
    }

    /// The dims of a batch of one.
    pub fn dims(&self) -> [usize; 4] {
        self.dims
    }

    /// Where the picture lies in the tensor.
    pub fn mapping(&self) -> Mapping {
        self.mapping
    }

    /// The size before padding.
    pub fn unpadded(&self) -> Size {
        self.stages.placement.frame.size()
    }

    /// The bytes in a batch of `count` pictures.
    pub fn output_bytes(&self, count: usize) -> usize {
        count.saturating_mul(self.dims.iter().product::<usize>() * self.stages.encoding.dtype.size())
    }

    /// Turns the picture in `input` into picture `index` of the batch in `output`.
    pub fn run(&self, input: &dyn Input, output: &mut dyn Output, index: usize, scratch: &mut Scratch) -> Result<()> {
        check_count(&"index", index, 0, limits::BATCH - 1)?;
        self.run_from(input, output, index.saturating_mul(self.dims.iter().product()), scratch)
    }

    /// Writes the picture from element `start` of `output`.
    pub fn run_from(
        &self,
        input: &dyn Input,
        output: &mut dyn Output,
        start: usize,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.check_fits(output, start, 1)?;
        self.run_at(input, output, Target { start, ..Target::default() }, scratch)
    }

    /// [`Self::run_from`], but stored as `patches`. The picture fills the temporal slots `frames` of each patch, and
    /// the other slots are left as they are.
    pub fn run_patches(
        &self,
        input: &dyn Input,
        output: &mut dyn InputOutput,
        start: usize,
        (patches, frames): (Patches, Range<usize>),
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (size, encoding) = (self.mapping.size, &self.stages.encoding);
        patches.grid(size)?;
        check_count(&"frames", frames.end, frames.start.saturating_add(1), patches.frames)?;
        self.check_fits(output, start, patches.frames)?;
        let (planes, element) = (if encoding.interleaved { 1 } else { encoding.channels }, encoding.dtype.size());
        let (start, pixel_bytes) = (start * element, encoding.channels / planes * element);
        let writer = PatchWriter { patches, frames, output, start, planes, size, pixel_bytes, band: Vec::new() };
        self.run_at(input, &mut writer.with_band()?, Target { by_row: true, ..Target::default() }, scratch)
    }

    /// Requires room for `count` pictures from element `start`.
    fn check_fits(&self, output: &dyn Buffer, start: usize, count: usize) -> Result<()> {
        let bytes = start.saturating_mul(self.stages.encoding.dtype.size()).saturating_add(self.output_bytes(count));
        check_count(&"output", bytes, 0, limits::BYTES)?;
        check_byte_len("output", output, bytes)
    }

    /// Writes the picture at any place in an `output` whose length has been checked.
    pub(crate) fn run_at(
        &self,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        check_byte_len("input", input, self.storage().bytes)?;
        self.stages.run(&self.workspace, 0..self.stages.placement.kept.height, input, output, target, scratch)
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan").field("dims", &self.dims).field("mapping", &self.mapping).finish_non_exhaustive()
    }
}
