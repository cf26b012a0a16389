//! Stitching: overlapping tiles blended into one raster, whose finished rows are flushed from the top down.

use std::borrow::{Borrow, BorrowMut};
use std::ops::Range;

use super::blend::{Blend, Blender};
use super::reduction::Reduction;
use super::shape::{Axes, RasterShape, Window};
use super::strips::{FloatBuffer, StripShape, StripStore};
use crate::base::buffer::{Input, InputOutput, Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, TensorRef, element_count};
use crate::outputs::{InterpolateOptions, Resampler, Store};

/// A strip holds about this many floats, unless one row is longer.
const STRIP_FLOATS: usize = 1 << 16;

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

/// Rows that have been flushed from a [`Mosaic`].
#[derive(Clone, Debug, PartialEq)]
pub struct Flushed<B> {
    /// Their elements, in row-major order.
    pub data: B,
    /// `[C, rows, W]`, or `[rows, W]` for an argmax.
    pub dims: Vec<usize>,
    /// The first of them in the whole raster.
    pub y: usize,
}

/// A [`Stitcher`](crate::Stitcher) whose state is in the caller's [`StripStore`]. A failed call changes nothing.
///
/// The raster is stored in strips of whole rows, each allocated when a tile first falls on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mosaic {
    size: Size,
    options: StitcherOptions,
    strip: StripShape,
}

impl Mosaic {
    /// For a raster of `size`.
    pub fn new(size: Size, options: StitcherOptions) -> Result<Self> {
        size.check(&"size", limits::RASTER_SIDE)?;
        check_count(&"options.channels", options.channels, 1, limits::BANDS)?;
        let rows = (STRIP_FLOATS / (options.channels + 1) / size.width).min(size.height).max(1);
        let strip = StripShape { channels: options.channels, rows, width: size.width };
        strip.bytes()?;
        Ok(Self { size, options, strip })
    }

    /// The raster's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Blends in a tile of its window's size. A `padded` one may be larger, and is cropped to its window.
    pub fn add<S: StripStore>(
        &self,
        strips: &mut S,
        window: Rect,
        tile: &TensorRef,
        padded: bool,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (window, tile_size) = self.check_tile(window, tile, padded, strips.flushed_rows())?;
        let indices = self.strip.strips_holding(window.inside.rows());
        let missing = self.missing_strips(strips, indices.clone())?;
        self.check_strip_count(strips.count().saturating_add(missing.len()))?;

        let mut blender = Blender::new((tile, tile_size), window, self.strip, self.options.blend, scratch)?;
        if tile.dtype.is_for_labels() {
            for index in indices.clone() {
                strips.get(index).map_or(Ok(()), |strip| blender.check_labels_agree(index, strip.borrow()))?;
            }
        }
        let blanks = missing.iter().map(|_| self.blank_strip(strips)).collect::<Result<Vec<_>, _>>()?;

        // Nothing can fail from here on.
        missing.into_iter().zip(blanks).for_each(|(index, blank)| strips.insert(index, blank));
        for index in indices {
            if let Some(mut strip) = strips.get(index) {
                blender.blend_into(index, strip.borrow_mut());
            }
        }
        Ok(())
    }

    /// Resizes a tile to its window, in a buffer that `allocate` gives for its dims and type, and adds it.
    pub fn add_resized<S: StripStore, B: InputOutput>(
        &self,
        strips: &mut S,
        window: Rect,
        tile: &TensorRef,
        options: &InterpolateOptions,
        allocate: impl FnOnce(&[usize], DType) -> Result<B>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let resizer = self.resizer(window, tile, options)?;
        let mut resized = allocate(resizer.dims(), resizer.dtype())?;
        resizer.write(&mut resized, scratch)?;
        self.add(strips, window, &TensorRef::new(tile.name, resizer.dtype(), resizer.dims(), &resized)?, false, scratch)
    }

    /// Returns the means of the remaining rows above `y`, and frees those rows. Pixels that no tile covered are NaN.
    pub fn flush<S: StripStore>(&self, strips: &mut S, y: usize) -> Result<Flushed<S::Buffer>> {
        let rows = self.rows_above(y, strips.flushed_rows())?;
        let StripShape { channels, width, .. } = self.strip;
        let dims = vec![channels, rows.len(), width];
        let mut data = strips.allocate(&dims)?;
        check_byte_len("output", &data, element_count(&dims, DType::Float32)? * size_of::<f32>())?;
        for index in self.strip.strips_holding(rows.clone()) {
            let (strip, part) = (strips.get(index), self.strip.rows_in_strip(index, rows.clone()));
            strip.as_ref().map_or(Ok(()), |strip| self.check_strip(strip.borrow()))?;
            let len = part.len() * width;
            for channel in 0..channels {
                let from = self.strip.offset(channel, part.start);
                let to = (channel * rows.len() + part.start - rows.start) * width;
                match &strip {
                    Some(strip) => data.copy_from(to, strip.borrow(), from..from + len),
                    None => data.fill_nan(to..to + len),
                }
            }
        }
        Ok(self.release(strips, rows, data, dims))
    }

    /// [`Self::flush`] with an argmax or a threshold, into a buffer that `allocate` gives for its dims and type.
    pub fn flush_reduced<S: StripStore, B: Output>(
        &self,
        strips: &mut S,
        y: usize,
        reduce: Store,
        allocate: impl FnOnce(&[usize], DType) -> Result<B>,
        scratch: &mut Scratch,
    ) -> Result<Flushed<B>> {
        let rows = self.rows_above(y, strips.flushed_rows())?;
        let reduction = Reduction::new(self.strip, rows.clone(), reduce)?;
        let mut data = allocate(&reduction.dims, reduce.dtype())?;
        for index in self.strip.strips_holding(rows.clone()) {
            let strip = strips.get(index);
            reduction.write(index, strip.as_ref().map(|strip| strip.borrow() as &dyn Input), &mut data, scratch)?;
        }
        Ok(self.release(strips, rows, data, reduction.dims))
    }

    /// The result is float32, but a nearest filter keeps the type of labels.
    fn resizer<'a>(&self, window: Rect, tile: &TensorRef<'a>, options: &InterpolateOptions) -> Result<Resampler<'a>> {
        let size = Window::new(&"window", window, self.size)?.size;
        size.check(&"window", limits::SIDE)?;
        let given = RasterShape::of_tensor(tile, Axes::ThreeOrBatchOfOne)?;
        if given.bands != self.options.channels {
            fail!(InvalidArgument, "{}.dims must be [{}, h, w], but are {given}", tile.name, self.options.channels);
        }
        let dtype = if tile.dtype.is_for_labels() && options.filter.is_nearest() { tile.dtype } else { DType::Float32 };
        Resampler::interpolate(tile, size, options, Store::Values(dtype))
    }

    /// Checks a tile against its window, and the window against the raster. Returns the window and the tile's size.
    fn check_tile(&self, window: Rect, tile: &TensorRef, padded: bool, flushed_rows: usize) -> Result<(Window, Size)> {
        let window @ Window { size, inside } = Window::new(&"window", window, self.size)?;
        let given = RasterShape::of_tensor(tile, Axes::ThreeOrBatchOfOne)?;
        let needed = RasterShape { bands: self.options.channels, size };
        if given.bands != needed.bands || !given.size.contains(size) {
            let hint = if given.bands == needed.bands { "; give a filter to resize it to its window" } else { "" };
            fail!(InvalidArgument, "{}.dims must be {needed}, but are {given}{hint}", tile.name);
        }
        given.bytes(DType::Float32)?;
        if !padded && given.size != size {
            let remedy =
                "give a `filter` to resize it to its window, or say that it is `padded` below and to the right";
            fail!(InvalidArgument, "{} is {}, but its window is {size}; {remedy}", tile.name, given.size);
        }
        if inside.y < flushed_rows {
            let rule = "as the rows above are flushed";
            fail!(InvalidArgument, "`window.y` must be at least {flushed_rows}, {rule}, but is {}", inside.y);
        }
        Ok((window, given.size))
    }

    /// Those of `indices` that have no strip yet. The strips of the others are checked.
    fn missing_strips(&self, strips: &mut impl StripStore, indices: Range<usize>) -> Result<Vec<usize>> {
        let mut missing = Vec::new();
        for index in indices {
            match strips.get(index) {
                Some(strip) => self.check_strip(strip.borrow())?,
                None => missing.push(index),
            }
        }
        Ok(missing)
    }

    fn check_strip(&self, strip: &dyn Input) -> Result<()> {
        check_byte_len("strip", strip, self.strip.bytes()?)
    }

    fn check_strip_count(&self, count: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(self.strip.bytes()? as u64);
        let limit = limits::STITCHED_BYTES;
        if bytes > limit {
            fail!(TooLarge, "the rows not yet flushed would take {bytes} bytes, past the limit of {limit}");
        }
        Ok(())
    }

    fn blank_strip<S: StripStore>(&self, strips: &mut S) -> Result<S::Buffer> {
        let mut strip = strips.allocate(&self.strip.dims())?;
        self.check_strip(&strip)?;
        strip.fill_nan(0..self.strip.offset(self.strip.channels, 0));
        Ok(strip)
    }

    /// The rows above `y` that are not flushed yet.
    fn rows_above(&self, y: usize, flushed_rows: usize) -> Result<Range<usize>> {
        if y > self.size.height {
            fail!(InvalidArgument, "`y` must be a whole number from 0 to {}, but is {y}", self.size.height);
        }
        let top = flushed_rows.min(self.size.height);
        Ok(top..y.max(top))
    }

    /// Marks `rows` as flushed, and frees each strip that has no row below them.
    fn release<B>(&self, strips: &mut impl StripStore, rows: Range<usize>, data: B, dims: Vec<usize>) -> Flushed<B> {
        for index in self.strip.strips_holding(rows.clone()) {
            if self.strip.rows_in_strip(index, rows.end..self.size.height).is_empty() {
                strips.remove(index);
            }
        }
        strips.set_flushed_rows(rows.end);
        Flushed { data, dims, y: rows.start }
    }
}
