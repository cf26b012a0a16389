//! Scaling by the statistics of a dataset or of each instance, as DESED's `TorchScaler` and scikit-learn's do.
//!
//! A [`StatelessScaler`] does the work, on statistics that its caller keeps. A [`Scaler`] keeps them too.

mod capacity;
mod fit;
mod fitting;
mod formula;
mod memo;
mod options;
mod owned;
mod state_dict;
mod transform;

pub use fit::{Fit, FitRef};
pub use options::{Constant, NormType, ScalerOptions, StatelessScaler, Statistic, StatisticsOptions};
pub use owned::{Scaler, ScalerStateDict};
