//! Sizes, rectangles and axes.

use super::field::Field;
use super::json::{Json, ToJson};
use super::keys::{Direction, Keys, read_object, write_object};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::limits;

impl Field<'_> {
    /// A size whose sides are from 1 to `limit`. Other keys are ignored, so that an image can stand for its size.
    pub fn size(&self, limit: usize) -> Result<Size> {
        Ok(Size::new(self.member("width")?.count(1, limit)?, self.member("height")?.count(1, limit)?))
    }

    /// The same for the size of a picture, whose area has a limit too.
    pub fn picture_size(&self) -> Result<Size> {
        let size = self.size(limits::SIDE)?;
        size.check_picture(self).map(|()| size)
    }

    /// A rectangle whose sides are from 1 to `limit`. Other keys are ignored.
    pub fn rect(&self, limit: usize) -> Result<Rect> {
        let (size, start) = (self.size(limit)?, |key| self.member(key)?.count(0, limits::BYTES));
        Ok(Rect { x: start("x")?, y: start("y")?, ..size.rect() })
    }

    /// The length of each axis of a tensor.
    pub fn dims(&self) -> Result<Vec<usize>> {
        self.items(limits::RANK, |len| len.count(0, limits::BYTES))
    }

    /// An axis, which is counted from the end if it is negative.
    pub fn axis(&self) -> Result<isize> {
        Ok(self.integer(-(limits::RANK as i64), limits::RANK as i64 - 1)? as isize)
    }

    /// A width or a height of a picture.
    pub fn side(&self) -> Result<usize> {
        self.count(1, limits::SIDE)
    }
}

/// The keys of a size within settings, where any other key is an error.
pub fn size_keys(size: &mut Size, keys: &mut Keys<impl Direction>) {
    keys.required("width", &mut size.width, Field::side);
    keys.required("height", &mut size.height, Field::side);
}

/// Reads an object that has only [`size_keys`].
pub fn read_size(size: &Field) -> Result<Size> {
    read_object(size, Size::square(1), size_keys)
}

impl ToJson for Size {
    fn to_json(&self) -> Json {
        write_object(self, size_keys)
    }
}

impl ToJson for Rect {
    fn to_json(&self) -> Json {
        let members = [("x", self.x), ("y", self.y), ("width", self.width), ("height", self.height)];
        Json::Object(members.map(|(key, value)| (key, value.to_json())).into())
    }
}
