//! Pictures, and regions of them, to tensors.
//!
//! A [`Spec`] says what to do, a [`Plan`] holds the tables for one shape of input, and the `pass` streams the picture
//! through them. A [`Preprocessor`] puts the three together for arrays.

mod gpu;
mod outline;
mod pass;
mod placement;
mod plan;
mod preprocessor;
mod presets;
mod preview;
mod region;
mod regions_plan;
mod sizing;
mod spec;

pub use gpu::GpuProgram;
pub use outline::Request;
pub(crate) use pass::Target;
pub use plan::Plan;
pub use preprocessor::{Batch, Frame, OutputElement, Preprocessor};
pub use preview::{Preview, to_rgba};
pub use region::{Border, Region};
pub use regions_plan::RegionsPlan;
pub use sizing::{Rounding, Sizing};
pub use spec::{Align, Color, Crop, Layout, OddPixel, OutputType, Pad, PadTo, Resize, Spec, Units};
