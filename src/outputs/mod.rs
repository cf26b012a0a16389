//! Resizing tensors of any element type, and mapping a model's outputs between tensor and source coordinates.
//!
//! A [`Mapping`] says where a picture lies in its tensor. `coordinates` maps points and boxes through it. For dense
//! maps, `interpolate` and `maps` prepare a [`Resampler`], which runs as `separable` or `warped` and writes to a
//! `sink`. `detections` decodes the heads of detectors, `shapes` outlines what a map shows, and `paint` colours it.

pub(crate) mod boxes;
mod coordinates;
mod detections;
pub(crate) mod indices;
mod interpolate;
mod job;
mod mapping;
mod maps;
mod paint;
mod pixel_mask;
pub(crate) mod plane;
mod resampler;
mod separable;
mod shapes;
mod sink;
mod warped;

#[cfg(feature = "frames")]
pub(crate) use self::{job::Job, paint::Shader, resampler::Method, warped::Warped};
pub use boxes::nms::{nms, nms_of};
pub use boxes::overlap::Metric;
pub use coordinates::{
    CoordinateFormat, CoordinateUnits, ToSourceOptions, from_source, records_from_source, records_of,
    records_to_source, to_source,
};
pub use detections::{
    Detections, DetrOptions, DetrScores, InstanceMask, InstanceMasks, YoloOptions, decode_detr, decode_detr_of,
    decode_yolo, decode_yolo_of, instance_masks,
};
pub use interpolate::{InterpolateOptions, interpolate};
pub use job::check_room_for_tables;
pub use mapping::Mapping;
pub use maps::{MapOptions, argmax_to_source, map_from_source, map_to_source, threshold_to_source};
pub use paint::{Paint, PaintedMask, mask_to_rgba};
pub use pixel_mask::{PixelMask, pixel_mask};
pub use resampler::Resampler;
pub use shapes::{Shape, ShapeOptions, Shapes, find_shapes};
pub use sink::{NO_CLASS, Store};
