//! Decoded video frames to RGB, as Python's readers make it.
//!
//! PyAV calls FFmpeg's swscale, which has three conversions. The direct one serves most video, and `frames/pass` does
//! it while it reads. The other two interpolate chroma, so they are done here, on whole frames.

mod chroma;
mod formulas;
mod frame;
mod rows;

pub use chroma::ChromaSiting;
pub use frame::{yuv_to_rgb, yuv_to_rgba_into};
