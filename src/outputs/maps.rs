//! Dense maps, such as masks, logits and depth, from a tensor to its source and the other way round.

use ndarray::{Array, ArrayRef, Dimension};

use super::interpolate::InterpolateOptions;
use super::job::Job;
use super::mapping::Mapping;
use super::resampler::{Method, Resampler, resampled};
use super::separable::Separable;
use super::sink::{NO_CLASS, Store};
use super::warped::Warped;
use crate::base::array::Element;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::tensor::{Dims, TensorRef};
use crate::base::transform::Transform;
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Convention, Filter, SamplingGrid, float_tables, pixels_centered_in, pixels_overlapping};

/// How a map is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapOptions {
    /// One of the filters of [`interpolate`](crate::interpolate). A mapping with a transform has no area filter.
    pub filter: Filter,
    /// torch's `align_corners`: the centres of the map's corner pixels coincide with those of the tensor's. It is only
    /// for mapping to the source.
    pub align_corners: bool,
    /// The value of outputs that the input does not cover. By default it is 0, but labels that are mapped to the source
    /// get [`NO_CLASS`]: those of an argmax, and results of `i32` or `i64`.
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
/// The centre of each source pixel goes through the mapping, and is sampled with torch's weights. Taps are clamped to
/// the part of the map that overlaps the mapping's `content`, so padding never bleeds in. `U` is as in
/// [`interpolate`](crate::interpolate).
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

/// The argmax of [`map_to_source`] over the third axis from the end, without storing the resized floats. On a tie, the
/// first class wins.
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

/// 1 where [`map_to_source`] is `above` a threshold and else 0, without storing the resized floats.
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
    /// Prepares a [`map_to_source`], or its argmax or threshold.
    pub fn to_source(mapping: &Mapping, tensor: &TensorRef<'a>, options: &MapOptions, store: Store) -> Result<Self> {
        Self::to_window(mapping, tensor, options, store, mapping.source.rect())
    }

    /// The same for only a `window` of the source.
    pub(super) fn to_window(
        mapping: &Mapping,
        tensor: &TensorRef<'a>,
        options: &MapOptions,
        store: Store,
        window: Rect,
    ) -> Result<Self> {
        let (convention, axes) = (options.convention()?, mapping.checked_axes()?);
        check_channels_first(tensor, mapping.size)?;
        let gives_labels = store == Store::Argmax || store.dtype().is_for_labels();
        let fill = options.fill.unwrap_or(if gives_labels { NO_CLASS.into() } else { 0.0 });
        let job = Job::new(tensor, window, options.filter, store, fill)?;
        // A *cell* is a pixel of the map, whose resolution may differ from that of the tensor in `mapping`.
        let cells = [job.input.width, job.input.height];
        let cells_per_pixel = [0, 1].map(|axis| cells[axis] as f64 / axes[axis].tensor as f64);
        let content_cells =
            |axis: usize| pixels_overlapping(axes[axis].content.map(|edge| edge * cells_per_pixel[axis]), cells[axis]);

        let Some(transform) = mapping.map_transform() else {
            let grids = [0, 1].map(|index| {
                let axis = axes[index];
                let (mut scale, mut offset) =
                    (axis.scale * cells_per_pixel[index], axis.offset * cells_per_pixel[index]);
                if options.align_corners {
                    // As if the map were resized to all that the tensor covers in the source, padding included.
                    let [start, end] = [0.0, axis.tensor as f64].map(|edge| axis.to_source(edge));
                    scale = aligned_scale(cells[index], end - start);
                    offset = 0.5 - (start + 0.5) * scale;
                }
                let outputs = pixels_centered_in(axis.content.map(|edge| axis.to_source(edge)), axis.source);
                SamplingGrid { scale, offset, inputs: content_cells(index), outputs }
            });
            // With `align_corners`, only an unpadded map is equivalent to a plain resize.
            let is_whole = mapping.content == mapping.size.rect();
            let plain = [0, 1].map(|i| SamplingGrid {
                scale: axes[i].scale * cells_per_pixel[i],
                offset: axes[i].offset * cells_per_pixel[i],
                ..grids[i].clone()
            });
            let resizes = (is_whole || !options.align_corners).then_some(&plain);
            return separable(job, convention, &grids, resizes);
        };
        let (scale, shift) = match options.align_corners {
            true => ([0, 1].map(|axis| aligned_scale(cells[axis], axes[axis].tensor as f64)), [0.0; 2]),
            false => (cells_per_pixel, cells_per_pixel.map(|scale| (scale - 1.0) / 2.0)),
        };
        let coverage = warp(transform, options.filter, mapping.content)?;
        let input = Rect::spanning(content_cells(0), content_cells(1));
        let warp = Warp { to_input: transform.then_scaled(scale, shift), input, ..coverage };
        Ok(Self { job, method: Method::Warped(Warped { warp, area: window, coverage }) })
    }

    /// Prepares a [`map_from_source`].
    pub fn from_source(mapping: &Mapping, tensor: &TensorRef<'a>, options: &MapOptions, store: Store) -> Result<Self> {
        let (convention, axes) = (options.convention()?, mapping.checked_axes()?);
        if options.align_corners {
            fail!(InvalidArgument, "`options.align_corners` is only for the way to the source");
        }
        let (fill, source) = (options.fill.unwrap_or(0.0), mapping.source);
        let job = Job::new(tensor, mapping.size.rect(), options.filter, store, fill)?;
        if job.input != source {
            fail!(
                InvalidArgument,
                "{} is {} in its last two axes, but `mapping.source` is {source}",
                tensor.name,
                job.input
            );
        }
        if let Some(transform) = mapping.map_transform() {
            let warp = warp(transform.inverse(&"mapping.transform")?, options.filter, source.rect())?;
            return Ok(Self { job, method: Method::Warped(Warped { warp, area: mapping.content, coverage: warp }) });
        }
        let grids = axes.map(|axis| {
            let [start, end] = [0.0, axis.source as f64].map(|edge| axis.to_tensor(edge));
            let outputs = pixels_centered_in([start.max(axis.content[0]), end.min(axis.content[1])], axis.tensor);
            let whole =
                SamplingGrid { scale: 1.0 / axis.scale, offset: axis.to_source(0.0), inputs: 0..axis.source, outputs };
            // A mapping does not record whether the crop came before or after the resize. Assume that it came before if
            // only that gives an integer resized size.
            let inputs = pixels_overlapping(axis.content.map(|edge| axis.to_source(edge)), axis.source);
            let region = SamplingGrid { inputs, ..whole.clone() };
            if whole.as_resize().is_none() && region.as_resize().is_some() { region } else { whole }
        });
        separable(job, convention, &grids, Some(&grids))
    }
}

/// Refuses a channels-last map, `[..., h, w, C]`. It is recognised by having the aspect ratio of the model's input,
/// `size`, one axis too early.
fn check_channels_first(map: &TensorRef, size: Size) -> Result<()> {
    let relative_aspect = |height: usize, width: usize| (height * size.width) as f64 / (width * size.height) as f64;
    if let [.., first @ (16..=limits::SIDE), second @ ..=limits::SIDE, last @ ..=limits::SIDE] = *map.dims
        && relative_aspect(first, second) == 1.0
        && !(0.5..=2.0).contains(&relative_aspect(second, last))
    {
        let (name, dims) = (map.name, Dims(map.dims));
        fail!(InvalidArgument, "{name}.dims must be [..., h, w], but {dims} looks like [..., h, w, C]; transpose it");
    }
    Ok(())
}

/// The scale under `align_corners`, in cells for each pixel: the first and last centres of both grids coincide.
fn aligned_scale(cells: usize, pixels: f64) -> f64 {
    if pixels > 1.0 { (cells - 1) as f64 / (pixels - 1.0) } else { 0.0 }
}

/// Samples the job's outputs on the `grids`. If `resizes` are crops of a plain resize, its tables are used instead,
/// which keeps torch's rounding of positions.
fn separable<'a>(
    job: Job<'a>,
    convention: Convention,
    grids: &[SamplingGrid; 2],
    resizes: Option<&[SamplingGrid; 2]>,
) -> Result<Resampler<'a>> {
    let in_window = |[x, y]: &[SamplingGrid; 2]| [x.within(job.output.columns()), y.within(job.output.rows())];
    // The whole grids decide, so that a window has the same weights as the whole.
    let resizes = resizes.filter(|grids| grids.iter().all(|grid| grid.as_resize().is_some()));
    let [x, y] = in_window(grids);
    let tables = match resizes.map(|grids| in_window(grids).map(|grid| grid.as_resize())) {
        Some([Some(x), Some(y)]) => float_tables(convention, &[x, y]),
        _ => [x.table(convention.filter), y.table(convention.filter)],
    };
    let covered = Rect::spanning(x.outputs, y.outputs);
    let method = Method::Separable(Separable::new(&job, tables, [x.inputs.start, y.inputs.start], covered)?);
    Ok(Resampler { job, method })
}

fn warp(to_input: Transform, filter: Filter, input: Rect) -> Result<Warp> {
    if filter == Filter::Area {
        fail!(Unsupported, "`options.filter` is 'area', which a mapping with a transform does not have");
    }
    Ok(Warp { to_input, filter: if filter.is_nearest() { Filter::Nearest } else { filter }, input })
}
