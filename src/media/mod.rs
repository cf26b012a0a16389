//! Decoded video frames to RGB, as Python's readers make it.
//!
//! PyAV leaves the conversion to FFmpeg's swscale, which has three. The frame pass does the direct one as it reads, and
//! that serves most video. The other two interpolate chroma, so they are done here, on whole frames.

mod chroma;
mod formulas;
mod frame;
mod rows;

pub use chroma::ChromaSiting;
pub use frame::{yuv_to_rgb, yuv_to_rgba_into};
