//! A model's outputs, mapped back to the source.

#[cfg(feature = "detections")]
mod detections;
mod mapping;
mod maps;
#[cfg(feature = "detections")]
mod shapes;

pub use mapping::read_transform;
pub use maps::{read_filter, read_reduce};
