//! What scalers and batch norm share: statistics over any axes of a tensor, and linear maps that broadcast back.
//!
//! Reducing some axes sorts a tensor's elements into groups, one for each position along the axes that are kept. A
//! [`Tiling`] cuts the tensor into cache-sized tiles and gathers them into blocks, such that a block holds a few groups
//! whole. A [`Gatherer`] summarises the groups of a block and a [`Rescaler`] maps them, so neither the tensor nor its
//! statistics need ever be in wasm memory at once.

mod fold;
mod gather;
mod reader;
mod rescale;
mod saved;
mod tiling;
mod workspace;

pub use fold::fold;
pub use gather::{Gatherer, not_finite};
pub use reader::Reader;
pub use rescale::{Precision, Rescaler, Terms};
pub use saved::{Table, check_saved, column, read_eps, read_magnitude};
pub use tiling::{AxisSet, Block, Tile, Tiling};
pub use workspace::Workspace;
