//! The resizes of Pillow, torch, OpenCV and TensorFlow. Each is reduced to a table of filter weights for each axis and
//! an [`Arithmetic`], so that the same convolution loops reproduce them all.

mod blurred;
mod convention;
mod filters;
mod floats;
mod grid;
mod opencv;
mod pillow;
mod resampling;
mod table;
mod tensorflow;
mod torch;

pub use convention::{Blur, Convention, Filter, Library};
pub use floats::float_tables;
pub use grid::{SamplingGrid, pixels_centered_in, pixels_overlapping};
pub use resampling::Resampling;
pub use table::{Arithmetic, Axis, Table, Window};
