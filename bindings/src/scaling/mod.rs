//! Scalers and batch norm. JavaScript holds each one's checked state, and hands it back for every call.

mod batch_norm;
mod constants;
mod held_scaler;
mod saved;
mod scaler;
mod scaler_json;
