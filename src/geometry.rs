//! Sizes, rectangles and orientations, in whole pixels.

use std::fmt;
use std::ops::Range;

use crate::data::{Field, Value};
use crate::error::{Result, fail};
use crate::limits;

/// A width and a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// Reads `width` and `height`, each from 1 to `limit`. Other keys are ignored.
    #[inline(never)]
    pub fn read(field: &Field, limit: usize) -> Result<Self> {
        field.object()?;
        Ok(Self { width: field.get("width").count(1, limit)?, height: field.get("height").count(1, limit)? })
    }

    /// Reads the size of a picture.
    pub fn read_picture(field: &Field) -> Result<Self> {
        let size = Self::read(field, limits::SIDE)?;
        size.check_picture(field).map(|()| size)
    }

    /// Refuses a picture of this size, which errors call `name`, if it is past the limits.
    pub fn check_picture(self, name: &dyn fmt::Display) -> Result<()> {
        if self.width.max(self.height) > limits::SIDE {
            fail!(TooLarge, "{name} is {self}, past the limit of {} pixels a side", limits::SIDE);
        }
        if self.area() > limits::PIXELS {
            fail!(TooLarge, "{name} is {self}, past the limit of {} pixels", limits::PIXELS);
        }
        Ok(())
    }

    /// The size that a PNG, JPEG or GIF file declares, if `start` holds enough of the file to tell.
    pub fn of_file(start: &[u8]) -> Option<Self> {
        imagesize::blob_size(start).ok().map(|size| Self { width: size.width, height: size.height })
    }

    /// A square.
    pub fn square(side: usize) -> Self {
        Self { width: side, height: side }
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// Whether `other` fits inside.
    pub fn holds(self, other: Self) -> bool {
        other.width <= self.width && other.height <= self.height
    }

    /// The same size at the origin.
    pub fn rect(self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl From<Size> for Value {
    fn from(size: Size) -> Self {
        Self::object([("width", size.width.into()), ("height", size.height.into())])
    }
}

/// A rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Reads a rectangle that is not empty, with no number past `limit`. Other keys are ignored.
    #[inline(never)]
    pub fn read(field: &Field, limit: usize) -> Result<Self> {
        let Size { width, height } = Size::read(field, limit)?;
        Ok(Self { x: field.get("x").count(0, limit)?, y: field.get("y").count(0, limit)?, width, height })
    }

    /// Reads a rectangle that must lie inside `bounds`, which errors call `what`.
    pub fn read_inside(field: &Field, bounds: Size, what: &str) -> Result<Self> {
        let rect = Self::read(field, limits::BYTES)?;
        if !bounds.holds(Size { width: rect.columns().end, height: rect.rows().end }) {
            fail!(InvalidArgument, "{field} must lie inside the {bounds} {what}, but is {rect}");
        }
        Ok(rect)
    }

    /// The rectangle that covers the given columns and rows.
    pub fn spanning(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self { x: columns.start, y: rows.start, width: columns.len(), height: rows.len() }
    }

    /// Its size.
    pub fn size(self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// The columns that it covers.
    pub fn columns(self) -> Range<usize> {
        self.x..self.x + self.width
    }

    /// The rows that it covers.
    pub fn rows(self) -> Range<usize> {
        self.y..self.y + self.height
    }

    fn transposed(self) -> Self {
        Self::spanning(self.rows(), self.columns())
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.size(), self.x, self.y)
    }
}

impl From<Rect> for Value {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self::object([("x", x.into()), ("y", y.into()), ("width", width.into()), ("height", height.into())])
    }
}

/// How a stored picture becomes upright: transpose it, then reverse the columns and rows of the result.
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
    /// WebCodecs' form: quarter turns clockwise, then a horizontal flip.
    pub fn new(turns: u8, flip: bool) -> Self {
        Self { transpose: turns % 2 == 1, reverse_x: matches!(turns, 1 | 2) != flip, reverse_y: turns >= 2 }
    }

    /// The upright size of a stored one, and the other way round.
    pub fn turn(self, size: Size) -> Size {
        if self.transpose { size.rect().transposed().size() } else { size }
    }

    /// Where `rect` of a picture whose upright size is `upright` is stored.
    pub fn to_stored(self, rect: Rect, upright: Size) -> Rect {
        let rect = self.reverse(rect, upright);
        if self.transpose { rect.transposed() } else { rect }
    }

    /// The inverse of [`Self::to_stored`].
    pub fn to_upright(self, rect: Rect, upright: Size) -> Rect {
        self.reverse(if self.transpose { rect.transposed() } else { rect }, upright)
    }

    fn reverse(self, rect: Rect, upright: Size) -> Rect {
        let x = if self.reverse_x { upright.width - rect.columns().end } else { rect.x };
        let y = if self.reverse_y { upright.height - rect.rows().end } else { rect.y };
        Rect { x, y, ..rect }
    }
}
