//! Plain data across the boundary: [`Field`] reads the caller's, and [`Value`] builds ours.
//!
//! This stands where serde would. An error must give the path, the rule and the value, settings are read through
//! getters as well as own keys, and the wasm must stay small; serde's derived readers do none of the three.

mod field;
mod value;

pub use field::{Data, Field, Kind, Number};
pub use value::Value;
