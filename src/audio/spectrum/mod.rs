//! From samples to frames of bands, and back. `stft.rs`, `mel.rs` and `kaldi.rs` each turn a library's options into one
//! [`Analyser`].
//!
//! Two frames are computed at a time, one in each lane of a float64 vector. librosa and transformers use float64 too,
//! and in float32 the faint bands beside a loud tone would be rounding noise.

mod analyser;
mod fft;
mod fft_num;
mod filter_bank;
mod framing;
mod kaldi;
mod kaldi_steps;
mod lanes;
mod mel;
mod precision;
mod stft;
mod synthesis;
mod window;

pub use analyser::Analyser;
pub use framing::Framing;
pub use kaldi::{FbankLibrary, FbankOptions, FbankWindow};
pub use mel::{MelNorm, MelOptions, MelScale};
pub use stft::{MelLibrary, MelPadding, MelWindow, StftNorm, StftOptions};
pub use synthesis::Synthesiser;
