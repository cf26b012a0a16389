//! Where the tiles of a raster lie.

use crate::base::checks::{check_count, check_length};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::{check_room, zeroed};
use crate::base::names::named_enum;
use crate::base::rng::Rng;

named_enum! {
    /// What happens to the last window of a row or a column, where it does not fit.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Edge {
        /// It moves inward.
        #[default]
        Shift = "shift",
        /// It overhangs.
        Pad = "pad",
        /// It shrinks. Where the stride is the size, each pixel is then in exactly one window.
        Clip = "clip",
    }
}

/// How [`grid_windows`] lays its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridOptions {
    /// The size of each window.
    pub size: Size,
    /// The step from one window to the next.
    pub stride: Size,
    /// What happens at the far edges.
    pub edge: Edge,
}

impl GridOptions {
    /// Windows side by side, of which the last move inward.
    pub fn new(size: Size) -> Self {
        Self { size, stride: size, edge: Edge::default() }
    }
}

/// Windows over a raster, row by row. An axis that is shorter than the window gives a single one, at 0.
///
/// ```
/// use tensorprep::{GridOptions, Rect, Size, grid_windows};
///
/// let windows = grid_windows(Size::new(1000, 512), &GridOptions::new(Size::square(512)))?;
/// assert_eq!(windows, [Rect::new(0, 0, 512, 512), Rect::new(488, 0, 512, 512)]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn grid_windows(raster: Size, options: &GridOptions) -> Result<Vec<Rect>> {
    let Grid { columns, rows } = Grid::new(raster, options)?;
    let count = rows.len() * columns.len();
    check_room((count * size_of::<Rect>()) as u64)?;
    let mut windows = Vec::with_capacity(count);
    for [y, height] in rows {
        windows.extend(columns.iter().map(|&[x, width]| Rect { x, y, width, height }));
    }
    Ok(windows)
}

/// [`grid_windows`] in compact form: the windows are the Cartesian product of its columns and rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The left edge and the width of each column of windows.
    pub columns: Vec<[usize; 2]>,
    /// The top edge and the height of each row.
    pub rows: Vec<[usize; 2]>,
}

impl Grid {
    /// Lays a grid over a raster.
    pub fn new(raster: Size, &GridOptions { size, stride, edge }: &GridOptions) -> Result<Self> {
        raster.check(&"raster", limits::RASTER_SIDE)?;
        size.check(&"options.size", limits::TILE_SIDE)?;
        stride.check(&"options.stride", limits::RASTER_SIDE)?;
        let columns = GridAxis::new(raster.width, size.width, stride.width, edge);
        let rows = GridAxis::new(raster.height, size.height, stride.height, edge);
        let count = columns.count as u64 * rows.count as u64;
        if count > limits::OBJECTS as u64 {
            fail!(TooLarge, "`options.stride` {stride} gives {count} windows, past the limit of {}", limits::OBJECTS);
        }
        Ok(Self { columns: columns.spans()?, rows: rows.spans()? })
    }
}

/// The windows along one axis.
struct GridAxis {
    count: usize,
    stride: usize,
    len: usize,
    max_start: usize,
    max_end: usize,
}

impl GridAxis {
    fn new(side: usize, len: usize, stride: usize, edge: Edge) -> Self {
        let slack = side.saturating_sub(len);
        let count = slack.div_ceil(stride) + 1;
        let max_end = if edge == Edge::Clip { side } else { usize::MAX };
        match edge {
            Edge::Shift => Self { count, stride, len, max_start: slack, max_end },
            // A stride longer than the window can step right over the edge.
            Edge::Pad | Edge::Clip => {
                Self { count: count.min(side.div_ceil(stride)), stride, len, max_start: side, max_end }
            }
        }
    }

    /// The start and the length of each.
    fn spans(&self) -> Result<Vec<[usize; 2]>> {
        let mut spans = zeroed(self.count)?;
        for (index, span) in spans.iter_mut().enumerate() {
            let start = self.max_start.min(index * self.stride);
            *span = [start, self.len.min(self.max_end - start)];
        }
        Ok(spans)
    }
}

/// What [`random_windows`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomWindowOptions {
    /// The size of each window.
    pub size: Size,
    /// The number of windows.
    pub count: usize,
    /// The same seed gives the same windows on every platform.
    pub seed: u32,
}

/// A window on one of several rasters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomWindow {
    /// The raster's index.
    pub raster: usize,
    /// The window.
    pub window: Rect,
}

/// Independent windows: each picks a raster in proportion to its area, then any offset at which it fits.
///
/// ```
/// use tensorprep::{RandomWindowOptions, Size, random_windows};
///
/// let rasters = [Size::square(4000), Size::square(600)];
/// for drawn in random_windows(&rasters, &RandomWindowOptions { size: Size::square(512), count: 100, seed: 1 })? {
///     assert!(drawn.window.x + 512 <= rasters[drawn.raster].width);
/// }
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn random_windows<'a>(
    rasters: &'a [Size],
    &RandomWindowOptions { size, count, seed }: &RandomWindowOptions,
) -> Result<impl ExactSizeIterator<Item = RandomWindow> + use<'a>> {
    size.check(&"options.size", limits::TILE_SIDE)?;
    check_count(&"options.count", count, 0, limits::OBJECTS)?;
    check_length("rasters", rasters.len(), 1, limits::OBJECTS)?;
    let (mut cumulative_area, mut total) = (zeroed::<f64>(rasters.len())?, 0.0);
    for (index, raster) in rasters.iter().enumerate() {
        raster.check(&format_args!("rasters[{index}]"), limits::RASTER_SIDE)?;
        total += raster.area() as f64;
        cumulative_area[index] = total;
    }
    let mut rng = Rng::new(seed);
    Ok((0..count).map(move |_| {
        let point = rng.uniform() * total;
        let raster = cumulative_area.partition_point(|&area| area <= point).min(rasters.len() - 1);
        let y = rng.up_to(rasters[raster].height.saturating_sub(size.height));
        let x = rng.up_to(rasters[raster].width.saturating_sub(size.width));
        RandomWindow { raster, window: Rect { x, y, ..size.rect() } }
    }))
}
