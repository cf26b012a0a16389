//! The settings of an audio pipeline.

use super::input::{Channels, Load};
use super::padding::{Fill, PadSteps, StepMask};
use super::resampling::SincOptions;
use super::spectrum::{FbankOptions, MelLibrary, MelOptions, MelPadding, MelWindow, StftOptions};
use super::stages::{BandNormalize, Decibels, Deltas, Log, Mfcc, Standardize};
use crate::base::names::named_enum;

/// The stages that turn sound into a tensor. They run in the order of the fields.
///
/// A *step* is a time step of the result: a frame of `stft`, `mel` or `fbank`, or without one a sample. A *band* is one
/// feature of a step, such as a mel bin.
///
/// ```
/// use tensorprep::{AudioSpec, Decibels, MelOptions};
///
/// let log_mels = AudioSpec {
///     mel: Some(MelOptions { n_mels: 64, ..MelOptions::librosa() }),
///     decibels: Some(Decibels::librosa(2.0)),
///     ..AudioSpec::at(22_050)
/// };
/// assert_eq!(log_mels.length, None);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AudioSpec {
    /// In Hz. Input at another rate is resampled.
    pub sample_rate: usize,
    /// How it is resampled and mixed down. By default as by librosa if `stft` or `mel` is like that library's, and
    /// otherwise as by torchaudio.
    pub load: Option<Load>,
    /// A filter other than the default, for [`Load::Torchaudio`].
    pub resample: Option<SincOptions>,
    /// Whether the channels are mixed down.
    pub channels: Channels,
    /// The number of samples. A shorter sound is filled, and a longer one is refused unless it is to be truncated.
    pub length: Option<usize>,
    /// How it is filled. By default with zeros.
    pub fill: Fill,
    /// Multiplies the samples. Kaldi's own tools work in the range of int16, which is a gain of 32,768.
    pub gain: f64,
    /// The `k` of `y[n] = x[n] - k x[n - 1]`, from 0 to 1.
    pub preemphasis: f64,
    /// A spectrogram.
    pub stft: Option<StftOptions>,
    /// A mel spectrogram, in place of `stft`.
    pub mel: Option<MelOptions>,
    /// Kaldi's filter banks, in place of both.
    pub fbank: Option<FbankOptions>,
    /// Takes the result to decibels.
    pub decibels: Option<Decibels>,
    /// Takes its natural logarithm, in place of `decibels`.
    pub log: Option<Log>,
    /// Takes the bands, which must be logarithms by now, to cepstral coefficients.
    pub mfcc: Option<Mfcc>,
    /// Appends the bands' derivatives over time.
    pub deltas: Option<Deltas>,
    /// Scales each band by its own statistics.
    pub standardize: Option<Standardize>,
    /// Pads the time axis.
    pub pad: Option<PadSteps>,
    /// Scales by constants, padding included.
    pub normalize: Option<BandNormalize>,
    /// Which steps are valid, where the default of those that hold sound will not do.
    pub mask: Option<StepMask>,
    /// Frame stacking: how many consecutive steps are concatenated into one. A remainder is dropped. It needs
    /// [`AudioLayout::Ntc`].
    pub stack: usize,
    /// By default `stft` and `mel` give `[1, bands, steps]`, `fbank` gives `[1, steps, bands]`, and samples are `[1, steps]`.
    pub layout: Option<AudioLayout>,
}

impl AudioSpec {
    /// One channel at this rate, and no other stage.
    pub fn at(sample_rate: usize) -> Self {
        Self {
            sample_rate,
            load: None,
            resample: None,
            channels: Channels::Mono,
            length: None,
            fill: Fill::default(),
            gain: 1.0,
            preemphasis: 0.0,
            stft: None,
            mel: None,
            fbank: None,
            decibels: None,
            log: None,
            mfcc: None,
            deltas: None,
            standardize: None,
            pad: None,
            normalize: None,
            mask: None,
            stack: 1,
            layout: None,
        }
    }

    /// The log-mel spectrogram of the DESED baseline for sound event detection, up to its scaler.
    pub fn desed() -> Self {
        let mel = MelOptions {
            n_fft: 2048,
            hop_length: Some(256),
            window: MelWindow::Hamming,
            periodic: false,
            power: 1.0,
            f_max: Some(8000.0),
            ..MelOptions::torchaudio()
        };
        let decibels = Decibels { amin: 1e-5, clamp: Some([-50.0, 80.0]), ..Decibels::default() };
        Self { mel: Some(mel), decibels: Some(decibels), ..Self::at(16_000) }
    }

    /// Whisper's 80 bands of 30 seconds, of sound that is loaded as by `whisper.load_audio`.
    pub fn whisper() -> Self {
        let mel = MelOptions {
            n_fft: 400,
            hop_length: Some(160),
            pad_mode: MelPadding::Reflect,
            n_mels: 80,
            f_max: Some(8000.0),
            drop_last: true,
            ..MelOptions::librosa()
        };
        Self {
            load: Some(Load::FfmpegS16),
            length: Some(480_000),
            mel: Some(mel),
            decibels: Some(Decibels::librosa(2.0)),
            normalize: Some(BandNormalize { mean: (-40.0).into(), std: 40.0.into() }),
            ..Self::at(16_000)
        }
    }

    /// The options of the spectrogram that `stft` or `mel` takes.
    pub(crate) fn spectrogram(&self) -> Option<StftOptions> {
        self.stft.or(self.mel.map(|mel| mel.stft()))
    }

    /// The library whose defaults and arithmetic the stages follow.
    pub(crate) fn like(&self) -> MelLibrary {
        self.spectrogram().map_or(MelLibrary::Torchaudio, |stft| stft.like)
    }
}

named_enum! {
    /// The order of a result's axes.
    pub enum AudioLayout {
        /// `[1, bands, steps]`.
        Nct = "nct",
        /// `[1, steps, bands]`.
        Ntc = "ntc",
        /// `[1, 1, steps, bands]`: a picture of one channel, as CLAP takes it.
        N1tc = "n1tc",
    }
}
