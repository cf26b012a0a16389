//! Frames, images and regions, and the way back from their tensors.

mod mapping;
mod maps;
mod picture;
mod plan;
mod preview;
mod regions;
mod spec;
mod steps;

pub use maps::{read_filter, read_reduce};
pub use spec::{read_normalize, read_per_channel, read_spec};
