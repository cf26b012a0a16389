//! The inner loops: slices in, slices out. Images are planar here. These terms are used throughout:
//!
//! - A *level* is a pixel value on the scale of 0 to 255.
//! - A *block* is [`BLOCK`] consecutive samples of one row. Rows are padded to a multiple of that, and strides are
//!   often counted in blocks.
//! - A *band* is a group of rows that the horizontal pass filters together, one row in each SIMD lane.
//! - A *tap* is one input sample of a filter kernel, with its weight.

pub mod affine;
pub mod color;
pub mod convert;
pub mod fixed_point;
pub mod moments;
pub mod planes;
pub mod resample;
pub mod sort;
pub mod transpose;
pub mod warp;
pub mod weights;
pub mod ycbcr;
pub mod yuv;

/// Samples in a block, which is one SIMD vector of bytes. A band of 8-bit rows has as many rows, so that it can be
/// transposed in square tiles.
pub const BLOCK: usize = 16;
