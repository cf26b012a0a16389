//! The inner loops: slices in, slices out. Pictures are planar here, and rows are whole blocks of [`BLOCK`] samples.

pub mod color;
pub mod fixed_point;
pub mod linear;
pub mod moments;
pub mod planes;
pub mod resample;
pub mod sort;
pub mod store;
pub mod transpose;
pub mod warp;
pub mod weights;
pub mod yuv;

/// Samples in a block, which is one vector of bytes. Also the rows in a band, so that a band is a row of square tiles.
pub const BLOCK: usize = 16;
