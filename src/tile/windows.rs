//! Where the tiles of a raster lie.

use super::members::{count, sides};
use crate::buffer::zeroed;
use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;
use crate::rng::Rng;

/// A window that starts inside a raster, and may overhang its right and bottom edges.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The whole window's size.
    pub size: Size,
    /// The part of it that the raster has.
    pub inside: Rect,
}

impl Window {
    /// Reads a window on a raster of the given size.
    pub fn read(field: &Field, raster: Size) -> Result<Self> {
        let size = Size::read(field, limits::TILE_SIDE)?;
        let (x, y) = (count(field, "x", 0, limits::BYTES)?, count(field, "y", 0, limits::BYTES)?);
        if x >= raster.width || y >= raster.height {
            fail!(InvalidArgument, "{field} must start inside the {raster} raster, but is {size} at ({x}, {y})");
        }
        let (width, height) = (size.width.min(raster.width - x), size.height.min(raster.height - y));
        Ok(Self { size, inside: Rect { x, y, width, height } })
    }
}

/// A window at every pair of a column and a row.
pub struct Grid {
    /// The size of each window.
    pub size: Size,
    across: Axis,
    down: Axis,
}

impl Grid {
    /// Lays a grid over `raster` by the options `size`, `stride` and `edge`.
    pub fn new(raster: &Field, options: &Field) -> Result<Self> {
        let raster = Size::read(raster, limits::RASTER_SIDE)?;
        options.only("size stride edge")?;
        let size = sides(options, "size", limits::TILE_SIDE, None)?;
        let stride = sides(options, "stride", limits::RASTER_SIDE, Some(size))?;
        let shift = options.choose("edge", "shift pad", &[true, false])?;
        let across = Axis::new(raster.width, size.width, stride.width, shift);
        let down = Axis::new(raster.height, size.height, stride.height, shift);
        let count = across.count as u64 * down.count as u64;
        if count > limits::OBJECTS as u64 {
            fail!(TooLarge, "{options}.stride {stride} gives {count} windows, past the limit of {}", limits::OBJECTS);
        }
        Ok(Self { size, across, down })
    }

    /// The number of windows in a row.
    pub fn columns(&self) -> usize {
        self.across.count
    }

    /// The length that [`Self::write_offsets`] needs.
    pub fn offset_count(&self) -> usize {
        self.across.count + self.down.count
    }

    /// Writes the left edge of each column, and then the top edge of each row.
    pub fn write_offsets(&self, offsets: &mut [usize]) {
        for (index, offset) in offsets.iter_mut().enumerate() {
            *offset = index.checked_sub(self.columns()).map_or_else(|| self.across.at(index), |row| self.down.at(row));
        }
    }
}

struct Axis {
    count: usize,
    stride: usize,
    /// No window starts later.
    latest: usize,
}

impl Axis {
    #[inline(never)]
    fn new(side: usize, len: usize, stride: usize, shift: bool) -> Self {
        let slack = side.saturating_sub(len);
        let count = slack.div_ceil(stride) + 1;
        if shift {
            Self { count, stride, latest: slack }
        } else {
            // A stride longer than the window can step right over the edge.
            Self { count: count.min(side.div_ceil(stride)), stride, latest: side }
        }
    }

    fn at(&self, index: usize) -> usize {
        self.latest.min(index * self.stride)
    }
}

/// Windows drawn independently: a raster in proportion to its area, then any offset at which the window fits.
pub struct Scatter {
    /// The size of each window.
    pub size: Size,
    /// The number of windows.
    pub count: usize,
}

impl Scatter {
    /// Reads the options `size` and `count`.
    pub fn read(options: &Field) -> Result<Self> {
        let size = sides(options, "size", limits::TILE_SIDE, None)?;
        Ok(Self { size, count: count(options, "count", 0, limits::OBJECTS)? })
    }

    /// Writes the raster, the column and the row of each window.
    pub fn draw(&self, rasters: &Field, seed: u32, draws: &mut [[usize; 3]]) -> Result<()> {
        // The area of all rasters up to each one, then its width and height.
        let mut table: Vec<f64> = zeroed(3 * rasters.list(limits::OBJECTS)?)?;
        let (table, mut total) = (table.as_chunks_mut().0, 0.0);
        let Some(last) = table.len().checked_sub(1) else { return Err(rasters.must_be("an array of at least 1")) };
        for (index, entry) in table.iter_mut().enumerate() {
            let raster = Size::read(&rasters.at(index), limits::RASTER_SIDE)?;
            total += raster.area() as f64;
            *entry = [total, raster.width as f64, raster.height as f64];
        }
        let mut rng = Rng::new(seed);
        for draw in draws {
            let point = rng.real() * total;
            let index = table.partition_point(|&[area, ..]| area <= point).min(last);
            let [_, width, height] = table[index];
            let y = offset(&mut rng, height, self.size.height);
            *draw = [index, offset(&mut rng, width, self.size.width), y];
        }
        Ok(())
    }
}

/// Any offset at which `len` fits in `side`, the last included. It is 0 if there is none.
#[inline(never)]
fn offset(rng: &mut Rng, side: f64, len: usize) -> usize {
    rng.up_to((side as usize).saturating_sub(len))
}
