//! `torch.nn.BatchNorm2d`: both modes, their gradients, and plain SGD.
//!
//! A [`Layer`] does the work, on streamed tensors. A [`BatchNorm2d`] wraps it for arrays.

mod backward;
mod forward;
mod layer;
mod owned;

pub use layer::{BatchNormOptions, Channel, Layer, Mode};
pub use owned::{BatchNorm2d, BatchNormStateDict, Gradients};
