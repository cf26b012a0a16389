//! Sound to a model's input, and a spectrogram back to sound.
//!
//! Each time step of a result is computed from its position in the sound, and no stage carries state from one to the
//! next. So a stream only has to buffer its latest samples, and its pieces equal the whole result bit for bit.
//!
//! The price is that a stream computes the overlap of its frames again, and the steps that its deltas need.

mod arrays;
mod chunks;
mod extent;
mod finish;
mod input;
mod inverse;
mod live;
mod live_arrays;
mod padding;
mod plan;
mod preprocessor;
mod recent;
mod resampling;
mod signal;
mod spec;
mod spectrum;
mod stages;
mod transpose;
mod write;

pub use arrays::Features;
pub use extent::Piece;
pub use input::{Channels, Load, Sound};
pub use inverse::Inverse;
pub use live::Live;
pub use live_arrays::{AudioStream, AudioWindow};
pub use padding::{Fill, FillMode, PadSteps, StepMask};
pub use plan::AudioPlan;
pub use preprocessor::{AudioChunk, AudioPreprocessor};
pub use recent::Recent;
pub use resampling::{SincOptions, SincWindow};
pub use spec::{AudioLayout, AudioSpec};
pub use spectrum::{
    FbankLibrary, FbankOptions, FbankWindow, MelLibrary, MelNorm, MelOptions, MelPadding, MelScale, MelWindow,
    StftNorm, StftOptions,
};
pub use stages::{BandNormalize, Decibels, Deltas, Log, Mfcc, Reference, Standardize};
