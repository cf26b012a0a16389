//! Scaling by the statistics of a dataset or of each instance, as `TorchScaler` of the sound project DESED does.
//!
//! A [`StatelessScaler`] does the work, on statistics that its caller keeps. A [`Scaler`] keeps them too.

mod fit;
mod fitting;
mod options;
mod owned;
mod state_dict;
mod transform;

pub use fit::{Fit, FitRef};
pub use options::{NormType, ScalerOptions, StatelessScaler, Statistic};
pub use owned::{Scaler, ScalerStateDict};
