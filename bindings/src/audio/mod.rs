//! Sound to features.

mod plan;
mod spec;
mod spectrum;
