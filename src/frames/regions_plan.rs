//! Many regions of one picture, as one batch.

use std::fmt::Display;
use std::ops::Range;

use super::gpu::GpuProgram;
use super::outline::Outline;
use super::pass::{Source, Stages, Target, WarpPass, Workspace};
use super::placement::Placement;
use super::region::{Border, Region, check_box};
use super::resize::Resize;
use super::sizing::Sizing;
use super::spec::{OutputType, Spec};
use crate::buffer::{Input, Output, check_holds};
use crate::checks::check_length;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Convention, Filter, Library, Resampling};
use crate::limits;
use crate::memory::{Scratch, check_room};
use crate::pixels::{Picture, Storage};
use crate::tensor::element_count;
use crate::tensors::Mapping;
use crate::transform::Transform;

/// A spec and a list of regions, checked for one shape of input.
///
/// Regions differ from frame to frame, so nothing is cached: the tables of each are made when it runs, and then dropped.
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
    cuts: Vec<(Cut, Placement)>,
    mappings: Vec<Mapping>,
    dims: [usize; 4],
}

/// A region in upright stored pixels, which differ from those that are shown where they are not square.
#[derive(Clone, Copy)]
enum Cut {
    Whole { corner: [i32; 2], size: Size },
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
        check_room((regions.len() * size_of::<(Cut, Placement, Mapping)>()) as u64)?;
        let (border, mut largest) = (border.levels(spec)?, Size::square(1));
        for (index, region) in regions.iter().enumerate() {
            let frame = Placement::new(spec, size_before_resize(spec, index, region)?, None)?.frame;
            largest = largest.joined(frame.size());
        }
        let (mut cuts, mut mappings) =
            (Vec::with_capacity(regions.len()), Vec::<Mapping>::with_capacity(regions.len()));
        let mut needed: Option<Rect> = None;
        for (index, region) in regions.iter().enumerate() {
            let placement = Placement::new(spec, size_before_resize(spec, index, region)?, Some(largest))?;
            let (size, first) = (placement.size, mappings.first().map_or(placement.size, |first| first.size));
            if size != first {
                let advice = "resize, crop or pad them to one size";
                fail!(InvalidArgument, "`regions[{index}]` becomes {size}, but the first becomes {first}; {advice}");
            }
            let (cut, mapping) = Cut::new(&format_args!("regions[{index}]"), region, spec, &picture, &placement)?;
            let reach = cut.reach(&placement, picture.upright_size());
            needed = Some(needed.map_or(reach, |needed| needed.joined(reach)));
            cuts.push((cut, placement));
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
        Ok(Self { spec: spec.clone(), output, source, storage, cuts, mappings, dims })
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
        check_holds("input", input, self.storage.bytes)?;
        check_holds("output", output, self.output_bytes())?;
        let spec = &self.spec;
        for (index, &(cut, placement)) in self.cuts.iter().enumerate() {
            let target = Target { start: index * self.dims[1..].iter().product::<usize>(), ..Target::default() };
            if let Cut::Warp(warp) = cut {
                WarpPass::new(spec, self.output, &self.source, warp, placement).run(input, output, target, scratch)?;
            } else {
                let stages = Stages::new(spec, self.output, &self.source, &self.outline(cut, placement)?);
                stages.run(&Workspace::new(&stages)?, input, output, target, scratch)?;
            }
        }
        Ok(())
    }

    /// The work of one region, for compute shaders. All regions read the same [`Self::storage`].
    pub fn gpu_program(&self, index: usize) -> Result<GpuProgram> {
        let Some(&(cut, placement)) = self.cuts.get(index) else {
            fail!(InvalidArgument, "there is no region {index}");
        };
        let warp = if let Cut::Warp(warp) = cut { Some(warp) } else { None };
        let outline = self.outline(cut, placement)?;
        GpuProgram::of_outline(&self.spec, self.output, &self.source, &outline, warp, self.mappings[index])
    }

    /// The tables of a region. Those of a warp only copy what it makes.
    fn outline(&self, cut: Cut, placement: Placement) -> Result<Outline> {
        let (upright, Placement { resized, kept, .. }) = (self.source.picture.upright_size(), placement);
        match cut {
            Cut::Whole { corner, size } => Outline::of_pixels(&self.spec, corner, size, placement),
            Cut::Box(edges, convention) => {
                Outline::check_room(upright, kept)?;
                let resampling = Resampling::of_box(convention, upright, edges, resized, kept);
                Ok(Outline { placement, resampling, corner: [0; 2], input: upright })
            }
            Cut::Warp(_) => {
                Outline::check_room(kept.size(), kept)?;
                let resampling = Resampling::new(Convention::DEFAULT, resized, resized, kept);
                Ok(Outline { placement, resampling, corner: [0; 2], input: resized })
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

impl Cut {
    fn new(
        name: &dyn Display,
        region: &Region,
        spec: &Spec,
        picture: &Picture,
        placement: &Placement,
    ) -> Result<(Self, Mapping)> {
        let (shown, stored) = (picture.display_size(), picture.upright_size());
        let stretch = [stored.width as f64 / shown.width as f64, stored.height as f64 / shown.height as f64];
        let Convention { library, filter, .. } = spec.resize.as_ref().map_or(Convention::DEFAULT, Resize::convention);
        let (transform, key) = match *region {
            Region::Rect { x, y, size } => {
                // Past the picture every place looks the same, so a far region is moved up to it.
                let near = |start: i32, len: usize, side: usize| start.max(-(len as i32)).min(side as i32);
                let corner = [near(x, size.width, shown.width), near(y, size.height, shown.height)];
                let (corner, stored_size) = picture.to_stored_pixels(corner, size);
                stored_size.check_picture(name)?;
                let mapping = placement.mapping(shown, [x.into(), y.into()], [size.width as f64, size.height as f64]);
                return Ok((Self::Whole { corner, size: stored_size }, mapping));
            }
            Region::Transform(transform) => (transform, "transform"),
            Region::Quad(corners) => {
                (Transform::from_quad(&format_args!("{name}.quad"), corners, placement.resized)?, "quad")
            }
            Region::Box(edges @ [left, top, right, bottom]) => {
                check_box(&format_args!("{name}.box"), edges, shown)?;
                let library = if library == Library::Pillow12 { Library::Pillow12 } else { Library::Pillow };
                let convention = Convention { library, filter, ..Convention::DEFAULT };
                if !convention.exists() {
                    fail!(Unsupported, "`{name}` is resized as by Pillow, which has no filter '{filter}'");
                }
                let cut = Self::Box(std::array::from_fn(|i| (edges[i] * stretch[i % 2]) as f32), convention);
                return Ok((cut, placement.mapping(shown, [left, top], [right - left, bottom - top])));
            }
        };
        if !matches!(filter, Filter::Nearest | Filter::Bilinear | Filter::Bicubic) {
            fail!(Unsupported, "`{name}` is a warp, which takes 'nearest', 'bilinear' or 'bicubic', not '{filter}'");
        }
        let to_input = transform.inverse(&format_args!("{name}.{key}"))?.then_resized(stretch);
        let resized = [placement.resized.width as f64, placement.resized.height as f64];
        let placed = placement.mapping(shown, [0.0; 2], resized);
        let transform = Some(transform.then_shifted([placed.offset_x, placed.offset_y]));
        let mapping = Mapping { offset_x: 0.0, offset_y: 0.0, transform, ..placed };
        Ok((Self::Warp(Warp { to_input, filter, input: stored.rect() }), mapping))
    }

    /// A rectangle of the `upright` picture that holds all that is read.
    fn reach(&self, placement: &Placement, upright: Size) -> Rect {
        let (columns, rows) = match *self {
            Self::Whole { corner: [x, y], size } => (x..x + size.width as i32, y..y + size.height as i32),
            Self::Box([left, top, right, bottom], _) => {
                let reach = |start: f32, end: f32, outputs: usize| -> Range<i32> {
                    // The widest filter reaches three outputs to either side.
                    let margin = 3.0 * ((end - start) / outputs as f32).max(1.0) + 2.0;
                    (start - margin) as i32..(end + margin) as i32
                };
                (reach(left, right, placement.resized.width), reach(top, bottom, placement.resized.height))
            }
            Self::Warp(warp) => {
                // One more, in case a tile's corner rounds to the other side of a pixel's edge.
                let (patch, grown) = (warp.patch(placement.kept), |reach: Range<i32>| reach.start - 1..reach.end + 1);
                (grown(patch.columns), grown(patch.rows))
            }
        };
        upright.nearest_part(columns, rows)
    }
}
