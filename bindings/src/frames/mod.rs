//! Frames, images and regions.

mod picture;
mod plan;
mod preview;
mod regions;
mod spec;
mod steps;

pub use spec::read_spec;
