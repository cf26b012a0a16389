//! Pictures to tensors, in one fused pass.
//!
//! A [`Spec`] says what to do, a [`Plan`] holds the tables for one shape of input, and [`Plan::run`] streams the rows
//! that the output needs through them, 16 at a time:
//!
//! ```text
//! reader: bytes -> upright planes  ->  first pass  ->  ring of rows  ->  second pass  ->  writer: pad, normalise
//! ```

mod decoder;
mod encoding;
mod mapping;
mod placement;
mod plan;
mod preview;
mod program;
mod reader;
mod rows;
mod run;
mod sizing;
mod spec;
mod writer;

pub use mapping::{Mapping, to_source};
pub use plan::{Plan, Request};
pub use preview::Preview;
pub use program::program;
pub use sizing::Sizing;
pub use spec::{Layout, Normalize, Resize, Spec};
pub use writer::Target;
