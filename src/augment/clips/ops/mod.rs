//! RandAugment's operations in Pillow's exact arithmetic, on planar frames, and only where a result is needed.

pub mod affine;
mod bicubic;
pub mod enhance;
pub mod frame;
pub mod lookup;
