//! Pictures as bytes: their formats, their descriptions, and the two together.

mod borrowed;
mod format;
mod picture;

pub use borrowed::Pixels;
pub(crate) use format::{Arrangement, MAX_PLANES};
pub use format::{Matrix, PixelFormat};
pub use picture::{Picture, Plane, Storage};
