//! V-JEPA 2's training augmentation: [`draw`] turns a seed into plain [`Params`], and a [`Job`] replays them.

mod apply;
mod augment;
mod draw;
mod ops;
mod options;
mod params;

pub use apply::{Job, Workbench};
pub use draw::draw;
pub use options::Options;
pub use params::Params;
