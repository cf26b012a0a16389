//! Scalers and batch norm. JavaScript owns each one's validated state, and passes it in to every call.

mod batch_norm;
mod constants;
mod entry;
mod scaler;
mod scaler_state;
