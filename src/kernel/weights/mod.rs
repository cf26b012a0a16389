//! Resize conventions. Each is a weight table for either axis and a rounding rule; the passes know nothing else.

mod blurred;
mod convention;
mod curves;
mod floats;
mod opencv;
mod pillow;
mod placed;
mod resampling;
mod table;
mod torch;

pub use convention::{Blur, Convention, Filter, Library};
pub use floats::float_tables;
pub use placed::{PlacedAxis, centred_in, touched_by};
pub use resampling::Resampling;
pub use table::{Arithmetic, Axis, Table, Window};
