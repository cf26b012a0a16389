//! A model's outputs, mapped back to the source.

mod colors;
#[cfg(feature = "detections")]
mod detections;
mod mapping;
mod maps;
mod overlay;
#[cfg(feature = "detections")]
mod shapes;

pub use mapping::read_transform;
pub use maps::{read_filter, read_reduce};
