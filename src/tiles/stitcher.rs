//! The stitcher that keeps its own strips, and takes arrays.

use std::collections::BTreeMap;

use ndarray::{Array3, ArrayRef, Dimension, s};

use super::mosaic::{Mosaic, StitcherOptions};
use crate::array::{Element, new_array, with_tensor};
use crate::buffer::InputOutput;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::memory::Scratch;

/// Finished rows of a [`Stitcher`].
#[derive(Clone, Debug, PartialEq)]
pub struct StitchedRows {
    /// `[C, rows, W]`, with NaN where no tile lay.
    pub tensor: Array3<f32>,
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

    /// Adds `[C, h, w]` or `[1, C, h, w]` at the window's top left. What overhangs the window or the raster is dropped.
    pub fn add<T: Element, D: Dimension>(&mut self, window: Rect, tile: &ArrayRef<T, D>) -> Result<()> {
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
        let (Size { width, height }, [planes, strip_rows, _]) = (self.mosaic.size(), self.mosaic.strip_dims());
        if y > height {
            fail!(InvalidArgument, "`y` must be a whole number from 0 to {height}, but is {y}");
        }
        let (top, bottom) = (self.flushed, y.max(self.flushed));
        let mut tensor: Array3<f32> = new_array((planes - 1, bottom - top, width))?;
        tensor.fill(f32::NAN);
        for (index, strip) in self.strips.range(..bottom.div_ceil(strip_rows)) {
            let strip_top = index * strip_rows;
            let (first, end) = (top.max(strip_top), bottom.min(strip_top + strip_rows));
            let means = strip.slice(s![..-1, first - strip_top..end - strip_top, ..]);
            tensor.slice_mut(s![.., first - top..end - top, ..]).assign(&means);
        }
        self.strips.retain(|index, _| height.min((index + 1) * strip_rows) > bottom);
        self.flushed = bottom;
        Ok(StitchedRows { tensor, y: top })
    }

    /// Hands over all the remaining rows.
    pub fn result(&mut self) -> Result<StitchedRows> {
        self.flush(self.mosaic.size().height)
    }
}
