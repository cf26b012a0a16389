//! `torch.nn.BatchNorm2d`: both modes, their gradients, and plain SGD.
//!
//! A [`Layer`] does the work, on tensors that stay where they are. A [`BatchNorm2d`] is the same for arrays.

mod backward;
mod forward;
mod layer;
mod owned;

pub use layer::{BatchNormOptions, Channel, Layer, Mode};
pub use owned::{BatchNorm2d, BatchNormStateDict, Gradients};
