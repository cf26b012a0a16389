//! Data augmentation.

mod clip_buffer;
mod clips;
mod samples;
