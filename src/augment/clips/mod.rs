//! Clips of video: the training augmentation of the video model V-JEPA 2, and the last frames of a live stream.
//!
//! [`draw_clip`] turns a seed into plain [`ClipParams`], and a [`ClipJob`] replays those on frames. A
//! [`VideoTransform`] does both, for arrays.

mod buffer;
mod draw;
mod job;
mod ops;
mod options;
mod params;
mod rand_augment;
mod ring;
mod video_transform;

pub use buffer::ClipBuffer;
pub use draw::draw_clip;
pub use job::ClipJob;
pub use options::{ClipLayout, RandAugment, VideoTransformOptions};
pub use params::{ClipParams, ClipStep, Operation};
pub use ring::{ClipRing, PlaneCopy, RingState};
pub use video_transform::VideoTransform;
