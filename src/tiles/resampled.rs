//! A raster at another resolution, made a window at a time.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{Array3, ArrayRef3, s};

use super::converted::{AsFloat32, Conversion, Nodata};
use super::shape::RasterShape;
use crate::base::array::{Element, new_array, with_tensor};
use crate::base::buffer::{Buffer, InputOutput, Output};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, TensorRef, next_after_nodata};
use crate::kernel::weights::{Axis, Convention, Filter, Table, float_tables};
use crate::outputs::{InterpolateOptions, Resampler, Store, check_room_for_tables};

/// About the most pixels that are asked of the source at once, unless one row of the result needs more.
const SOURCE_PIXELS: f64 = (1 << 22) as f64;

/// How [`resample_raster`] resizes. The default is bilinear, with no `nodata`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ResampleOptions {
    /// Nearest, nearest-exact, bilinear, bicubic or area, as in torch.
    pub filter: Filter,
    /// The stored value of missing pixels, which may be NaN. They are left out of each weighted sum.
    pub nodata: Option<f64>,
}

/// A `window` of a raster of `[C, H, W]`, once that is resized to `size`.
///
/// It equals the same window of [`interpolate`](crate::interpolate), but nothing outside it is computed.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Rect, ResampleOptions, Size, resample_raster};
///
/// let options = ResampleOptions { nodata: Some(65535.0), ..ResampleOptions::default() };
/// let band = array![[[0_u16, 8, 65535]]];
/// let finer = resample_raster(&band, Size::new(6, 1), Rect::new(1, 0, 5, 1), &options)?;
/// assert_eq!(finer, array![[[2.0, 6.0, 8.0, 8.0, 65535.0]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn resample_raster<T: Element>(
    raster: &ArrayRef3<T>,
    size: Size,
    window: Rect,
    options: &ResampleOptions,
) -> Result<Array3<f32>> {
    let (bands, height, width) = raster.dim();
    let resampled = ResampledRaster::new(Size { width, height }, size, options)?;
    let parts = resampled.parts_of(window)?;
    let (mut result, scratch) = (new_array((bands, window.height, window.width))?, &mut Scratch::default());
    for part in parts {
        let (tables, source) = resampled.tables(part)?;
        let mut pixels: Array3<f32> = new_array((bands, part.height, part.width))?;
        with_tensor("raster", &raster.slice(s![.., source.rows(), source.columns()]), |source| {
            resampled.write_as(DType::Float32, &tables, source, &mut pixels.as_slice_mut().unwrap_or_default(), scratch)
        })?;
        let place = Rect { x: part.x - window.x, y: part.y - window.y, ..part };
        result.slice_mut(s![.., place.rows(), place.columns()]).assign(&pixels);
    }
    Ok(result)
}

/// [`resample_raster`] for a raster that is read in windows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResampledRaster {
    source: Size,
    size: Size,
    convention: Convention,
    nodata: Option<f64>,
}

impl ResampledRaster {
    /// Takes a raster from the size `source` to `size`.
    pub fn new(source: Size, size: Size, &ResampleOptions { filter, nodata }: &ResampleOptions) -> Result<Self> {
        source.check(&"raster", limits::RESIZED_SIDE)?;
        size.check(&"size", limits::RESIZED_SIDE)?;
        let convention = InterpolateOptions { filter, ..InterpolateOptions::default() }.convention()?;
        Ok(Self { source, size, convention, nodata })
    }

    /// The result's element type for a source of `dtype`. The nearest filters keep it, and the others give float32.
    pub fn dtype(&self, dtype: DType) -> DType {
        if self.convention.filter.is_nearest() { dtype } else { DType::Float32 }
    }

    /// Cuts a window into parts, row by row, so that strong downsampling reads its source a little at a time.
    pub fn parts_of(&self, window: Rect) -> Result<impl Iterator<Item = Rect> + use<>> {
        window.check_inside(&"window", self.size, "raster")?;
        window.size().check(&"window", limits::SIDE)?;
        let [x_scale, y_scale] = self.scale_factors();
        // Half of the limit leaves room for the filter's support.
        let max_len = |ratio: f64| ((limits::SIDE / 2) as f64 / ratio).max(1.0) as usize;
        let width = window.width.min(max_len(x_scale));
        let height = ((SOURCE_PIXELS / (x_scale * y_scale * width as f64)) as usize).clamp(1, max_len(y_scale));
        Ok(window.rows().step_by(height).flat_map(move |y| {
            let (right, height) = (window.columns().end, height.min(window.rows().end - y));
            window.columns().step_by(width).map(move |x| Rect { x, y, width: width.min(right - x), height })
        }))
    }

    /// The source's pixels for each of the result's, across and down.
    fn scale_factors(&self) -> [f64; 2] {
        [self.source.width as f64 / self.size.width as f64, self.source.height as f64 / self.size.height as f64]
    }

    /// The pixels of the source that a window of the result is made from.
    pub fn source_of(&self, window: Rect) -> Result<Rect> {
        self.tables(window).map(|(_, source)| source)
    }

    /// Writes a window, from the `pixels` of [its source](Self::source_of) in this many `bands`.
    pub fn write(
        &self,
        window: Rect,
        bands: usize,
        pixels: &TensorRef,
        output: &mut dyn InputOutput,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (tables, source) = self.tables(window)?;
        RasterShape { bands, size: source.size() }.check_tensor(pixels)?;
        self.write_as(self.dtype(pixels.dtype), &tables, pixels, output, scratch)
    }

    /// Only the nearest filters may write another `dtype` than float32.
    fn write_as(
        &self,
        dtype: DType,
        tables: &[Table; 2],
        pixels: &TensorRef,
        output: &mut dyn InputOutput,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let filter = self.convention.filter;
        let mut resample = |tensor: &TensorRef, output: &mut dyn Output| {
            Resampler::by_tables(tensor, tables.clone(), filter, Store::Values(dtype))?.write(output, scratch)
        };
        let Some(nodata) = self.nodata.filter(|_| !filter.is_nearest()) else { return resample(pixels, output) };

        // Normalised convolution: resample the mask of valid pixels into the output, and then divide the resampled
        // values by it.
        let missing = Some(Nodata { nodata, fill: 0.0 });
        let valid_mask = AsFloat32::new(pixels, Conversion::ValidMask, missing)?;
        resample(&TensorRef { dtype, data: &valid_mask, ..*pixels }, output)?;
        let values = AsFloat32::new(pixels, Conversion::Scale(1.0), missing)?;
        // Bicubic weights can be negative, and a small total of them would blow the sum up.
        let min_weight = if filter == Filter::Bicubic { 0.5 } else { f32::MIN_POSITIVE };
        let mut means = Means { output, min_weight, nodata: pixels.dtype.as_stored(nodata) as f32 };
        resample(&TensorRef { dtype, data: &values, ..*pixels }, &mut means)
    }

    /// The weight tables for a window, and the part of the source that their indices are relative to.
    fn tables(&self, window: Rect) -> Result<([Table; 2], Rect)> {
        window.check_inside(&"window", self.size, "raster")?;
        window.size().check(&"window", limits::SIDE)?;
        // Only the area filter widens with the ratio.
        let span = |len: usize, ratio: f64| (len - usize::from(self.convention.filter != Filter::Area)) as f64 * ratio;
        let [x_scale, y_scale] = self.scale_factors();
        let needed = Size::new(span(window.width, x_scale) as usize, span(window.height, y_scale) as usize);
        if !Size::square(limits::SIDE).contains(needed) {
            fail!(TooLarge, "`window` is made from {needed} pixels, past the limit of {} a side", limits::SIDE);
        }
        check_room_for_tables(needed, window.size())?;
        let mut tables = float_tables(self.convention, &Axis::of(self.source, self.size, window));
        let [columns, rows] = tables.each_mut().map(|table| {
            let reach = table.input_range();
            table.move_by(-reach.start);
            reach.start as usize..reach.end as usize
        });
        Ok((tables, Rect::spanning(columns, rows)))
    }
}

/// An output that holds weights. Each weighted sum that is written to it is stored divided by the weight in its place.
struct Means<'a> {
    output: &'a mut dyn InputOutput,
    /// Below this, a pixel is missing.
    min_weight: f32,
    nodata: f32,
}

impl Buffer for Means<'_> {
    fn byte_len(&self) -> usize {
        self.output.byte_len()
    }
}

impl Output for Means<'_> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        let mut chunk = [0.0_f32; 1024];
        let nearest_valid = next_after_nodata(self.nodata, 0.0);
        let valid = |mean: f32| if mean == self.nodata { nearest_valid } else { mean };
        for (index, sums) in cast_slice::<_, f32>(from).chunks(chunk.len()).enumerate() {
            let offset = offset + index * size_of_val(&chunk);
            let weights = &mut chunk[..sums.len()];
            self.output.read(offset, cast_slice_mut(weights));
            for (slot, &sum) in weights.iter_mut().zip(sums) {
                *slot = match *slot {
                    // Away from missing pixels the weights add up to 1 but for rounding, and the sum is kept as it is.
                    weight if (weight - 1.0).abs() < 1e-6 => valid(sum),
                    weight if weight < self.min_weight => self.nodata,
                    weight => valid(sum / weight),
                };
            }
            self.output.write(offset, cast_slice(weights));
        }
    }
}
