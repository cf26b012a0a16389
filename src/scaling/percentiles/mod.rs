//! Streaming percentiles, by mergeable quantile sketches.
//!
//! A [`Sketcher`] buffers each group's values from a tensor. `histogram` sketches each buffer, with the help of `bins`,
//! and `sketch` merges the results and answers queries.

mod bins;
mod histogram;
mod sketch;
mod sketcher;
mod storage;

pub use sketch::{SketchEntry, check_sketches, merge, next_sketch, percentile, total};
pub use sketcher::Sketcher;
pub use storage::{SketchReader, SketchStore, store_sketch};
