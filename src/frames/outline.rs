//! What a spec does to one shape of input, whether the CPU or a GPU then does it.

use super::placement::Placement;
use super::resize::Resize;
use super::sizing::Sizing;
use super::spec::{Mirror, OutputType, Spec};
use crate::error::Result;
use crate::geometry::{Rect, Size, reflect};
use crate::kernel::weights::{Resampling, Table};
use crate::limits;
use crate::memory::check_room;
use crate::pixels::Picture;
use crate::tensor::element_count;
use crate::tensors::Mapping;

/// Room for the tables of the widest filter, for each row and column that goes in or comes out.
const TABLE_BYTES: usize = 144;

/// One shape of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// The picture.
    pub picture: Picture,
    /// The region of interest: the part to use, in upright pixels as they are shown.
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

/// The geometry and the weights for a spec and a part of a picture, both of which have been checked.
pub struct Outline {
    pub placement: Placement,
    /// Its windows count from `corner`.
    pub resampling: Resampling,
    /// Where the part starts, in upright stored pixels. That may be outside the picture.
    pub corner: [i32; 2],
    /// The size of the part.
    pub input: Size,
}

impl Outline {
    /// Checks a request, and gives the dims of its tensor and its mapping as well.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<(Self, [usize; 4], Mapping)> {
        spec.check_as("spec", output)?;
        let (source, roi) = (request.picture.display_size(), request.roi);
        roi.check_inside(&"roi", source, "source")?;
        request.batch.map_or(Ok(()), |batch| batch.check(&"batch", limits::SIDE))?;

        let placement = Placement::new(spec, roi.size(), request.batch)?;
        let roi = Rect { x: roi.x + placement.taken.x, y: roi.y + placement.taken.y, ..placement.taken };
        let dims = spec.dims(1, placement.size);
        element_count(&dims, output.dtype())?;
        let (corner, input) = request.picture.to_stored_pixels([roi.x as i32, roi.y as i32], roi.size());
        let mut outline = Self::of_pixels(spec, corner, input, placement)?;
        if request.mirror {
            outline.resampling.horizontal.windows.reverse();
        }
        Ok((outline, dims, placement.mapping_of(source, roi)))
    }

    /// For whole pixels that go through the spec's own resize.
    pub fn of_pixels(spec: &Spec, corner: [i32; 2], input: Size, placement: Placement) -> Result<Self> {
        Self::check_room(input, placement.kept)?;
        let resize = spec.resize.unwrap_or(Resize::new(Sizing::Original));
        let resampling = resize.resampling(input, placement.resized, placement.kept);
        let mut outline = Self { placement, resampling, corner, input };
        if let Some(mirror) = spec.mirror() {
            outline.pad_by(mirror)?;
        }
        Ok(outline)
    }

    /// A mirrored row or column is made as its original is, so the pass sees content where the padding goes.
    fn pad_by(&mut self, mirror: Mirror) -> Result<()> {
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
