//! The stages that follow the frames, each with its settings: logarithms, cepstra, deltas and normalisation.

mod deltas;
mod logarithms;
mod mfcc;
mod normalize;
mod standardize;

pub use deltas::{DeltaFilter, Deltas};
pub use logarithms::{Decibels, Log, Reference};
pub use mfcc::{Dct, Mfcc};
pub use normalize::BandNormalize;
pub use standardize::Standardize;
