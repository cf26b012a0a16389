//! What scalers and batch norm share: reductions over any axes, and affine transforms broadcast back over them.
//!
//! Four words recur here. For a tensor of `[B, C, H, W]` whose statistics are taken for each channel:
//!
//! - A *group* is the elements that share one statistic: a whole channel, across the batch.
//! - A *chunk* is a contiguous range of elements that fits the CPU cache.
//! - A *run* is a contiguous part of a chunk within one group: part of one plane.
//! - A *block* is a few whole groups, and so all the chunks that they have elements in.
//!
//! A [`Traversal`] splits a tensor into blocks and chunks. A [`Summarizer`] reduces one block's groups and a
//! [`Rescaler`] transforms them, so neither the tensor nor its statistics are ever in working memory whole.

mod axes;
mod coefficients;
mod reader;
mod rescale;
mod summarize;
mod traversal;
mod workspace;

pub use axes::AxisSet;
pub use coefficients::Coefficients;
pub use reader::Reader;
pub use rescale::{Precision, Rescaler};
pub use summarize::{Summarizer, fail_non_finite};
pub use traversal::{Block, Traversal};
pub use workspace::Workspace;
