//! [`Mosaic`] on arrays, with its strips on the heap.

use std::borrow::BorrowMut;
use std::collections::BTreeMap;

use ndarray::{Array, Array2, Array3, ArrayRef, Dimension};

use super::mosaic::{Flushed, Mosaic, StitcherOptions};
use super::strips::StripStore;
use crate::base::array::{Element, new_array, shape_of, with_tensor};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, element_count};
use crate::outputs::{InterpolateOptions, Store};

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
    strips: Strips,
    scratch: Scratch,
}

impl Stitcher {
    /// For a raster of `size`.
    pub fn new(size: Size, options: StitcherOptions) -> Result<Self> {
        Ok(Self { mosaic: Mosaic::new(size, options)?, strips: Strips::default(), scratch: Scratch::default() })
    }

    /// Adds `[C, h, w]` or `[1, C, h, w]`, of the window's size. What overhangs the raster is dropped.
    pub fn add<T: Element, D: Dimension>(&mut self, window: Rect, tile: &ArrayRef<T, D>) -> Result<()> {
        with_tensor("tile", tile, |tile| self.mosaic.add(&mut self.strips, window, tile, false, &mut self.scratch))
    }

    /// Adds a tile that was padded below and to the right. What it has beyond its window is dropped.
    pub fn add_padded<T: Element, D: Dimension>(&mut self, window: Rect, tile: &ArrayRef<T, D>) -> Result<()> {
        with_tensor("tile", tile, |tile| self.mosaic.add(&mut self.strips, window, tile, true, &mut self.scratch))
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
        let Self { mosaic, strips, scratch } = self;
        let allocate = |dims: &[usize], dtype: DType| zeros::<u8>(&[element_count(dims, dtype)? * dtype.size()]);
        with_tensor("tile", tile, |tile| mosaic.add_resized(strips, window, tile, options, allocate, scratch))
    }

    /// Returns and frees the remaining rows above `y`. Later tiles must start at `y` or below.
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
        self.mosaic.flush(&mut self.strips, y).map(into_rows)
    }

    /// [`Self::flush`], giving for each pixel the first of the channels that is largest.
    pub fn flush_argmax(&mut self, y: usize) -> Result<StitchedRows<Array2<u16>>> {
        self.flush_reduced(y, Store::Argmax)
    }

    /// [`Self::flush`], giving 1 where a value is above `threshold`, and else 0.
    pub fn flush_above(&mut self, y: usize, threshold: f64) -> Result<StitchedRows<Array3<u8>>> {
        self.flush_reduced(y, Store::Above(threshold))
    }

    /// Returns all the remaining rows.
    pub fn result(&mut self) -> Result<StitchedRows> {
        self.flush(self.mosaic.size().height)
    }

    fn flush_reduced<U: Element, D: Dimension>(&mut self, y: usize, store: Store) -> Result<StitchedRows<Array<U, D>>> {
        self.mosaic.flush_reduced(&mut self.strips, y, store, |dims, _| zeros(dims), &mut self.scratch).map(into_rows)
    }
}

#[derive(Debug, Default)]
struct Strips {
    by_index: BTreeMap<usize, Vec<f32>>,
    flushed_rows: usize,
}

impl StripStore for Strips {
    type Buffer = Vec<f32>;

    fn allocate(&mut self, dims: &[usize]) -> Result<Vec<f32>> {
        zeros(dims)
    }

    fn count(&self) -> usize {
        self.by_index.len()
    }

    fn get(&mut self, index: usize) -> Option<impl BorrowMut<Vec<f32>>> {
        self.by_index.get_mut(&index)
    }

    fn insert(&mut self, index: usize, strip: Vec<f32>) {
        self.by_index.insert(index, strip);
    }

    fn remove(&mut self, index: usize) {
        self.by_index.remove(&index);
    }

    fn flushed_rows(&self) -> usize {
        self.flushed_rows
    }

    fn set_flushed_rows(&mut self, rows: usize) {
        self.flushed_rows = rows;
    }
}

fn zeros<T: Element>(dims: &[usize]) -> Result<Vec<T>> {
    Ok(new_array(dims)?.into_raw_vec_and_offset().0)
}

fn into_rows<T, D: Dimension>(Flushed { data, dims, y }: Flushed<Vec<T>>) -> StitchedRows<Array<T, D>> {
    let tensor = Array::from_shape_vec(shape_of::<D>(&dims), data).expect("the buffer was allocated for these dims");
    StitchedRows { tensor, y }
}
