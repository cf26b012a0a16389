//! JavaScript's values, errors and typed arrays, to and from the crate's.

mod geometry;
mod memory;
mod picture;
mod record;
mod tensor;
mod thrown;
mod value;

pub use geometry::{CheckedRect, CheckedSize, read_square_or_size};
pub use memory::with_scratch;
pub use picture::read_picture;
pub use record::{Record, ToJs};
pub use tensor::{Allocate, Borrowed, Bytes, check_attached};
pub use tensorprep::formats::{Field, Kind, ToJson};
pub use thrown::Result;
pub(crate) use thrown::fail;
pub use value::Unknown;
