//! Pictures to tensors, and positions in those back to the picture.
//!
//! A [`Spec`] says what to do, a [`Plan`] holds the tables for one shape of input, and the `pass` streams the picture
//! through them. A [`Preprocessor`] puts the three together for arrays.

mod gpu;
mod mapping;
mod outline;
mod pass;
mod pixel_mask;
mod placement;
mod plan;
mod preprocessor;
mod presets;
mod preview;
mod sizing;
mod spec;

pub use gpu::GpuProgram;
pub use mapping::{CoordinateFormat, Mapping, ToSourceOptions, records_to_source, to_source};
pub use outline::Request;
pub(crate) use pass::Target;
pub use pixel_mask::{PixelMask, pixel_mask};
pub use plan::Plan;
pub use preprocessor::{Batch, Frame, OutputElement, Preprocessor};
pub use preview::{Preview, to_rgba};
pub use sizing::{Rounding, Sizing};
pub use spec::{Align, Color, Crop, Layout, OddPixel, OutputType, Pad, PadTo, Resize, Spec, Units};
