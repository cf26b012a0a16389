//! Dense maps, such as masks, logits and depth, from a tensor to its source and the other way round.

use ndarray::{Array, ArrayRef, Dimension};

use super::interpolate::InterpolateOptions;
use super::job::Job;
use super::mapping::Mapping;
use super::resampler::{Method, Resampler, resampled};
use super::separable::Separable;
use super::sink::{NO_CLASS, Store};
use super::warped::Warped;
use crate::array::Element;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Convention, Filter, PlacedAxis, centred_in, float_tables, touched_by};
use crate::limits;
use crate::tensor::{Dims, TensorRef};
use crate::transform::Transform;

/// How a map is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapOptions {
    /// One of the filters of [`interpolate`](crate::interpolate). A mapping with a transform has no area filter.
    pub filter: Filter,
    /// Towards the source only: the centres of the map's corners are those of the tensor's.
    pub align_corners: bool,
    /// The result where the one did not see the other. By default it is 0, but labels on their way to the source get
    /// [`NO_CLASS`]: those of an argmax, and results of `i32` or `i64`.
    pub fill: Option<f64>,
}

impl MapOptions {
    /// With the default fill.
    pub fn new(filter: Filter) -> Self {
        Self { filter, align_corners: false, fill: None }
    }

    fn convention(&self) -> Result<Convention> {
        InterpolateOptions { filter: self.filter, align_corners: self.align_corners, ..Default::default() }.convention()
    }
}

/// Takes a model's dense output, `[..., h, w]` at any resolution, to `[..., H, W]` at the size of the source.
///
/// The centre of each source pixel goes through the mapping, and is sampled with torch's weights. Taps stay on the cells
/// that the mapping's `content` touches, so padding never bleeds in. `U` is as in [`interpolate`](crate::interpolate).
///
/// ```
/// use tensorprep::ndarray::{Array2, array};
/// use tensorprep::{Filter, MapOptions, Mapping, Size, map_to_source};
///
/// let mapping = Mapping::of_resize(Size::new(4, 1), Size::square(224));
/// let depth: Array2<f32> = map_to_source(&mapping, &array![[0.0, 8.0]], &MapOptions::new(Filter::Bilinear))?;
/// assert_eq!(depth, array![[0.0, 2.0, 6.0, 8.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn map_to_source<U: Element, T: Element, D: Dimension>(
    mapping: &Mapping,
    tensor: &ArrayRef<T, D>,
    options: &MapOptions,
) -> Result<Array<U, D>> {
    resampled(tensor, |tensor| Resampler::to_source(mapping, tensor, options, Store::Values(U::DTYPE)))
}

/// The argmax of [`map_to_source`] over the third axis from the end, without its floats. The first of ties wins.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Filter, MapOptions, Mapping, Size, argmax_to_source};
///
/// let (mapping, logits) = (Mapping::of_resize(Size::new(4, 1), Size::square(224)), array![[[0.0, 8.0]], [[1.0, 1.0]]]);
/// assert_eq!(argmax_to_source(&mapping, &logits, &MapOptions::new(Filter::Bilinear))?, array![[1, 0, 0, 0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn argmax_to_source<T: Element, D: Dimension>(
    mapping: &Mapping,
    tensor: &ArrayRef<T, D>,
    options: &MapOptions,
) -> Result<Array<u16, D::Smaller>> {
    resampled(tensor, |tensor| Resampler::to_source(mapping, tensor, options, Store::Argmax))
}

/// 1 where [`map_to_source`] is `above` a threshold and else 0, without its floats.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Filter, MapOptions, Mapping, Size, threshold_to_source};
///
/// let (mapping, options) = (Mapping::of_resize(Size::new(4, 1), Size::square(224)), MapOptions::new(Filter::Bilinear));
/// assert_eq!(threshold_to_source(&mapping, &array![[0.0, 8.0]], 1.0, &options)?, array![[0, 1, 1, 1]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn threshold_to_source<T: Element, D: Dimension>(
    mapping: &Mapping,
    tensor: &ArrayRef<T, D>,
    above: f64,
    options: &MapOptions,
) -> Result<Array<u8, D>> {
    resampled(tensor, |tensor| Resampler::to_source(mapping, tensor, options, Store::Above(above)))
}

/// Takes a label mask or another map, `[..., H, W]` at the size of the source, to the size of the tensor.
///
/// ```
/// use tensorprep::ndarray::{Array2, array};
/// use tensorprep::{Filter, MapOptions, Mapping, Size, map_from_source};
///
/// let (mapping, options) = (Mapping::of_resize(Size::new(2, 1), Size::new(4, 1)), MapOptions::new(Filter::NearestExact));
/// let labels: Array2<i64> = map_from_source(&mapping, &array![[3_u8, 7]], &options)?;
/// assert_eq!(labels, array![[3, 3, 7, 7]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn map_from_source<U: Element, T: Element, D: Dimension>(
    mapping: &Mapping,
    tensor: &ArrayRef<T, D>,
    options: &MapOptions,
) -> Result<Array<U, D>> {
    resampled(tensor, |tensor| Resampler::from_source(mapping, tensor, options, Store::Values(U::DTYPE)))
}

impl<'a> Resampler<'a> {
    /// Describes [`map_to_source`], or one of its reductions.
    pub fn to_source(mapping: &Mapping, tensor: &TensorRef<'a>, options: &MapOptions, store: Store) -> Result<Self> {
        let (convention, axes) = (options.convention()?, mapping.checked_axes()?);
        check_channels_first(tensor, mapping.size)?;
        let gives_labels = store == Store::Argmax || store.dtype().is_for_labels();
        let fill = options.fill.unwrap_or(if gives_labels { NO_CLASS.into() } else { 0.0 });
        let job = Job::new(tensor, mapping.source, options.filter, store, fill)?;
        let cells = [job.input.width, job.input.height];
        let per_pixel = [0, 1].map(|axis| cells[axis] as f64 / axes[axis].tensor as f64);
        let touched = |axis: usize| touched_by(axes[axis].content.map(|edge| edge * per_pixel[axis]), cells[axis]);

        let Some(transform) = mapping.transform else {
            let placed = [0, 1].map(|index| {
                let axis = axes[index];
                let (mut scale, mut offset) = (axis.scale * per_pixel[index], axis.offset * per_pixel[index]);
                if options.align_corners {
                    // As if the map were resized to all that the tensor covers in the source, padding included.
                    let [start, end] = [0.0, axis.tensor as f64].map(|edge| axis.to_source(edge));
                    scale = aligned_scale(cells[index], end - start);
                    offset = 0.5 - (start + 0.5) * scale;
                }
                let outputs = centred_in(axis.content.map(|edge| axis.to_source(edge)), axis.source);
                PlacedAxis { scale, offset, inputs: touched(index), outputs }
            });
            // Where corners are aligned, only the whole of a map is a plain resize.
            let is_whole = mapping.content == mapping.size.rect();
            let plain = [0, 1].map(|i| PlacedAxis {
                scale: axes[i].scale * per_pixel[i],
                offset: axes[i].offset * per_pixel[i],
                ..placed[i].clone()
            });
            let resizes = (is_whole || !options.align_corners).then_some(&plain);
            return separable(job, convention, &placed, resizes);
        };
        let (scale, shift) = match options.align_corners {
            true => ([0, 1].map(|axis| aligned_scale(cells[axis], axes[axis].tensor as f64)), [0.0; 2]),
            false => (per_pixel, per_pixel.map(|scale| (scale - 1.0) / 2.0)),
        };
        let view = warp(transform, options.filter, mapping.content)?;
        let input = Rect::spanning(touched(0), touched(1));
        let warp = Warp { to_input: transform.then_scaled(scale, shift), input, ..view };
        Ok(Self { job, method: Method::Warped(Warped { warp, area: mapping.source.rect(), view }) })
    }

    /// Describes [`map_from_source`].
    pub fn from_source(mapping: &Mapping, tensor: &TensorRef<'a>, options: &MapOptions, store: Store) -> Result<Self> {
        let (convention, axes) = (options.convention()?, mapping.checked_axes()?);
        if options.align_corners {
            fail!(InvalidArgument, "`options.align_corners` is only for the way to the source");
        }
        let (fill, source) = (options.fill.unwrap_or(0.0), mapping.source);
        let job = Job::new(tensor, mapping.size, options.filter, store, fill)?;
        if job.input != source {
            fail!(
                InvalidArgument,
                "{} is {} in its last two axes, but `mapping.source` is {source}",
                tensor.name,
                job.input
            );
        }
        if let Some(transform) = mapping.transform {
            let warp = warp(transform.inverse(&"mapping.transform")?, options.filter, source.rect())?;
            return Ok(Self { job, method: Method::Warped(Warped { warp, area: mapping.content, view: warp }) });
        }
        let placed = axes.map(|axis| {
            let [start, end] = [0.0, axis.source as f64].map(|edge| axis.to_tensor(edge));
            let outputs = centred_in([start.max(axis.content[0]), end.min(axis.content[1])], axis.tensor);
            let whole =
                PlacedAxis { scale: 1.0 / axis.scale, offset: axis.to_source(0.0), inputs: 0..axis.source, outputs };
            // A mapping does not say whether it was cropped before or after resizing. Where only cropping first gives
            // a whole size, that is what happened.
            let inputs = touched_by(axis.content.map(|edge| axis.to_source(edge)), axis.source);
            let region = PlacedAxis { inputs, ..whole.clone() };
            if whole.as_resize().is_none() && region.as_resize().is_some() { region } else { whole }
        });
        separable(job, convention, &placed, Some(&placed))
    }
}

/// Refuses a map of `[..., h, w, C]`. It has the shape of the model's input, of `size`, one axis too early.
fn check_channels_first(map: &TensorRef, size: Size) -> Result<()> {
    let stretch = |height: usize, width: usize| (height * size.width) as f64 / (width * size.height) as f64;
    if let [.., first @ (16..=limits::SIDE), second @ ..=limits::SIDE, last @ ..=limits::SIDE] = *map.dims
        && stretch(first, second) == 1.0
        && !(0.5..=2.0).contains(&stretch(second, last))
    {
        let (name, dims) = (map.name, Dims(map.dims));
        fail!(InvalidArgument, "{name}.dims must be [..., h, w], but {dims} looks like [..., h, w, C]; transpose it");
    }
    Ok(())
}

/// Cells for each pixel, where the first and the last of `cells` lie on those of `pixels`.
fn aligned_scale(cells: usize, pixels: f64) -> f64 {
    if pixels > 1.0 { (cells - 1) as f64 / (pixels - 1.0) } else { 0.0 }
}

/// Samples at the `placed` positions. If `resizes` are part of a plain resize, torch's own rounding of them is kept.
fn separable<'a>(
    job: Job<'a>,
    convention: Convention,
    placed: &[PlacedAxis; 2],
    resizes: Option<&[PlacedAxis; 2]>,
) -> Result<Resampler<'a>> {
    let [x, y] = placed;
    let tables = match resizes.map(|[x, y]| (x.as_resize(), y.as_resize())) {
        Some((Some(x), Some(y))) => float_tables(convention, &[x, y]),
        _ => [x.table(convention.filter), y.table(convention.filter)],
    };
    let seen = Rect::spanning(x.outputs.clone(), y.outputs.clone());
    let method = Method::Separable(Separable::new(&job, tables, [x.inputs.start, y.inputs.start], seen)?);
    Ok(Resampler { job, method })
}

fn warp(to_input: Transform, filter: Filter, input: Rect) -> Result<Warp> {
    if filter == Filter::Area {
        fail!(Unsupported, "`options.filter` is 'area', which a mapping with a transform does not have");
    }
    Ok(Warp { to_input, filter: if filter.is_nearest() { Filter::Nearest } else { filter }, input })
}
