//! The boundary between the `tensorprep` crate and its npm package. It converts, and nothing more.
//!
//! Two kinds of value come in. What a user wrote is `unknown` to TypeScript, and a [`js::Field`] reads it once into the
//! crate's typed settings. What has been checked already has a TypeScript interface, declared beside the Rust that
//! reads or writes it. `pkg-template/runtime/loader.ts` is the other side.
#![cfg(target_arch = "wasm32")]
// `js` serves every feature, so with only some features parts of it go unused.
#![cfg_attr(not(all(feature = "scaling", feature = "augment", feature = "tiles")), allow(dead_code, unused_imports))]

#[cfg(not(target_feature = "simd128"))]
compile_error!("tensorprep needs `-C target-feature=+simd128`; a RUSTFLAGS variable overrides .cargo/config.toml");

// Each group imports only the groups listed before it.
mod js;
mod panic;

#[cfg(feature = "frames")]
mod outputs;

#[cfg(feature = "frames")]
mod frames;
#[cfg(any(feature = "frames", feature = "audio"))]
mod verify;

#[cfg(feature = "audio")]
mod audio;
#[cfg(feature = "augment")]
mod augment;
#[cfg(feature = "batches")]
mod batches;
#[cfg(feature = "decode")]
mod decode;
#[cfg(feature = "scaling")]
mod scaling;
#[cfg(feature = "tiles")]
mod tiles;
#[cfg(feature = "media")]
mod yuv;
