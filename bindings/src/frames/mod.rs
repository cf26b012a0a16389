//! Frames and images.

mod mapping;
mod picture;
mod plan;
mod preview;
mod spec;

pub use picture::{read_picture, read_picture_size};
pub use spec::{read_normalize, read_per_channel, read_spec};
