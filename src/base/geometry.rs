//! Sizes, rectangles and orientations, in whole pixels.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::limits;

/// A width and a height.
///
/// ```
/// use tensorprep::Size;
///
/// assert_eq!(Size::square(224), Size { width: 224, height: 224 });
/// assert_eq!(Size::new(1280, 720).to_string(), "1280x720");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// The width comes first, as in Pillow and OpenCV.
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// A square.
    pub const fn square(side: usize) -> Self {
        Self { width: side, height: side }
    }

    /// The same size at the origin.
    pub const fn rect(self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// Refuses a picture of this size if it is empty or past the [limits]. The error calls it `name`.
    pub fn check_picture(self, name: &dyn Display) -> Result<()> {
        if self.width.max(self.height) > limits::SIDE {
            fail!(TooLarge, "`{name}` is {self}, past the limit of {} pixels a side", limits::SIDE);
        }
        if self.area() > limits::PIXELS {
            fail!(TooLarge, "`{name}` is {self}, past the limit of {} pixels", limits::PIXELS);
        }
        self.check(name, limits::SIDE)
    }

    /// Requires both sides to be from 1 to `limit`.
    pub(crate) fn check(self, name: &dyn Display, limit: usize) -> Result<()> {
        check_count(&format_args!("{name}.width"), self.width, 1, limit)?;
        check_count(&format_args!("{name}.height"), self.height, 1, limit)
    }

    pub(crate) fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// Clamps `columns` and `rows` to a picture of this size. The result has at least one pixel.
    pub(crate) fn clamp_rect(self, columns: Range<i32>, rows: Range<i32>) -> Rect {
        let nearest = |range: Range<i32>, side: usize| {
            (range.start.max(0) as usize).min(side - 1)..(range.end.max(1) as usize).min(side)
        };
        Rect::spanning(nearest(columns, self.width), nearest(rows, self.height))
    }

    /// Whether `other` fits inside.
    pub(crate) fn contains(self, other: Self) -> bool {
        other.width <= self.width && other.height <= self.height
    }

    /// The larger width and the larger height.
    pub(crate) fn union(self, other: Self) -> Self {
        Self::new(self.width.max(other.width), self.height.max(other.height))
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of whole pixels.
///
/// ```
/// use tensorprep::{Rect, Size};
///
/// assert_eq!(Rect::new(10, 20, 64, 48).size(), Size::new(64, 48));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Rect {
    /// The rectangle whose top left pixel is in column `x` and row `y`.
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }

    /// Requires a rectangle that is not empty and lies inside `bounds`, which the error calls `what`.
    pub(crate) fn check_inside(self, name: &dyn Display, bounds: Size, what: &str) -> Result<()> {
        self.size().check(name, limits::BYTES)?;
        if !bounds.contains(Size::new(self.x.saturating_add(self.width), self.y.saturating_add(self.height))) {
            fail!(InvalidArgument, "`{name}` must lie inside the {bounds} {what}, but is {self}");
        }
        Ok(())
    }

    pub(crate) fn spanning(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self { x: columns.start, y: rows.start, width: columns.len(), height: rows.len() }
    }

    /// Its size.
    pub const fn size(self) -> Size {
        Size { width: self.width, height: self.height }
    }

    pub(crate) fn columns(self) -> Range<usize> {
        self.x..self.x + self.width
    }

    pub(crate) fn rows(self) -> Range<usize> {
        self.y..self.y + self.height
    }

    /// The bounding box of both.
    pub(crate) fn union(self, other: Self) -> Self {
        let both = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self::spanning(both(self.columns(), other.columns()), both(self.rows(), other.rows()))
    }

    fn transposed(self) -> Self {
        Self::spanning(self.rows(), self.columns())
    }
}

impl Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.size(), self.x, self.y)
    }
}

/// How a stored picture becomes upright: transpose it, then reverse the columns and rows of the result.
///
/// ```
/// use tensorprep::Orientation;
///
/// let upside_down = Orientation::new(2, false);
/// assert_eq!(upside_down, Orientation { transpose: false, reverse_x: true, reverse_y: true });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    /// Stored rows are upright columns.
    pub transpose: bool,
    /// Upright columns run backwards.
    pub reverse_x: bool,
    /// Upright rows run backwards.
    pub reverse_y: bool,
}

impl Orientation {
    /// A number of quarter turns clockwise, and then, if `flip`, a swap of left and right.
    pub fn new(turns: u8, flip: bool) -> Self {
        let turns = turns % 4;
        Self { transpose: turns % 2 == 1, reverse_x: matches!(turns, 1 | 2) != flip, reverse_y: turns >= 2 }
    }

    /// The inverse of [`Self::new`].
    pub fn turns_and_flip(self) -> (u8, bool) {
        let turns = 2 * u8::from(self.reverse_y) + u8::from(self.transpose);
        (turns, self.reverse_x != matches!(turns, 1 | 2))
    }

    /// The upright size of a stored one, and the other way round.
    pub(crate) fn turn(self, size: Size) -> Size {
        if self.transpose { size.rect().transposed().size() } else { size }
    }

    /// Where `rect` of a picture whose upright size is `upright` is stored.
    pub(crate) fn to_stored(self, rect: Rect, upright: Size) -> Rect {
        let rect = self.reverse(rect, upright);
        if self.transpose { rect.transposed() } else { rect }
    }

    /// The inverse of [`Self::to_stored`].
    pub(crate) fn to_upright(self, rect: Rect, upright: Size) -> Rect {
        self.reverse(if self.transpose { rect.transposed() } else { rect }, upright)
    }

    fn reverse(self, rect: Rect, upright: Size) -> Rect {
        let x = if self.reverse_x { upright.width - rect.columns().end } else { rect.x };
        let y = if self.reverse_y { upright.height - rect.rows().end } else { rect.y };
        Rect { x, y, ..rect }
    }
}

/// `index`, or its mirror image on an axis of `len` if `reverse`.
#[inline]
pub(crate) fn flipped(index: usize, len: usize, reverse: bool) -> usize {
    if reverse { len - 1 - index } else { index }
}

/// The source index for mirror padding of an axis of `len`: NumPy's `symmetric` if it `repeats_edge`, else `reflect`.
pub(crate) fn reflect(index: i32, len: usize, repeats_edge: bool) -> usize {
    let period = 2 * (len as i32 - i32::from(!repeats_edge));
    let index = index.rem_euclid(period.max(1));
    index.min(period - i32::from(repeats_edge) - index).max(0) as usize
}
