//! Clips of video: the training augmentation of the video model V-JEPA 2, and the last frames of a live stream.
//!
//! Randomness and pixels are kept apart. [`draw_clip`] turns a seed into plain [`ClipParams`], and a [`ClipJob`] replays
//! those on frames. A [`VideoTransform`] does both, for arrays. `samples` is the same for an image and its labels.

mod clip_buffer;
mod crop_box;
mod draw;
mod job;
mod ops;
mod options;
mod params;
mod rand_augment;
mod samples;
mod video_transform;

pub use clip_buffer::ClipBuffer;
pub use draw::draw_clip;
pub use job::ClipJob;
pub use options::{ClipLayout, RandAugment, VideoTransformOptions};
pub use params::{ClipParams, ClipStep, Operation};
pub use samples::{
    ColorJitter, ColorOperation, ColorStep, Flip, Part, SampleCrop, SampleJob, SampleKey, SampleOptions, SampleParams,
    SampleTransform, draw_sample,
};
pub use video_transform::VideoTransform;
