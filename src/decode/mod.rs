//! Picture files to Pillow's pixels. The codecs are other crates'. What is here makes them agree with Pillow, on modes,
//! orientation and damaged files, and lets the caller take the rows a few at a time.

mod codecs;
mod decoder;
mod file;
mod header;
mod orientation;
mod rgba;
mod upright;

pub use codecs::FileFormat;
pub use decoder::ImageDecoder;
pub use header::DecodeMode;
pub use upright::{StoredImage, StoredSamples, decode_image, decode_stored_image};
