//! The fused pass. It streams the rows that the output needs, 16 at a time:
//!
//! ```text
//! reader: bytes -> upright planes  ->  first pass  ->  ring of rows  ->  second pass  ->  writer: pad, normalise
//! ```

mod decoder;
mod encoding;
mod reader;
mod rows;
mod run;
mod stages;
mod warp;
mod writer;

pub use encoding::Encoding;
pub use reader::Source;
pub use run::Workspace;
pub use stages::Stages;
pub use warp::{WarpPass, strips};
pub use writer::Target;
