//! Data augmentation: of video clips, and of samples, which are images with their labels.
//!
//! Both draw plain parameters from a seed first, and apply them to pixels second.

mod clips;
mod crop_box;
mod samples;

pub use clips::*;
pub use samples::*;
