//! Plans as data, for compute shaders to apply.

mod layout;
mod overlay;
mod program;
mod tables;

pub use overlay::OverlayProgram;
pub use program::GpuProgram;
