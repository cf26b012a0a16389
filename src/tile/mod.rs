//! Rasters too large to hold: windows over them, padded tiles from them, and predictions stitched back together.

mod cut;
mod floats;
mod members;
mod pad;
mod shape;
mod stitch;
mod windows;

pub use cut::Cut;
pub use pad::Padded;
pub use shape::Shape;
pub use stitch::{Canvas, Strips};
pub use windows::{Grid, Scatter, Window};
