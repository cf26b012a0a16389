//! `torch.nn.BatchNorm2d`: both modes, their gradients, and plain SGD.
//!
//! The caller keeps the layer as its JSON, and each call reads a [`BatchNorm`] from that. One whose call failed
//! is thrown away, so its methods need not undo what they did before a failure.

mod backward;
mod forward;
mod layer;

pub use layer::BatchNorm;
