//! Many regions of one picture, as one batch.

use std::fmt::Display;
use std::ops::Range;

use super::gpu::GpuProgram;
use super::pass::{Source, Stages, Target, WarpPass, Workspace};
use super::placement::Placement;
use super::region::{Border, Region, check_box};
use super::resize::Resize;
use super::resize_plan::ResizePlan;
use super::sizing::Sizing;
use super::spec::{OutputType, Spec};
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::{Scratch, check_room};
use crate::base::tensor::element_count;
use crate::base::transform::Transform;
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Convention, Filter, Library, Resampling};
use crate::outputs::Mapping;
use crate::pixels::{Picture, Storage};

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

/// A region in upright coordinates, which differ from display coordinates if pixels are not square.
#[derive(Clone, Copy)]
enum UprightRegion {
    Rect { corner: [i32; 2], size: Size },
    Box([f32; 4], Convention),
    Warp(Warp),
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
            let frame = Placement::new(spec, size_before_resize(spec, index, region)?, None)?.frame;
            largest = largest.union(frame.size());
        }
        let (mut upright_regions, mut mappings) =
            (Vec::with_capacity(regions.len()), Vec::<Mapping>::with_capacity(regions.len()));
        let mut needed: Option<Rect> = None;
        for (index, region) in regions.iter().enumerate() {
            let placement = Placement::new(spec, size_before_resize(spec, index, region)?, Some(largest))?;
            let (size, first) = (placement.size, mappings.first().map_or(placement.size, |first| first.size));
            if size != first {
                let advice = "resize, crop or pad them to one size";
                fail!(InvalidArgument, "`regions[{index}]` becomes {size}, but the first becomes {first}; {advice}");
            }
            let (upright_region, mapping) =
                UprightRegion::new(&format_args!("regions[{index}]"), region, spec, &picture, &placement)?;
            let bounds = upright_region.input_bounds(&placement, picture.upright_size());
            needed = Some(needed.map_or(bounds, |needed| needed.union(bounds)));
            upright_regions.push((upright_region, placement));
            mappings.push(mapping);
        }
        let size = match mappings.first() {
            Some(first) => first.size,
            None => Placement::new(spec, Size::square(1), None)?.size,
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
            if let UprightRegion::Warp(warp) = upright_region {
                WarpPass::new(spec, self.output, &self.source, warp, placement).run(input, output, target, scratch)?;
            } else {
                let stages =
                    Stages::new(spec, self.output, &self.source, &self.resize_plan(upright_region, placement)?);
                stages.run(
                    &Workspace::new(&stages)?,
                    0..stages.placement.kept.height,
                    input,
                    output,
                    target,
                    scratch,
                )?;
            }
        }
        Ok(())
    }

    /// The work of one region, for compute shaders. All regions read the same [`Self::storage`].
    pub fn gpu_program(&self, index: usize) -> Result<GpuProgram> {
        let Some(&(upright_region, placement)) = self.upright_regions.get(index) else {
            fail!(InvalidArgument, "there is no region {index}");
        };
        let warp = if let UprightRegion::Warp(warp) = upright_region { Some(warp) } else { None };
        let resize_plan = self.resize_plan(upright_region, placement)?;
        GpuProgram::of_resize_plan(&self.spec, self.output, &self.source, &resize_plan, warp, self.mappings[index])
    }

    /// The geometry and tables of a region. For a warp the tables are the identity, and only copy its result.
    fn resize_plan(&self, upright_region: UprightRegion, placement: Placement) -> Result<ResizePlan> {
        let (upright, Placement { resized, kept, .. }) = (self.source.picture.upright_size(), placement);
        match upright_region {
            UprightRegion::Rect { corner, size } => ResizePlan::of_pixels(&self.spec, corner, size, placement),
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

/// The size that the spec's size rule starts from. For all but a rectangle that rule is a stretch, so any size will do.
fn size_before_resize(spec: &Spec, index: usize, region: &Region) -> Result<Size> {
    match (*region, spec.resize) {
        (Region::Rect { size, .. }, _) => size.check_picture(&format_args!("regions[{index}]")).map(|()| size),
        _ if spec.mirror().is_some() => fail!(Unsupported, "`spec.pad.mirror` takes regions of whole pixels only"),
        (_, Some(Resize { sizing: Sizing::Stretch(size), .. })) => Ok(size),
        _ => fail!(
            InvalidArgument,
            "`regions[{index}]` is not whole pixels, so `spec.resize` must have a width and a height"
        ),
    }
}

impl UprightRegion {
    fn new(
        name: &dyn Display,
        region: &Region,
        spec: &Spec,
        picture: &Picture,
        placement: &Placement,
    ) -> Result<(Self, Mapping)> {
        let (display, stored) = (picture.display_size(), picture.upright_size());
        let stretch = [stored.width as f64 / display.width as f64, stored.height as f64 / display.height as f64];
        let Convention { library, filter, .. } = spec.resize.as_ref().map_or(Convention::DEFAULT, Resize::convention);
        let (transform, key) = match *region {
            Region::Rect { x, y, size } => {
                // Everything outside the picture is border, so a distant region can be moved next to it with the same
                // result.
                let clamp = |start: i32, len: usize, side: usize| start.max(-(len as i32)).min(side as i32);
                let corner = [clamp(x, size.width, display.width), clamp(y, size.height, display.height)];
                let (corner, stored_size) = picture.to_stored_pixels(corner, size);
                stored_size.check_picture(name)?;
                let mapping = placement.mapping(display, [x.into(), y.into()], [size.width as f64, size.height as f64]);
                return Ok((Self::Rect { corner, size: stored_size }, mapping));
            }
            Region::Transform(transform) => (transform, "transform"),
            Region::Quad(corners) => {
                (Transform::from_quad(&format_args!("{name}.quad"), corners, placement.resized)?, "quad")
            }
            Region::Box(edges @ [left, top, right, bottom]) => {
                check_box(&format_args!("{name}.box"), edges, display)?;
                let library = if library == Library::Pillow12 { Library::Pillow12 } else { Library::Pillow };
                let convention = Convention { library, filter, ..Convention::DEFAULT };
                if !convention.is_supported() {
                    fail!(Unsupported, "`{name}` is resized as by Pillow, which has no filter '{filter}'");
                }
                let upright_region = Self::Box(std::array::from_fn(|i| (edges[i] * stretch[i % 2]) as f32), convention);
                return Ok((upright_region, placement.mapping(display, [left, top], [right - left, bottom - top])));
            }
        };
        if !matches!(filter, Filter::Nearest | Filter::Bilinear | Filter::Bicubic) {
            fail!(Unsupported, "`{name}` is a warp, which takes 'nearest', 'bilinear' or 'bicubic', not '{filter}'");
        }
        let to_input = transform.inverse(&format_args!("{name}.{key}"))?.then_resized(stretch);
        let resized = [placement.resized.width as f64, placement.resized.height as f64];
        let placed = placement.mapping(display, [0.0; 2], resized);
        let transform = Some(transform.then_shifted([placed.offset_x, placed.offset_y]));
        let mapping = Mapping { offset_x: 0.0, offset_y: 0.0, transform, ..placed };
        Ok((Self::Warp(Warp { to_input, filter, input: stored.rect() }), mapping))
    }

    /// The bounding box of the pixels of the `upright` picture that are read.
    fn input_bounds(&self, placement: &Placement, upright: Size) -> Rect {
        let (columns, rows) = match *self {
            Self::Rect { corner: [x, y], size } => (x..x + size.width as i32, y..y + size.height as i32),
            Self::Box([left, top, right, bottom], _) => {
                let bounds = |start: f32, end: f32, outputs: usize| -> Range<i32> {
                    // The widest kernel, Lanczos, has a radius of three output pixels.
                    let margin = 3.0 * ((end - start) / outputs as f32).max(1.0) + 2.0;
                    (start - margin) as i32..(end + margin) as i32
                };
                (bounds(left, right, placement.resized.width), bounds(top, bottom, placement.resized.height))
            }
            Self::Warp(warp) => {
                // Grow by a pixel, in case a tile's corner rounds to the other side of a pixel's edge.
                let (patch, grown) =
                    (warp.patch(placement.kept), |bounds: Range<i32>| bounds.start - 1..bounds.end + 1);
                (grown(patch.columns), grown(patch.rows))
            }
        };
        upright.clamp_rect(columns, rows)
    }
}
