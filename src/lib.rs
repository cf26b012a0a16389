//! The arithmetic behind the `tensorprep` npm package.
//!
//! Nothing here keeps a caller's state or a whole input: settings arrive as [`data::Field`]s, and bulk data passes
//! through in pieces by way of [`buffer::Input`] and [`buffer::Output`]. `docs/architecture.md` has the map.

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("tensorprep needs `-C target-feature=+simd128`; a RUSTFLAGS variable overrides .cargo/config.toml");

pub mod buffer;
pub mod data;
pub mod error;
pub mod geometry;
pub mod limits;
pub mod pixels;
pub mod rng;
pub mod tensor;

pub mod kernel;
pub mod pipeline;
pub mod simd;
pub mod statistics;

pub mod batch_norm;
pub mod clip;
pub mod sampling;
pub mod scaler;
pub mod tile;

#[cfg(target_arch = "wasm32")]
mod bindings;
