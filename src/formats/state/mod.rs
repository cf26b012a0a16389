//! The saved state of scalers and of batch norm. `docs/scaling.md` has the format.

mod batch_norm;
mod entry;
mod header;
mod scaler;

pub use batch_norm::{read_batch_count, read_batch_norm, write_batch_norm};
pub use scaler::{read_scaler, read_scaler_options, write_scaler};
