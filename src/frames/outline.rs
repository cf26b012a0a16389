//! What a spec does to one shape of input, whether the CPU or a GPU then does it.

use std::ops::Range;

use super::mapping::Mapping;
use super::placement::Placement;
use super::spec::{OutputType, Resize, Spec};
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::kernel::weights::{Convention, Resampling};
use crate::limits;
use crate::memory::check_room;
use crate::pixels::Picture;
use crate::tensor::element_count;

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

    /// The region of interest in upright stored pixels, grown to whole ones where they are not square.
    fn stored_roi(&self) -> Rect {
        let (stored, display) = (self.picture.upright_size(), self.picture.display_size());
        let scale =
            |range: Range<usize>, to: usize, from: usize| range.start * to / from..(range.end * to).div_ceil(from);
        let columns = scale(self.roi.columns(), stored.width, display.width);
        Rect::spanning(columns, scale(self.roi.rows(), stored.height, display.height))
    }
}

/// The geometry and the weights for a spec and a request, both of which have been checked.
pub struct Outline {
    pub placement: Placement,
    /// Its windows count from the corner of `roi`.
    pub resampling: Resampling,
    /// In upright stored pixels.
    pub roi: Rect,
    pub dims: [usize; 4],
    pub mapping: Mapping,
}

impl Outline {
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<Self> {
        spec.check_as("spec", output)?;
        let source = request.picture.display_size();
        request.roi.check_inside(&"roi", source, "source")?;
        request.batch.map_or(Ok(()), |batch| batch.check(&"batch", limits::SIDE))?;

        let placement = Placement::new(spec, request.roi.size(), request.batch)?;
        let dims = spec.dims(1, placement.size);
        element_count(&dims, output.dtype())?;
        let roi = request.stored_roi();
        check_room((TABLE_BYTES * (roi.width + roi.height + placement.kept.width + placement.kept.height)) as u64)?;
        let convention = spec.resize.as_ref().map_or(Convention::DEFAULT, Resize::convention);
        let mut resampling = Resampling::new(convention, roi.size(), placement.resized, placement.kept);
        if request.mirror {
            resampling.horizontal.windows.reverse();
        }
        Ok(Self { placement, resampling, roi, dims, mapping: Mapping::new(source, request.roi, &placement) })
    }
}
