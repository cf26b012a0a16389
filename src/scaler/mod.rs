//! Scaling by the statistics of a dataset or of each instance, as DESED's `TorchScaler` does, or by given constants.
//!
//! A [`Scaler`] is only the options. What it has learnt is the caller's to keep: calls borrow it as a [`State`], and
//! those that change it give a new [`Fit`].

mod constants;
mod fit;
mod options;
mod saved;
mod transform;

pub use constants::normalize;
pub use fit::{Fit, State};
pub use options::Scaler;
