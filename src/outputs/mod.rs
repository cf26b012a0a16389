//! Resizing tensors of any element type, and mapping a model's outputs between tensor and source coordinates.
//!
//! A [`Mapping`] says where a picture lies in its tensor. `coordinates` maps points and boxes through it. For dense
//! maps, `interpolate` and `maps` prepare a [`Resampler`], which runs as `separable` or `warped` and writes to a
//! `sink`.

mod coordinates;
mod interpolate;
mod job;
mod mapping;
mod maps;
mod pixel_mask;
mod resampler;
mod separable;
mod sink;
mod warped;

pub use coordinates::{
    CoordinateFormat, ToSourceOptions, from_source, records_from_source, records_of, records_to_source, to_source,
};
pub use interpolate::{InterpolateOptions, interpolate};
pub use job::check_room_for_tables;
pub use mapping::Mapping;
pub use maps::{MapOptions, argmax_to_source, map_from_source, map_to_source, threshold_to_source};
pub use pixel_mask::{PixelMask, pixel_mask};
pub use resampler::Resampler;
pub use sink::{NO_CLASS, Store};
