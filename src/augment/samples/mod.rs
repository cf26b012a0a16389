//! Augmenting an image together with its mask, its boxes and its points, as torchvision v2's functions do.
//!
//! [`draw_sample`] turns a seed into plain [`SampleParams`], and a [`SampleJob`] replays those on each part of a sample:
//! `planes` moves pixels, `coordinates` moves boxes and points, and `color` changes the image where it then lies.

mod color;
mod coordinates;
mod draw;
mod hue;
mod job;
mod options;
mod params;
mod planes;
mod transform;
mod turn;

pub use draw::{SampleKey, draw_sample};
pub use job::{Part, SampleJob};
pub use options::{ColorJitter, Flip, SampleCrop, SampleOptions};
pub use params::{ColorOperation, ColorStep, SampleParams};
pub use transform::SampleTransform;
