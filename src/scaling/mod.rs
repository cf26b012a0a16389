//! Scaling tensors: by constants, by fitted statistics, or by batch norm.

mod batch_norm;
mod constants;
#[cfg(feature = "frames")]
mod fuse;
mod percentiles;
mod scaler;
mod state_entry;
pub(crate) mod statistics;

pub use batch_norm::{BatchNorm2d, BatchNormOptions, BatchNormStateDict, Channel, Gradients, Layer, Mode};
pub use constants::{NormalizeOptions, channel_count, denormalize, denormalize_into, normalize, normalize_into};
pub use percentiles::{SketchEntry, SketchStore};
pub use scaler::{
    Fit, FitRef, NormType, Scaler, ScalerOptions, ScalerStateDict, StatelessScaler, Statistic, StatisticsOptions,
    ZeroVariance,
};
pub use state_entry::StateEntry;
