//! Augmenting an image together with its mask, its boxes and its points, as torchvision v2's functions do.
//!
//! [`draw_sample`] turns a seed into plain [`SampleParams`], and a [`SampleJob`] applies those to each part of a
//! sample: `planes` does the geometric transform of pixels, `coordinates` that of boxes and points, and `color` then
//! jitters the image in place.

mod color;
mod coordinates;
mod draw;
mod hue;
mod job;
mod options;
mod orient;
mod params;
mod planes;
mod transform;

pub use draw::{SampleKey, draw_sample};
pub use job::{Part, SampleJob};
pub use options::{ColorJitter, Flip, SampleCrop, SampleOptions};
pub use params::{ColorOperation, ColorStep, SampleParams};
pub use transform::SampleTransform;
