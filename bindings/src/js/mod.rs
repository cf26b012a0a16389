//! JavaScript's values, errors and typed arrays, to and from the crate's.

mod field;
mod geometry;
mod memory;
mod picture;
mod record;
mod tensor;
pub mod thrown;

pub use field::{Field, Kind, Unknown};
pub use geometry::{CheckedRect, CheckedSize, read_rect, read_sides, read_size, read_square_or_size};
pub use memory::with_scratch;
pub use picture::{read_picture, read_picture_size};
pub use record::{Record, ToJs};
pub use tensor::{Allocate, Borrowed, Bytes, check_attached};
pub(crate) use thrown::refuse;
pub use thrown::{Result, Thrown};
