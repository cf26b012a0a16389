//! A model's outputs, mapped back to the source.

mod mapping;
mod maps;

pub use mapping::read_transform;
pub use maps::{read_filter, read_reduce};
