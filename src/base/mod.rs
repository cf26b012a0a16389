//! What every area shares: errors, limits, geometry, tensors, memory and random numbers.

pub mod array;
pub mod buffer;
pub mod checks;
pub mod error;
pub mod geometry;
pub mod limits;
pub mod memory;
pub mod names;
pub mod normalize;
pub mod rng;
pub mod tensor;
pub mod transform;
