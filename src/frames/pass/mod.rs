//! The fused pass: pixel format conversion, separable resize, padding and normalisation in one sweep over the image. It
//! streams only the rows that the output needs, in bands of 16:
//!
//! ```text
//! reader: bytes -> upright planes  ->  first pass  ->  ring buffer  ->  second pass  ->  writer: pad, normalise
//! ```

mod decoder;
mod encoding;
mod reader;
mod rows;
mod run;
mod stages;
mod warp;
mod writer;

pub use decoder::DecodePlan;
pub use encoding::Encoding;
pub use reader::Source;
pub use run::Workspace;
pub use stages::Stages;
pub use warp::{WarpPass, strips};
pub use writer::Target;
