//! What scalers and batch norm share: statistics over any axes of a tensor, and linear maps that broadcast back.
//!
//! Four words recur here. For a tensor of `[B, C, H, W]` whose statistics are taken for each channel:
//!
//! - A *group* is the elements that share one statistic: a whole channel, across the batch.
//! - A *chunk* is a stretch of neighbouring elements that is small enough to stay in the cache.
//! - A *run* is a stretch of a chunk that lies within one group: part of one plane.
//! - A *block* is a few whole groups, and so all the chunks that they have elements in.
//!
//! A [`Traversal`] cuts a tensor into blocks and chunks. A [`Summarizer`] finds the statistics of one block's groups and
//! a [`Rescaler`] maps them, so neither the tensor nor its statistics are ever in working memory whole.

mod axes;
mod reader;
mod rescale;
mod summarize;
mod terms;
mod traversal;
mod workspace;

pub use axes::AxisSet;
pub use reader::Reader;
pub use rescale::{Precision, Rescaler};
pub use summarize::{Summarizer, not_finite};
pub use terms::Terms;
pub use traversal::{Block, Traversal};
pub use workspace::Workspace;
