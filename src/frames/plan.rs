//! All that can be worked out before a frame arrives.

use super::outline::{Outline, Request};
use super::pass::{Source, Stages, Target, Workspace};
use super::spec::{OutputType, Spec};
use crate::buffer::{Input, Output, check_holds};
use crate::checks::check_count;
use crate::error::Result;
use crate::geometry::Size;
use crate::limits;
use crate::memory::Scratch;
use crate::pixels::Storage;
use crate::tensors::Mapping;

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
    stages: Stages,
    workspace: Workspace,
    dims: [usize; 4],
    mapping: Mapping,
}

impl Plan {
    /// Works out the tables, and refuses what is past the limits.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<Self> {
        let (outline, dims, mapping) = Outline::new(spec, output, request)?;
        let stages = Stages::new(spec, output, &Source::new(spec, request.picture, None), &outline);
        Ok(Self { workspace: Workspace::new(&stages)?, stages, dims, mapping })
    }

    /// Where [`Self::run`] expects the input's bytes.
    pub fn storage(&self) -> Storage {
        self.stages.reading.decoding.storage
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
        let bytes = self.output_bytes(index + 1);
        check_count(&"output", bytes, 0, limits::BYTES)?;
        check_holds("output", output, bytes)?;
        self.run_at(input, output, Target { start: index * self.dims.iter().product::<usize>(), gap: 0 }, scratch)
    }

    /// Writes the picture at any place in an `output` whose length has been checked.
    pub(crate) fn run_at(
        &self,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        check_holds("input", input, self.storage().bytes)?;
        self.stages.run(&self.workspace, input, output, target, scratch)
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan").field("dims", &self.dims).field("mapping", &self.mapping).finish_non_exhaustive()
    }
}
