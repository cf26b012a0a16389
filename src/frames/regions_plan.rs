//! Many regions of one picture, as one batch.

use super::gpu::GpuProgram;
use super::pass::{Encoding, Source, Stages, Target, WarpPass, Workspace};
use super::placement::Placement;
use super::region::{Border, Region};
use super::resize_plan::ResizePlan;
use super::spec::{OutputType, Pad, PadTo, Spec};
use super::upright_region::UprightRegion;
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::{Scratch, check_room};
use crate::base::tensor::element_count;
use crate::kernel::weights::{Convention, Resampling};
use crate::outputs::Mapping;
use crate::pixels::{Picture, PixelFormat, Storage};

/// A spec and a list of regions, checked for one shape of input.
///
/// Regions differ from frame to frame, so nothing is cached: each region's tables are built when it runs.
///
/// ```
/// use tensorprep::stream::{Picture, RegionsPlan, Scratch};
/// use tensorprep::{Border, OutputType, PixelFormat, Rect, Size, Spec};
///
/// let picture = Picture::new(Size::new(1920, 1080), PixelFormat::I420)?;
/// let regions = [Rect::new(100, 100, 64, 64).into(), Rect::new(200, 100, 64, 64).into()];
/// let plan = RegionsPlan::new(&Spec::default(), OutputType::Uint8, picture, &regions, &Border::default())?;
/// // One copy from the decoder serves them all.
/// assert_eq!(plan.storage().rect, Rect::new(100, 100, 164, 64));
///
/// let (copied, mut tensor) = (vec![0_u8; plan.storage().bytes], vec![0_u8; plan.output_bytes()]);
/// plan.run(&copied, &mut tensor, &mut Scratch::default())?;
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct RegionsPlan {
    spec: Spec,
    output: OutputType,
    /// Its picture has the `storage` below.
    source: Source,
    storage: Storage,
    upright_regions: Vec<(UprightRegion, Placement)>,
    mappings: Vec<Mapping>,
    dims: [usize; 4],
}

impl RegionsPlan {
    /// Checks each region, and that all become the same size.
    pub fn new(
        spec: &Spec,
        output: OutputType,
        mut picture: Picture,
        regions: &[Region],
        border: &Border,
    ) -> Result<Self> {
        spec.check_as("spec", output)?;
        if spec.crop_first.is_some() {
            fail!(Unsupported, "regions take the place of `spec.crop_first`, so leave it out");
        }
        check_length("regions", regions.len(), 0, limits::BATCH)?;
        check_room((regions.len() * size_of::<(UprightRegion, Placement, Mapping)>()) as u64)?;
        let (border, mut largest) = (border.levels(spec)?, Size::square(1));
        for (index, region) in regions.iter().enumerate() {
            let (_, size) = region.resolve(&format_args!("regions[{index}]"), spec)?;
            largest = largest.union(Placement::new(spec, size, None)?.frame.size());
        }
        let (mut upright_regions, mut mappings) =
            (Vec::with_capacity(regions.len()), Vec::<Mapping>::with_capacity(regions.len()));
        let mut needed: Option<Rect> = None;
        for (index, region) in regions.iter().enumerate() {
            let name = &format_args!("regions[{index}]");
            let (region, size) = region.resolve(name, spec)?;
            let placement = Placement::new(spec, size, Some(largest))?;
            let (size, first) = (placement.size, mappings.first().map_or(placement.size, |first| first.size));
            if size != first {
                let advice = "resize, crop or pad them to one size";
                fail!(InvalidArgument, "`{name}` becomes {size}, but the first becomes {first}; {advice}");
            }
            let (upright_region, mapping) = UprightRegion::new(name, region, spec, &picture, &placement)?;
            let bounds = upright_region.input_bounds(&placement, picture.upright_size());
            needed = Some(needed.map_or(bounds, |needed| needed.union(bounds)));
            upright_regions.push((upright_region, placement));
            mappings.push(mapping);
        }
        let size = match (mappings.first(), &spec.pad) {
            (Some(first), _) => first.size,
            // A square, which otherwise stands in for the regions, might not fit in it.
            (None, &Some(Pad { to: PadTo::Size(size), .. })) => size,
            (None, _) => Placement::new(spec, Size::square(1), None)?.size,
        };
        let dims = spec.dims(regions.len(), size);
        element_count(&dims, output.dtype())?;
        let storage = picture.storage_for(picture.stored_region(needed.unwrap_or(Size::square(1).rect())));
        picture.storage = Some(storage);
        let source = Source::new(spec, picture, border);
        Ok(Self { spec: spec.clone(), output, source, storage, upright_regions, mappings, dims })
    }

    /// Where [`Self::run`] expects the input's bytes.
    pub fn storage(&self) -> Storage {
        self.storage
    }

    /// The dims of the batch.
    pub fn dims(&self) -> [usize; 4] {
        self.dims
    }

    /// Where the picture lies in each region's tensor.
    pub fn mappings(&self) -> &[Mapping] {
        &self.mappings
    }

    /// The bytes in the batch.
    pub fn output_bytes(&self) -> usize {
        self.dims.iter().product::<usize>() * self.output.dtype().size()
    }

    /// Writes the whole batch.
    pub fn run(&self, input: &dyn Input, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        check_byte_len("input", input, self.storage.bytes)?;
        check_byte_len("output", output, self.output_bytes())?;
        let spec = &self.spec;
        for (index, &(upright_region, placement)) in self.upright_regions.iter().enumerate() {
            let target = Target { start: index * self.dims[1..].iter().product::<usize>(), ..Target::default() };
            let stages_from = |source: &Source| -> Result<Stages> {
                Ok(Stages::new(spec, self.output, source, &self.resize_plan(upright_region, placement)?))
            };
            match upright_region {
                UprightRegion::Warp(warp) => {
                    let encoding = Encoding::new(spec, self.output, &self.source);
                    let pass = WarpPass::new(&self.source, warp, placement.kept);
                    pass.run(&encoding, &placement, input, output, target, scratch)?;
                }
                UprightRegion::Rectified(warp, size) => {
                    let source = self.source.without_gray();
                    let format = if source.planes == 1 { PixelFormat::GRAY } else { PixelFormat::PLANAR_RGB };
                    let stages = stages_from(&self.source.rectified(size, format)?)?;
                    WarpPass::new(&source, warp, size.rect()).run_before(&stages, input, output, target, scratch)?;
                }
                UprightRegion::Rect { .. } | UprightRegion::Box(..) => {
                    let stages = stages_from(&self.source)?;
                    let rows = 0..stages.placement.kept.height;
                    stages.run(&Workspace::new(&stages)?, rows, input, output, target, scratch)?;
                }
            }
        }
        Ok(())
    }

    /// The work of one region, for compute shaders. All regions read the same [`Self::storage`].
    pub fn gpu_program(&self, index: usize) -> Result<GpuProgram> {
        let Some(&(upright_region, placement)) = self.upright_regions.get(index) else {
            fail!(InvalidArgument, "there is no region {index}");
        };
        let program = |source: &Source, upright_region, placement| {
            let warp = if let UprightRegion::Warp(warp) = upright_region { Some(warp) } else { None };
            let resize_plan = self.resize_plan(upright_region, placement)?;
            GpuProgram::of_resize_plan(&self.spec, self.output, source, &resize_plan, warp, self.mappings[index])
        };
        let UprightRegion::Rectified(warp, size) = upright_region else {
            return program(&self.source, upright_region, placement);
        };
        let whole = Placement::new(&Spec::default(), size, None)?;
        let rectify = Some(Box::new(program(&self.source.without_gray(), UprightRegion::Warp(warp), whole)?));
        // The warp shader packs each pixel into a word.
        let source = self.source.rectified(size, PixelFormat::RGBX)?;
        Ok(GpuProgram { rectify, ..program(&source, upright_region, placement)? })
    }

    /// The geometry and tables of a region. For a warp the tables are the identity, and only copy its result.
    fn resize_plan(&self, upright_region: UprightRegion, placement: Placement) -> Result<ResizePlan> {
        let (upright, Placement { resized, kept, .. }) = (self.source.picture.upright_size(), placement);
        match upright_region {
            UprightRegion::Rect { corner, size } => ResizePlan::of_pixels(&self.spec, corner, size, placement),
            UprightRegion::Rectified(_, size) => ResizePlan::of_pixels(&self.spec, [0; 2], size, placement),
            UprightRegion::Box(edges, convention) => {
                ResizePlan::check_room(upright, kept)?;
                let resampling = Resampling::of_box(convention, upright, edges, resized, kept);
                Ok(ResizePlan { placement, resampling, corner: [0; 2], input: upright })
            }
            UprightRegion::Warp(_) => {
                ResizePlan::check_room(kept.size(), kept)?;
                let resampling = Resampling::new(Convention::DEFAULT, resized, resized, kept);
                Ok(ResizePlan { placement, resampling, corner: [0; 2], input: resized })
            }
        }
    }
}

impl std::fmt::Debug for RegionsPlan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RegionsPlan").field("dims", &self.dims).finish_non_exhaustive()
    }
}
