//! Readers for the members of settings. They stay out of line, as each [`Field`] made in line adds its clean-up too.

use crate::data::{Field, Kind};
use crate::error::Result;
use crate::geometry::Size;

/// Reads the member `key` as [`Field::count`] does.
#[inline(never)]
pub fn count(parent: &Field, key: &str, min: usize, limit: usize) -> Result<usize> {
    parent.get(key).count(min, limit)
}

/// Reads the member `key` as a size, or as one number for a square.
#[inline(never)]
pub fn sides(parent: &Field, key: &str, limit: usize, default: Option<Size>) -> Result<Size> {
    let member = parent.get(key);
    match (member.kind(), default) {
        (Kind::Absent, Some(default)) => Ok(default),
        (Kind::Object, _) => Size::read(&member, limit),
        _ => member.count(1, limit).map(Size::square),
    }
}
