//! The two common kinds of detector head, and the masks of the objects that they find.

mod detr;
mod found;
mod masks;
mod yolo;

pub use detr::{DetrOptions, DetrScores, decode_detr, decode_detr_of};
pub use found::Detections;
pub use masks::{InstanceMask, InstanceMasks, instance_masks};
pub use yolo::{YoloOptions, decode_yolo, decode_yolo_of};
