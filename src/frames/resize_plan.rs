//! The geometry and the weight tables for a spec and one shape of input, which the CPU and the GPU path share.

use super::placement::Placement;
use super::resize::Resize;
use super::sizing::Sizing;
use super::spec::{Mirror, OutputType, Spec};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size, reflect};
use crate::base::limits;
use crate::base::memory::check_room;
use crate::base::tensor::element_count;
use crate::kernel::weights::{Resampling, Table};
use crate::outputs::Mapping;
use crate::pixels::Picture;

/// An upper bound on the tables of the widest filter, for each row and column of the input and of the output.
const TABLE_BYTES: usize = 144;

/// One shape of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// The picture.
    pub picture: Picture,
    /// The region of interest, in the coordinates of the picture's [display size](Picture::display_size).
    pub roi: Rect,
    /// The largest [unpadded](super::Plan::unpadded) sides in its batch, for a spec that pads to them.
    pub batch: Option<Size>,
    /// Whether to swap left and right after resizing.
    pub mirror: bool,
}

impl Request {
    /// All of a picture, on its own.
    pub fn whole(picture: Picture) -> Self {
        Self { picture, roi: picture.display_size().rect(), batch: None, mirror: false }
    }
}

/// The geometry and the weights for a checked spec and region of a picture.
pub struct ResizePlan {
    pub placement: Placement,
    /// Its windows are relative to `corner`.
    pub resampling: Resampling,
    /// The top left corner of the region, in upright coordinates. It may be outside the picture.
    pub corner: [i32; 2],
    /// The size of the region.
    pub input: Size,
}

impl ResizePlan {
    /// Checks a request, and gives the dims of its tensor and its mapping as well.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<(Self, [usize; 4], Mapping)> {
        spec.check_as("spec", output)?;
        let (source, roi) = (request.picture.display_size(), request.roi);
        roi.check_inside(&"roi", source, "source")?;
        request.batch.map_or(Ok(()), |batch| batch.check(&"batch", limits::SIDE))?;

        let placement = Placement::new(spec, roi.size(), request.batch)?;
        let roi = Rect { x: roi.x + placement.pre_crop.x, y: roi.y + placement.pre_crop.y, ..placement.pre_crop };
        let dims = spec.dims(1, placement.size);
        element_count(&dims, output.dtype())?;
        let (corner, input) = request.picture.to_stored_pixels([roi.x as i32, roi.y as i32], roi.size());
        let mut resize_plan = Self::of_pixels(spec, corner, input, placement)?;
        if request.mirror {
            resize_plan.resampling.horizontal.windows.reverse();
        }
        Ok((resize_plan, dims, placement.mapping_of(source, roi)))
    }

    /// For a region with integer coordinates, which the spec's own resize is applied to.
    pub fn of_pixels(spec: &Spec, corner: [i32; 2], input: Size, placement: Placement) -> Result<Self> {
        Self::check_room(input, placement.kept)?;
        let resize = spec.resize.unwrap_or(Resize::new(Sizing::Original));
        let resampling = resize.resampling(input, placement.resized, placement.kept);
        let mut resize_plan = Self { placement, resampling, corner, input };
        if let Some(mirror) = spec.mirror() {
            resize_plan.add_mirror_padding(mirror)?;
        }
        Ok(resize_plan)
    }

    /// Adds reflection padding to the tables: a padded row or column gets a copy of the window of the one that it
    /// mirrors. The pass then treats the padding as content.
    fn add_mirror_padding(&mut self, mirror: Mirror) -> Result<()> {
        let Placement { content, size, .. } = self.placement;
        Self::check_room(self.input, size.rect())?;
        let extend = |table: &mut Table, before: usize, len: usize| {
            let original =
                |i: usize| reflect(i as i32 - before as i32, table.windows.len(), mirror == Mirror::Symmetric);
            table.windows = (0..len).map(|i| table.windows[original(i)].clone()).collect();
        };
        extend(&mut self.resampling.horizontal, content.x, size.width);
        extend(&mut self.resampling.vertical, content.y, size.height);
        self.placement = Placement { kept: size.rect(), content: size.rect(), frame: size.rect(), ..self.placement };
        Ok(())
    }

    /// Refuses unless there is memory for the tables.
    pub fn check_room(input: Size, kept: Rect) -> Result<()> {
        check_room((TABLE_BYTES * (input.width + input.height + kept.width + kept.height)) as u64)
    }
}
