//! Overlapping tiles blended into one raster.
//!
//! Each pixel keeps a weighted mean and its weight, not a weighted sum. Tiles that agree then give their value back
//! exactly, which a float32 sum divided by its weight would not.

use std::f64::consts::PI;
use std::ops::Range;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::converted::{AsFloat32, Levels};
use super::shape::{Axes, RasterShape, Window};
use crate::buffer::{Input, InputOutput, check_holds};
use crate::checks::{check_count, check_length};
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;
use crate::memory::Scratch;
use crate::names::named_enum;
use crate::simd::{F32x4, I32x4};
use crate::tensor::{DType, TensorRef};
use crate::tensors::{InterpolateOptions, Resampler, Store};

const FLOAT: usize = size_of::<f32>();
/// A strip holds about this many floats, unless one row is longer.
const STRIP_FLOATS: usize = 1 << 16;

named_enum! {
    /// How much each pixel of a tile counts where tiles overlap.
    #[derive(Default)]
    pub enum Blend {
        /// All count equally.
        #[default]
        Average = "average",
        /// A tile fades towards its edges, which hides seams.
        Hann = "hann",
    }
}

/// What a [`Stitcher`](crate::Stitcher) holds, and how it blends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StitcherOptions {
    /// The channels in each tile.
    pub channels: usize,
    /// How tiles that overlap are weighed.
    pub blend: Blend,
}

impl StitcherOptions {
    /// Tiles are averaged.
    pub fn new(channels: usize) -> Self {
        Self { channels, blend: Blend::default() }
    }
}

/// The raster that tiles are blended into, without its pixels. Those are the caller's to keep, in strips of rows.
///
/// A strip is float32, of [`Self::strip_dims`]. It has a plane of means for each channel, which start as NaN and need
/// no final division, and then a plane of weights, which start as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mosaic {
    size: Size,
    options: StitcherOptions,
    strip: RasterShape,
}

impl Mosaic {
    /// For a raster of `size`.
    pub fn new(size: Size, options: StitcherOptions) -> Result<Self> {
        size.check(&"size", limits::RASTER_SIDE)?;
        check_count(&"options.channels", options.channels, 1, limits::BANDS)?;
        let bands = options.channels + 1;
        let rows = (STRIP_FLOATS / bands / size.width).min(size.height).max(1);
        let strip = RasterShape { bands, size: Size { height: rows, ..size } };
        strip.bytes(DType::Float32)?;
        Ok(Self { size, options, strip })
    }

    /// The raster's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// `[C + 1, rows, W]`. Strip `i` holds the rows from `i * rows` on.
    pub fn strip_dims(&self) -> [usize; 3] {
        self.strip.dims()
    }

    /// Describes the resize of a tile of any resolution to its window. The result is float32, ready to be blended,
    /// but a nearest filter leaves labels in their type.
    pub fn resizer<'a>(
        &self,
        window: Rect,
        tile: &TensorRef<'a>,
        options: &InterpolateOptions,
    ) -> Result<Resampler<'a>> {
        let size = Window::new(&"window", window, self.size)?.size;
        size.check(&"window", limits::SIDE)?;
        let given = RasterShape::of_tensor(tile, Axes::ThreeOrBatchOfOne)?;
        if given.bands != self.options.channels {
            fail!(InvalidArgument, "{}.dims must be [{}, h, w], but are {given}", tile.name, self.options.channels);
        }
        let dtype = if tile.dtype.is_for_labels() && options.filter.is_nearest() { tile.dtype } else { DType::Float32 };
        Resampler::interpolate(tile, size, options, Store::Values(dtype))
    }

    /// Refuses a tile that is not the size of its window. A larger one may be padded, or at a finer resolution.
    pub fn check_unpadded(&self, window: Rect, tile: &TensorRef) -> Result<()> {
        let (Window { size, .. }, given) = self.place(window, tile)?;
        if given != size {
            let remedy =
                "give a `filter` to resize it to its window, or say that it is `padded` below and to the right";
            fail!(InvalidArgument, "{} is {given}, but its window is {size}; {remedy}", tile.name);
        }
        Ok(())
    }

    /// Checks a tile and its window, which may not start above row `flushed`. Gives the strips that it falls on.
    pub fn strips_under(&self, window: Rect, tile: &TensorRef, flushed: usize) -> Result<Range<usize>> {
        let (Window { inside, .. }, _) = self.place(window, tile)?;
        if inside.y < flushed {
            let rule = "as the rows above are flushed";
            fail!(InvalidArgument, "`window.y` must be at least {flushed}, {rule}, but is {}", inside.y);
        }
        Ok(self.strips_of(inside))
    }

    /// Refuses to hold this many strips at once, if they would take over 4 GiB.
    pub fn check_held(&self, strips: usize) -> Result<()> {
        let bytes = (strips as u64).saturating_mul(self.strip.bytes(DType::Float32)? as u64);
        let limit = limits::STITCHED_BYTES;
        if bytes > limit {
            fail!(TooLarge, "the rows not yet flushed would take {bytes} bytes, past the limit of {limit}");
        }
        Ok(())
    }

    /// Blends a tile into the [strips under it](Self::strips_under). What it has beyond its window is dropped.
    pub fn blend(
        &self,
        window: Rect,
        tile: &TensorRef,
        strips: &mut [&mut dyn InputOutput],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (Window { size, inside }, tile_size) = self.place(window, tile)?;
        let (indices, strip_bytes) = (self.strips_of(inside), self.strip.bytes(DType::Float32)?);
        check_length("strips", strips.len(), indices.len(), usize::MAX)?;
        strips.iter().try_for_each(|strip| check_holds("strips", &**strip, strip_bytes))?;

        let (floats, bytes) = (AsFloat32::new(tile, Levels::Scaled(1.0), None)?, inside.width * FLOAT);
        // The lanes past the end of a row hold anything, and are never written out.
        let lanes = bytes.next_multiple_of(size_of::<F32x4>());
        let [taper, rows] = scratch.split([lanes, 4 * lanes])?;
        let (ratios, rows) = rows.split_at_mut(2 * lanes);
        let (held, values) = rows.split_at_mut(lanes);
        let ratios = vectors(ratios).as_chunks_mut().0;
        for (x, weight) in cast_slice_mut(taper).iter_mut().enumerate() {
            *weight = self.weight(x, size.width);
        }
        let (channels, strip_rows) = (self.options.channels, self.strip.size.height);
        let offset =
            |plane: usize, y: usize| ((plane * strip_rows + y % strip_rows) * self.size.width + inside.x) * FLOAT;
        let tile_offset = |channel: usize, row: usize| (channel * tile_size.height + row) * tile_size.width * FLOAT;
        if tile.dtype.is_for_labels() {
            for (row, y) in inside.rows().enumerate() {
                for channel in 0..channels {
                    strips[y / strip_rows - indices.start].read(offset(channel, y), &mut held[..bytes]);
                    floats.read(tile_offset(channel, row), &mut values[..bytes]);
                    check_labels_agree(tile, cast_slice(&held[..bytes]), cast_slice(values))?;
                }
            }
        }
        for (row, y) in inside.rows().enumerate() {
            let (strip, offset) = (&mut *strips[y / strip_rows - indices.start], |plane| offset(plane, y));
            strip.read(offset(channels), &mut held[..bytes]);
            weigh(vectors(held), vectors(taper), self.weight(row, size.height), ratios);
            strip.write(offset(channels), &held[..bytes]);
            for channel in 0..channels {
                strip.read(offset(channel), &mut held[..bytes]);
                floats.read(tile_offset(channel, row), &mut values[..bytes]);
                blend(vectors(held), vectors(values), ratios);
                strip.write(offset(channel), &held[..bytes]);
            }
        }
        Ok(())
    }

    /// The window on the raster and the size of the tile, which must have our channels and cover the window.
    fn place(&self, window: Rect, tile: &TensorRef) -> Result<(Window, Size)> {
        let window = Window::new(&"window", window, self.size)?;
        let given = RasterShape::of_tensor(tile, Axes::ThreeOrBatchOfOne)?;
        let least = RasterShape { bands: self.options.channels, size: window.size };
        if given.bands != least.bands || !given.size.holds(window.size) {
            let hint = if given.bands == least.bands { "; give a filter to resize it to its window" } else { "" };
            fail!(InvalidArgument, "{}.dims must be {least}, but are {given}{hint}", tile.name);
        }
        given.bytes(DType::Float32).map(|_| (window, given.size))
    }

    fn strips_of(&self, rect: Rect) -> Range<usize> {
        rect.y / self.strip.size.height..rect.rows().end.div_ceil(self.strip.size.height)
    }

    /// The weight of pixel `index` of `len` along one axis. Taken at the pixel's centre, it is never 0.
    fn weight(&self, index: usize, len: usize) -> f32 {
        let sine =
            if self.options.blend == Blend::Hann { libm::sin(PI * (index as f64 + 0.5) / len as f64) } else { 1.0 };
        (sine * sine) as f32
    }
}

/// Refuses `labels` that differ from those `held` in their places, which are NaN where no tile lies yet.
fn check_labels_agree(tile: &TensorRef, held: &[f32], labels: &[f32]) -> Result<()> {
    if held.iter().zip(labels).any(|(held, label)| held != label && !held.is_nan()) {
        let (name, dtype, remedy) = (tile.name, tile.dtype, "add the logits and take their argmax, or add floats");
        fail!(
            InvalidArgument,
            "{name} has {dtype} labels that differ where tiles overlap, and cannot be blended; {remedy}"
        );
    }
    Ok(())
}

fn vectors(bytes: &mut [u8]) -> &mut [F32x4] {
    cast_slice_mut(bytes)
}

/// Adds a row's weights to `totals`. Each of `ratios` becomes the old and the added weight as shares of the new total.
#[inline(always)]
fn weigh(totals: &mut [F32x4], taper: &[F32x4], row_weight: f32, ratios: &mut [[F32x4; 2]]) {
    for ((total, &taper), ratios) in totals.iter_mut().zip(taper).zip(ratios) {
        let (old, weight) = (*total, taper * F32x4::splat(row_weight));
        *total = old + weight;
        *ratios = [old / *total, weight / *total];
    }
}

/// Moves each mean towards its new value. A mean that had no weight yet is NaN, and is taken for 0.
#[inline(always)]
fn blend(means: &mut [F32x4], values: &[F32x4], ratios: &[[F32x4; 2]]) {
    for ((mean, &value), &[kept, share]) in means.iter_mut().zip(values).zip(ratios) {
        let old: F32x4 = cast(cast::<_, I32x4>(kept).if_above(0, cast(*mean), I32x4::splat(0)));
        // The formula is symmetric, so two tiles give the same bits in either order. The two shares are rounded and may
        // not add up to 1, so the mean is clamped, which keeps it exact where the tiles agree.
        *mean = (old * kept + value * share).between(old, value);
    }
}
