//! Where a picture lies in its tensor.

use crate::base::checks::Rule;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::transform::Transform;

/// Where a picture lies in its tensor: `source = (tensor - offset) / scale`.
///
/// Coordinates are continuous, with 0 at a pixel's edge. [`to_source`](crate::to_source) applies it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    /// Columns of the tensor for each column of the source.
    pub scale_x: f64,
    /// Rows of the tensor for each row of the source.
    pub scale_y: f64,
    /// Where the source's left edge lies in the tensor.
    pub offset_x: f64,
    /// Where the source's top edge lies in the tensor.
    pub offset_y: f64,
    /// The size of the whole upright source.
    pub source: Size,
    /// The tensor's size.
    pub size: Size,
    /// The tensor's real pixels, as opposed to padding.
    pub content: Rect,
    /// For a warp, the transform from source to tensor coordinates. The scales and offsets are then not used.
    pub transform: Option<Transform>,
    /// What is added to the result of `transform` for dense maps. It is 0 unless a resize followed the warp, since a
    /// resize aligns the edges of pixels where a warp aligns their centres.
    pub map_shift: [f64; 2],
}

impl Mapping {
    /// All of a `source`, stretched over a tensor of `size`.
    pub fn of_resize(source: Size, size: Size) -> Self {
        let (scale_x, scale_y) = (size.width as f64 / source.width as f64, size.height as f64 / source.height as f64);
        Self {
            scale_x,
            scale_y,
            offset_x: 0.0,
            offset_y: 0.0,
            source,
            size,
            content: size.rect(),
            transform: None,
            map_shift: [0.0; 2],
        }
    }

    /// Checks an argument called `mapping`, and gives its horizontal and its vertical axis.
    pub(super) fn checked_axes(&self) -> Result<[MappedAxis; 2]> {
        self.check().map_err(|error| error.within(&"mapping"))?;
        let Self { source, size, content, .. } = *self;
        let axis = |scale, offset, source, tensor, content: std::ops::Range<usize>| MappedAxis {
            scale,
            offset,
            source,
            tensor,
            content: [content.start as f64, content.end as f64],
        };
        Ok([
            axis(self.scale_x, self.offset_x, source.width, size.width, content.columns()),
            axis(self.scale_y, self.offset_y, source.height, size.height, content.rows()),
        ])
    }

    /// The transform, if there is one, from the centres of the source's pixels to those of the tensor's.
    pub(super) fn map_transform(&self) -> Option<Transform> {
        self.transform.map(|transform| transform.then_shifted(self.map_shift))
    }

    pub(super) fn check(&self) -> Result<()> {
        Rule::POSITIVE.check(&"scale_x", self.scale_x)?;
        Rule::POSITIVE.check(&"scale_y", self.scale_y)?;
        Rule::FINITE.check(&"offset_x", self.offset_x)?;
        Rule::FINITE.check(&"offset_y", self.offset_y)?;
        self.map_shift.iter().try_for_each(|&shift| Rule::FINITE.check(&"map_shift", shift))?;
        self.source.check(&"source", limits::SIDE)?;
        self.size.check(&"size", limits::SIDE)?;
        self.transform.map(|transform| transform.inverse(&"transform")).transpose()?;
        self.content.check_inside(&"content", self.size, "tensor")
    }
}

/// One axis of a [`Mapping`].
#[derive(Clone, Copy)]
pub(super) struct MappedAxis {
    pub scale: f64,
    pub offset: f64,
    /// The length of the source.
    pub source: usize,
    /// The length of the tensor.
    pub tensor: usize,
    /// The two edges of the tensor's real pixels.
    pub content: [f64; 2],
}

impl MappedAxis {
    pub fn to_source(self, position: f64) -> f64 {
        (position - self.offset) / self.scale
    }

    pub fn to_tensor(self, position: f64) -> f64 {
        position * self.scale + self.offset
    }
}
