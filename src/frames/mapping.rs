//! From positions in a tensor back to the source.

use ndarray::{Array2, ArrayRef2};

use super::placement::Placement;
use crate::array::{Element, with_tensor};
use crate::checks::{Rule, check_count, check_length};
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;
use crate::memory::zeroed;
use crate::names::named_enum;

/// Where a picture lies in its tensor: `source = (tensor - offset) / scale`.
///
/// Coordinates are continuous, with 0 at a pixel's edge. [`to_source`] applies it.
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
}

impl Mapping {
    pub(super) fn new(source: Size, roi: Rect, placement: &Placement) -> Self {
        let Placement { resized, kept, content, size, .. } = *placement;
        let (scale_x, scale_y) = (resized.width as f64 / roi.width as f64, resized.height as f64 / roi.height as f64);
        let offset_x = content.x as f64 - kept.x as f64 - roi.x as f64 * scale_x;
        let offset_y = content.y as f64 - kept.y as f64 - roi.y as f64 * scale_y;
        Self { scale_x, scale_y, offset_x, offset_y, source, size, content }
    }

    pub(super) fn check(&self) -> Result<()> {
        Rule::POSITIVE.check(&"scale_x", self.scale_x)?;
        Rule::POSITIVE.check(&"scale_y", self.scale_y)?;
        Rule::FINITE.check(&"offset_x", self.offset_x)?;
        Rule::FINITE.check(&"offset_y", self.offset_y)?;
        self.source.check(&"source", limits::SIDE)?;
        self.size.check(&"size", limits::SIDE)?;
        self.content.check_inside(&"content", self.size, "tensor")
    }
}

named_enum! {
    /// What a record of coordinates starts with.
    #[derive(Default)]
    pub enum CoordinateFormat {
        /// A point.
        #[default]
        Xy = "xy",
        /// A box's centre, width and height. It comes back as two corners.
        Cxcywh = "cxcywh",
        /// A box's two corners.
        Xyxy = "xyxy",
    }
}

impl CoordinateFormat {
    /// How many numbers that is.
    pub fn numbers(self) -> usize {
        if self == Self::Xy { 2 } else { 4 }
    }
}

/// How [`to_source`] reads its coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToSourceOptions {
    /// What each record starts with.
    pub format: CoordinateFormat,
    /// Whether to clamp to the source, as [`Self::new`] does.
    pub clip: bool,
}

impl ToSourceOptions {
    /// With clipping. There is no default format, since a box that is read as a point would be only half mapped.
    pub fn new(format: CoordinateFormat) -> Self {
        Self { format, clip: true }
    }
}

/// Maps points or boxes in a tensor back to its source. Each row is a record; its other numbers are copied.
///
/// ```
/// use tensorprep::ndarray::{Array3, array};
/// use tensorprep::{CoordinateFormat, Pixels, Preprocessor, Spec, ToSourceOptions, to_source};
///
/// let image = Array3::<u8>::zeros((720, 1280, 3));
/// let frame = Preprocessor::new(Spec::yolo())?.run(Pixels::try_from(image.view())?)?;
/// let options = ToSourceOptions::new(CoordinateFormat::Cxcywh);
/// let boxes = to_source(&frame.mapping, &array![[320.0, 320.0, 20.0, 10.0, 0.5]], &options)?;
/// assert_eq!(boxes, array![[620.0, 350.0, 660.0, 370.0, 0.5]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn to_source<T: Element>(
    mapping: &Mapping,
    coords: &ArrayRef2<T>,
    options: &ToSourceOptions,
) -> Result<Array2<f32>> {
    check_length("coords", coords.len(), 0, limits::NUMBERS)?;
    let (stride, needed) = (coords.ncols(), options.format.numbers());
    if stride < needed {
        fail!(InvalidArgument, "`coords` must have at least {needed} columns for its format, but has {stride}");
    }
    let mut records = zeroed(coords.len())?;
    with_tensor("coords", coords, |coords| {
        coords.read(0, &mut records);
        records_to_source(mapping, &mut records, stride, options)
    })?;
    Ok(Array2::from_shape_fn(coords.dim(), |(row, column)| records[row * stride + column] as f32))
}

/// [`to_source`] in place, for records of `stride` numbers.
pub fn records_to_source(
    mapping: &Mapping,
    coords: &mut [f64],
    stride: usize,
    options: &ToSourceOptions,
) -> Result<()> {
    mapping.check().map_err(|error| error.within(&"mapping"))?;
    let (Mapping { scale_x, scale_y, offset_x, offset_y, source, .. }, len) = (*mapping, coords.len());
    check_count(&"stride", stride, options.format.numbers(), limits::BYTES)?;
    if len % stride != 0 {
        fail!(InvalidArgument, "`coords` has {len} numbers, which is not a multiple of the stride {stride}");
    }
    let axes = [(offset_x, scale_x, source.width as f64), (offset_y, scale_y, source.height as f64)];
    for record in coords.chunks_exact_mut(stride) {
        if let (CoordinateFormat::Cxcywh, [x, y, w, h, ..]) = (options.format, &mut *record) {
            (*x, *y, *w, *h) = (*x - *w / 2.0, *y - *h / 2.0, *x + *w / 2.0, *y + *h / 2.0);
        }
        for (index, value) in record[..options.format.numbers()].iter_mut().enumerate() {
            let (offset, scale, side) = axes[index % 2];
            *value = match (*value - offset) / scale {
                outside if options.clip && outside < 0.0 => 0.0,
                outside if options.clip && outside > side => side,
                inside => inside,
            };
        }
    }
    Ok(())
}
