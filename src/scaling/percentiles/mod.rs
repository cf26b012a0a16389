//! Percentiles of more values than memory holds.
//!
//! A `sketch` stands for any number of values, and two can be merged. A [`Sketcher`] gathers each group's values from a
//! tensor, and `counting` makes a sketch of each handful, by way of `bins`.

mod bins;
mod counting;
mod sketch;
mod sketcher;
mod storage;

pub use sketch::{Mark, check_sketches, merge, next_sketch, percentile, total};
pub use sketcher::Sketcher;
pub use storage::{MarkStore, SketchReader, store_sketch};
