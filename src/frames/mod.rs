//! Pictures, and regions of them, to tensors.
//!
//! A [`Spec`] says what to do, a [`Plan`] holds the resampling weights and lookup tables for one shape of input, and
//! the `pass` streams the picture through them. A [`Preprocessor`] puts the three together for arrays.

mod bands;
mod gpu;
mod gray;
mod pass;
mod patches;
mod placement;
mod plan;
mod preprocessor;
mod presets;
mod preview;
mod region;
mod regions_plan;
mod resize;
mod resize_plan;
mod rounding;
mod sizing;
mod spec;
mod steps;
mod upright_region;

pub use gpu::{GpuProgram, OverlayProgram};
pub use gray::Gray;
pub(crate) use pass::Target;
pub use patches::Patches;
pub use plan::Plan;
pub use preprocessor::{Batch, Frame, OutputElement, Preprocessor};
pub use preview::{Preview, to_rgba};
pub use region::{Border, Region};
pub use regions_plan::RegionsPlan;
pub use resize::Resize;
pub use resize_plan::Request;
pub use rounding::{Halves, Rounding, Snap};
pub(crate) use sizing::BoxRule;
pub use sizing::Sizing;
pub use spec::{Align, Color, Crop, Layout, Mirror, OddPixel, OutputType, Pad, PadTo, Spec, Units};
pub use steps::{
    Luma, PoseCrop, Rgb, byte_gray, byte_gray_into, float_gray, float_gray_into, ink_bounds, ink_bounds_of, pose_crop,
    pose_crop_into,
};
