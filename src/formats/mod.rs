//! The JSON of specs, saved states, augmentation parameters and exported files, for bindings to other languages.
//!
//! Each format has one reader, which takes any [`Value`]: a JavaScript value in the npm package, or what serde has
//! parsed. So both accept the same files and give the same messages. A Rust program needs none of this module, only the
//! feature `serde`.

mod field;
mod geometry;
mod json;
mod keys;
mod normalize;
pub(crate) mod probe;
mod value;
mod version;

#[cfg(feature = "audio")]
mod audio;
#[cfg(feature = "augment")]
mod clips;
#[cfg(any(feature = "frames", feature = "audio"))]
pub(crate) mod export;
#[cfg(feature = "frames")]
mod neighbors;
#[cfg(feature = "frames")]
mod resize;
#[cfg(feature = "augment")]
mod samples;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "frames")]
mod spec;
#[cfg(feature = "scaling")]
mod state;
#[cfg(any(feature = "frames", feature = "audio"))]
mod trial;

pub use field::{Field, FromJson};
pub use json::{Json, ToJson};
#[cfg(feature = "scaling")]
pub use state::{read_batch_count, read_batch_norm, read_scaler, read_scaler_options, write_batch_norm, write_scaler};
pub use value::{Kind, Value};
