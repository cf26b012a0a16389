//! Plans as data, for compute shaders to apply.

mod layout;
mod program;

pub use program::GpuProgram;
