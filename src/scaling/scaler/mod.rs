//! Scaling by the statistics of a dataset or of each instance, as DESED's `TorchScaler` and scikit-learn's do.
//!
//! A [`StatelessScaler`] does the work, on a fit that its caller owns. A [`Scaler`] owns its fit, and takes arrays.

mod cache;
mod capacity;
mod fit;
mod fitting;
mod formula;
mod options;
mod owned;
mod state_dict;
mod transform;

pub use fit::{Fit, FitRef};
pub use options::{NormType, ScalerOptions, StatelessScaler, Statistic, StatisticsOptions, ZeroVariance};
pub use owned::{Scaler, ScalerStateDict};
