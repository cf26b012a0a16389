//! Points and boxes, from a tensor to its source and the other way round.

use ndarray::{Array2, ArrayRef2};

use super::mapping::Mapping;
use crate::base::array::{Element, with_tensor};
use crate::base::checks::{check_count, check_length};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::names::named_enum;
use crate::base::tensor::{Dims, TensorRef};

/// A tensor is taken to be transposed if its last axis is longer than this and than the axis before it, as in YOLO's
/// `[84, 8400]`.
const LONGEST_RECORD: usize = 1024;

named_enum! {
    /// What a record of coordinates starts with.
    #[derive(Default)]
    pub enum CoordinateFormat {
        /// A point.
        #[default]
        Xy = "xy",
        /// A box's centre, width and height in the tensor, and its two corners in the source.
        Cxcywh = "cxcywh",
        /// A box's two corners. Under a transform, either kind of box becomes the axis-aligned bounding box of its
        /// corners.
        Xyxy = "xyxy",
    }
}

impl CoordinateFormat {
    /// How many numbers that is.
    pub fn numbers(self) -> usize {
        if self == Self::Xy { 2 } else { 4 }
    }
}

named_enum! {
    /// What coordinates in the tensor count.
    #[derive(Default)]
    pub enum CoordinateUnits {
        /// Pixels of the tensor.
        #[default]
        Pixel = "pixel",
        /// Fractions of the mapping's `content`, which leaves the padding out. DETR's boxes are these.
        Fraction = "fraction",
    }
}

impl CoordinateUnits {
    /// For each axis, where 0 lies in the tensor, and how many of its pixels 1 spans.
    fn axes(self, content: Rect) -> [(f64, f64); 2] {
        match self {
            Self::Pixel => [(0.0, 1.0); 2],
            Self::Fraction => [(content.x as f64, content.width as f64), (content.y as f64, content.height as f64)],
        }
    }
}

/// How [`to_source`] and [`from_source`] read their coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToSourceOptions {
    /// What each record starts with.
    pub format: CoordinateFormat,
    /// Whether to clamp to the source or the tensor that they go to, as [`Self::new`] does.
    pub clip: bool,
    /// What the coordinates in the tensor count. Those in the source are always pixels.
    pub units: CoordinateUnits,
}

impl ToSourceOptions {
    /// In pixels, with clipping. There is no default format, since a box that is read as a point would be only half
    /// mapped.
    pub fn new(format: CoordinateFormat) -> Self {
        Self { format, clip: true, units: CoordinateUnits::Pixel }
    }
}

/// Maps points or boxes in a tensor back to its source. Each row is a record; its other numbers are copied.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{CoordinateFormat, Mapping, Size, ToSourceOptions, to_source};
///
/// let mapping = Mapping::of_resize(Size::new(1280, 720), Size::new(640, 360));
/// let options = ToSourceOptions::new(CoordinateFormat::Cxcywh);
/// let boxes = to_source(&mapping, &array![[320.0, 180.0, 20.0, 10.0, 0.5]], &options)?;
/// assert_eq!(boxes, array![[620.0, 350.0, 660.0, 370.0, 0.5]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn to_source<T: Element>(
    mapping: &Mapping,
    coords: &ArrayRef2<T>,
    options: &ToSourceOptions,
) -> Result<Array2<f32>> {
    mapped_rows(coords, options, &|records, stride| records_to_source(mapping, records, stride, options))
}

/// Undoes [`to_source`].
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{CoordinateFormat, Mapping, Size, ToSourceOptions, from_source};
///
/// let mapping = Mapping::of_resize(Size::new(1280, 720), Size::new(640, 360));
/// let options = ToSourceOptions::new(CoordinateFormat::Cxcywh);
/// assert_eq!(from_source(&mapping, &array![[620, 350, 660, 370]], &options)?, array![[320.0, 180.0, 20.0, 10.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn from_source<T: Element>(
    mapping: &Mapping,
    coords: &ArrayRef2<T>,
    options: &ToSourceOptions,
) -> Result<Array2<f32>> {
    mapped_rows(coords, options, &|records, stride| records_from_source(mapping, records, stride, options))
}

fn mapped_rows<T: Element>(
    coords: &ArrayRef2<T>,
    options: &ToSourceOptions,
    map: &dyn Fn(&mut [f64], usize) -> Result<()>,
) -> Result<Array2<f32>> {
    let (mut records, stride) = with_tensor("coords", coords, |coords| records_of(coords, options.format, None))?;
    map(&mut records, stride)?;
    Ok(Array2::from_shape_fn(coords.dim(), |(row, column)| records[row * stride + column] as f32))
}

/// The numbers of a tensor, and the length of each record: its last axis. A `stride` must equal that, unless the tensor
/// has only one axis.
pub fn records_of(coords: &TensorRef, format: CoordinateFormat, stride: Option<usize>) -> Result<(Vec<f64>, usize)> {
    check_length("coords", coords.count(), 0, limits::NUMBERS)?;
    let (needed, dims) = (format.numbers(), Dims(coords.dims));
    let stride = match (coords.dims, stride) {
        ([_], Some(stride)) => stride,
        ([0], None) => needed,
        (&[len], None) if len > needed && len.is_multiple_of(needed) => {
            fail!(InvalidArgument, "`coords` of {dims} may be one record or several; give `options.stride`")
        }
        (&[.., len], Some(stride)) if len != stride => {
            fail!(InvalidArgument, "`options.stride` must be the last axis of `coords`, {dims}, but is {stride}")
        }
        (&[.., rows, len], None) if len > LONGEST_RECORD && (needed..len).contains(&rows) => {
            fail!(
                InvalidArgument,
                "`coords` must have a record in each row, but {dims} looks transposed, as YOLO's output is"
            )
        }
        _ => coords.dims.last().copied().unwrap_or(1),
    };
    if stride < needed {
        fail!(InvalidArgument, "`coords` must have at least {needed} columns for its format, but has {stride}");
    }
    let mut records = zeroed(coords.count())?;
    coords.read(0, &mut records);
    Ok((records, stride))
}

/// [`to_source`] in place, for records of `stride` numbers.
pub fn records_to_source(
    mapping: &Mapping,
    coords: &mut [f64],
    stride: usize,
    options: &ToSourceOptions,
) -> Result<()> {
    let [x, y] = mapping.checked_axes()?;
    let inverse = mapping.transform.map(|transform| transform.inverse(&"mapping.transform")).transpose()?;
    let units = options.units.axes(mapping.content);
    let to_source = |point: [f64; 2]| {
        let point = [0, 1].map(|axis| units[axis].0 + point[axis] * units[axis].1);
        inverse.map_or([x.to_source(point[0]), y.to_source(point[1])], |m| m.apply(point))
    };
    for record in records(coords, stride, options.format)? {
        if let (CoordinateFormat::Cxcywh, [x, y, w, h, ..]) = (options.format, &mut *record) {
            (*x, *y, *w, *h) = (*x - *w / 2.0, *y - *h / 2.0, *x + *w / 2.0, *y + *h / 2.0);
        }
        map_record(record, options, mapping.source, inverse.is_some(), &to_source);
    }
    Ok(())
}

/// [`from_source`] in place, for records of `stride` numbers.
pub fn records_from_source(
    mapping: &Mapping,
    coords: &mut [f64],
    stride: usize,
    options: &ToSourceOptions,
) -> Result<()> {
    let ([x, y], transform) = (mapping.checked_axes()?, mapping.transform);
    let to_tensor =
        |point: [f64; 2]| transform.map_or([x.to_tensor(point[0]), y.to_tensor(point[1])], |m| m.apply(point));
    let units = options.units.axes(mapping.content);
    for record in records(coords, stride, options.format)? {
        map_record(record, options, mapping.size, transform.is_some(), &to_tensor);
        for (value, (origin, unit)) in record[..options.format.numbers()].iter_mut().zip(units.iter().cycle()) {
            *value = (*value - origin) / unit;
        }
        if let (CoordinateFormat::Cxcywh, [x0, y0, x1, y1, ..]) = (options.format, record) {
            (*x0, *y0, *x1, *y1) = ((*x0 + *x1) / 2.0, (*y0 + *y1) / 2.0, (*x1 - *x0).abs(), (*y1 - *y0).abs());
        }
    }
    Ok(())
}

fn records(coords: &mut [f64], stride: usize, format: CoordinateFormat) -> Result<impl Iterator<Item = &mut [f64]>> {
    check_count(&"stride", stride, format.numbers(), limits::BYTES)?;
    if !coords.len().is_multiple_of(stride) {
        fail!(InvalidArgument, "`coords` has {} numbers, which is not a multiple of the stride {stride}", coords.len());
    }
    Ok(coords.chunks_exact_mut(stride))
}

/// Maps the point or the box that a record starts with, and clips it to `bounds`. A box that `is_warped` becomes the
/// bounding box of its four mapped corners.
fn map_record(
    record: &mut [f64],
    options: &ToSourceOptions,
    bounds: Size,
    is_warped: bool,
    map_point: &dyn Fn([f64; 2]) -> [f64; 2],
) {
    let points = record[..options.format.numbers()].as_chunks_mut().0;
    match *points {
        [[x0, y0], [x1, y1]] if is_warped => {
            let corners = [[x0, y0], [x1, y0], [x0, y1], [x1, y1]].map(map_point);
            for (point, pick) in points.iter_mut().zip([f64::min, f64::max]) {
                *point = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).fold(f64::NAN, pick));
            }
        }
        _ => points.iter_mut().for_each(|point| *point = map_point(*point)),
    }
    for point in points {
        for (value, side) in point.iter_mut().zip([bounds.width as f64, bounds.height as f64]) {
            *value = match *value {
                outside if options.clip && outside < 0.0 => 0.0,
                outside if options.clip && outside > side => side,
                inside => inside,
            };
        }
    }
}
