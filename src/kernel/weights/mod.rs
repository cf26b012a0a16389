//! Resize conventions. Each is a weight table for either axis and a rounding rule; the passes know nothing else.

mod convention;
mod curves;
mod opencv;
mod pillow;
mod resampling;
mod table;
mod torch;

pub use convention::{Convention, Filter, Library};
pub use resampling::Resampling;
pub use table::{Arithmetic, Table};
