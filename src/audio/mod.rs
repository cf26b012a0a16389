//! Sound to a model's input: resampling, mel spectrograms, Kaldi's filter banks and decibels.
//!
//! Each time step of a result is computed from its position in the sound, and no stage carries state from one to the
//! next. So a stream only has to buffer its latest samples, and its pieces equal the whole result bit for bit.

mod extent;
mod finish;
mod live;
mod plan;
mod preprocessor;
mod signal;
mod spec;
mod spectrum;
mod standardize;
mod write;

pub use extent::Piece;
pub use live::Live;
pub use plan::AudioPlan;
pub use preprocessor::{AudioPreprocessor, AudioStream, Features};
pub use signal::Sound;
pub use spec::{AudioLayout, AudioSpec, BandNormalize, Decibels, Log, PadSteps, Reference, Standardize};
pub use spectrum::{
    FbankLibrary, FbankOptions, FbankWindow, MelLibrary, MelNorm, MelOptions, MelPadding, MelScale, MelWindow,
};
