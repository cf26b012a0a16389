//! The stitcher that keeps its own strips, and takes arrays.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array, Array2, Array3, ArrayRef, Dimension, s};

use super::mosaic::{Mosaic, StitcherOptions};
use super::reduction::Reduction;
use crate::array::{Element, new_array, shaped_array, with_tensor};
use crate::buffer::InputOutput;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::memory::Scratch;
use crate::tensor::DType;
use crate::tensors::{InterpolateOptions, Resampler, Store};

/// Finished rows of a [`Stitcher`].
#[derive(Clone, Debug, PartialEq)]
pub struct StitchedRows<A = Array3<f32>> {
    /// `[C, rows, W]`, or `[rows, W]` for an argmax. Where no tile lay, floats are NaN, an argmax is
    /// [`NO_CLASS`](crate::NO_CLASS) and a threshold gives 0.
    pub tensor: A,
    /// The first of those rows in the whole raster.
    pub y: usize,
}

/// Blends overlapping tiles into one raster. It holds only the rows that have been touched and not yet flushed.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Rect, Size, Stitcher, StitcherOptions};
///
/// let mut stitcher = Stitcher::new(Size::new(3, 1), StitcherOptions::new(1))?;
/// stitcher.add(Rect::new(0, 0, 2, 1), &array![[[1.0, 2.0]]])?;
/// stitcher.add(Rect::new(1, 0, 2, 1), &array![[[4.0, 5.0]]])?;
/// assert_eq!(stitcher.result()?.tensor, array![[[1.0, 3.0, 5.0]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Debug)]
pub struct Stitcher {
    mosaic: Mosaic,
    /// By index. See [`Mosaic`] for what one holds.
    strips: BTreeMap<usize, Array3<f32>>,
    /// The rows above this one have been handed over.
    flushed: usize,
    scratch: Scratch,
}

impl Stitcher {
    /// For a raster of `size`.
    pub fn new(size: Size, options: StitcherOptions) -> Result<Self> {
        Ok(Self {
            mosaic: Mosaic::new(size, options)?,
            strips: BTreeMap::new(),
            flushed: 0,
            scratch: Scratch::default(),
        })
    }

    /// Adds `[C, h, w]` or `[1, C, h, w]`, of the window's size. What overhangs the raster is dropped.
    pub fn add<T: Element, D: Dimension>(&mut self, window: Rect, tile: &ArrayRef<T, D>) -> Result<()> {
        with_tensor("tile", tile, |tile| self.mosaic.check_unpadded(window, tile))?;
        self.add_padded(window, tile)
    }

    /// Adds a tile that was padded below and to the right. What it has beyond its window is dropped.
    pub fn add_padded<T: Element, D: Dimension>(&mut self, window: Rect, tile: &ArrayRef<T, D>) -> Result<()> {
        with_tensor("tile", tile, |tile| {
            let indices = self.mosaic.strips_under(window, tile, self.flushed)?;
            let missing: Vec<_> = indices.clone().filter(|index| !self.strips.contains_key(index)).collect();
            self.mosaic.check_held(self.strips.len() + missing.len())?;
            for index in missing {
                let mut strip: Array3<f32> = new_array(self.mosaic.strip_dims())?;
                strip.slice_mut(s![..-1, .., ..]).fill(f32::NAN);
                self.strips.insert(index, strip);
            }
            let mut slices: Vec<_> =
                self.strips.range_mut(indices).filter_map(|(_, strip)| strip.as_slice_mut()).collect();
            let mut strips: Vec<_> = slices.iter_mut().map(|slice| slice as &mut dyn InputOutput).collect();
            self.mosaic.blend(window, tile, &mut strips, &mut self.scratch)
        })
    }

    /// Resizes a tile of any resolution to its window, and adds it.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{InterpolateOptions, Rect, Size, Stitcher, StitcherOptions};
    ///
    /// let mut stitcher = Stitcher::new(Size::new(4, 1), StitcherOptions::new(2))?;
    /// let logits = array![[[1.0, 0.0]], [[0.0, 1.0]]];
    /// stitcher.add_resized(Rect::new(0, 0, 4, 1), &logits, &InterpolateOptions::default())?;
    /// assert_eq!(stitcher.flush_argmax(1)?.tensor, array![[0, 0, 1, 1]]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn add_resized<T: Element, D: Dimension>(
        &mut self,
        window: Rect,
        tile: &ArrayRef<T, D>,
        options: &InterpolateOptions,
    ) -> Result<()> {
        with_tensor("tile", tile, |tile| {
            let resizer = self.mosaic.resizer(window, tile, options)?;
            match resizer.dtype() {
                DType::Float32 => self.add_from::<f32, D>(window, &resizer),
                _ => self.add_from::<T, D>(window, &resizer),
            }
        })
    }

    fn add_from<T: Element, D: Dimension>(&mut self, window: Rect, resizer: &Resampler) -> Result<()> {
        let resized: Array<T, D> = shaped_array(resizer.dims(), |output| resizer.write(output, &mut self.scratch))?;
        self.add(window, &resized)
    }

    /// Hands over and frees the remaining rows above `y`. Later tiles must start at `y` or below.
    ///
    /// ```
    /// use tensorprep::ndarray::Array3;
    /// use tensorprep::{GridOptions, Size, Stitcher, StitcherOptions, grid_windows};
    ///
    /// let raster = Size::new(64, 96);
    /// let (mut stitcher, mut rows) = (Stitcher::new(raster, StitcherOptions::new(2))?, 0);
    /// for window in grid_windows(raster, &GridOptions::new(Size::square(32)))? {
    ///     rows += stitcher.flush(window.y)?.tensor.dim().1;
    ///     stitcher.add(window, &Array3::<f32>::ones((2, 32, 32)))?;
    /// }
    /// assert_eq!((rows, stitcher.result()?.y), (64, 64));
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn flush(&mut self, y: usize) -> Result<StitchedRows> {
        let [planes, strip_rows, width] = self.mosaic.strip_dims();
        let Range { start: top, end: bottom } = self.rows_above(y)?;
        let mut tensor: Array3<f32> = new_array((planes - 1, bottom - top, width))?;
        tensor.fill(f32::NAN);
        for (index, strip) in self.strips.range(..bottom.div_ceil(strip_rows)) {
            let strip_top = index * strip_rows;
            let (first, end) = (top.max(strip_top), bottom.min(strip_top + strip_rows));
            let means = strip.slice(s![..-1, first - strip_top..end - strip_top, ..]);
            tensor.slice_mut(s![.., first - top..end - top, ..]).assign(&means);
        }
        Ok(self.release(bottom, tensor))
    }

    /// [`Self::flush`], giving for each pixel the first of the channels that is largest.
    pub fn flush_argmax(&mut self, y: usize) -> Result<StitchedRows<Array2<u16>>> {
        self.flush_reduced(y, Store::Argmax)
    }

    /// [`Self::flush`], giving 1 where a value is above `threshold`, and else 0.
    pub fn flush_above(&mut self, y: usize, threshold: f64) -> Result<StitchedRows<Array3<u8>>> {
        self.flush_reduced(y, Store::Above(threshold))
    }

    /// Hands over all the remaining rows.
    pub fn result(&mut self) -> Result<StitchedRows> {
        self.flush(self.mosaic.size().height)
    }

    fn flush_reduced<U: Element, D: Dimension>(&mut self, y: usize, store: Store) -> Result<StitchedRows<Array<U, D>>> {
        let rows = self.rows_above(y)?;
        let reduction = Reduction::new(&self.mosaic, rows.clone(), store)?;
        let tensor = shaped_array(reduction.dims(), |output| {
            reduction.strips().try_for_each(|index| {
                let strip = self.strips.get(&index).and_then(|strip| strip.as_slice());
                reduction.write(index, strip.as_ref().map(|strip| strip as _), output, &mut self.scratch)
            })
        })?;
        Ok(self.release(rows.end, tensor))
    }

    /// The rows above `y` that have not been handed over.
    fn rows_above(&self, y: usize) -> Result<Range<usize>> {
        let height = self.mosaic.size().height;
        if y > height {
            fail!(InvalidArgument, "`y` must be a whole number from 0 to {height}, but is {y}");
        }
        Ok(self.flushed..y.max(self.flushed))
    }

    /// Frees the strips that end at row `bottom` or above, whose rows `tensor` now has.
    fn release<A>(&mut self, bottom: usize, tensor: A) -> StitchedRows<A> {
        let (height, [_, strip_rows, _]) = (self.mosaic.size().height, self.mosaic.strip_dims());
        self.strips.retain(|index, _| height.min((index + 1) * strip_rows) > bottom);
        StitchedRows { tensor, y: std::mem::replace(&mut self.flushed, bottom) }
    }
}
