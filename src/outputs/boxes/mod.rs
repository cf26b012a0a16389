//! Non-maximum suppression (NMS), which [`nms`], the decoders of detections and the merging of tiles share.

mod index;
pub(crate) mod nms;
pub(crate) mod overlap;
pub(crate) mod suppress;
