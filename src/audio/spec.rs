//! The settings of an audio pipeline.

use super::spectrum::{FbankOptions, MelOptions, MelPadding, MelWindow};
use crate::base::names::named_enum;
use crate::base::normalize::PerChannel;

/// The stages that turn sound into a tensor. They run in the order of the fields.
///
/// A *step* is a time step of the result: a frame of `mel` or `fbank`, or without either a sample. A *band* is one
/// feature of a step, such as a mel bin.
///
/// ```
/// use tensorprep::{AudioSpec, Decibels, MelOptions};
///
/// let log_mels = AudioSpec {
///     mel: Some(MelOptions { n_mels: 64, ..MelOptions::librosa() }),
///     decibels: Some(Decibels { top_db: Some(80.0), ..Decibels::default() }),
///     ..AudioSpec::at(22_050)
/// };
/// assert_eq!(log_mels.length, None);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AudioSpec {
    /// In Hz. Input at another rate is resampled as `torchaudio.functional.resample` does.
    pub sample_rate: usize,
    /// The number of samples to keep. A shorter sound is padded with zeros.
    pub length: Option<usize>,
    /// Multiplies the samples. Kaldi's own tools work in the range of int16, which is a gain of 32,768.
    pub gain: f64,
    /// A mel spectrogram.
    pub mel: Option<MelOptions>,
    /// Kaldi's filter banks, in place of `mel`.
    pub fbank: Option<FbankOptions>,
    /// Takes the result of either to decibels.
    pub decibels: Option<Decibels>,
    /// Takes its natural logarithm, in place of `decibels`.
    pub log: Option<Log>,
    /// Scales each band by its own statistics.
    pub standardize: Option<Standardize>,
    /// Pads or truncates the time axis.
    pub pad: Option<PadSteps>,
    /// Scales by constants, padding included.
    pub normalize: Option<BandNormalize>,
    /// Frame stacking: how many consecutive steps are concatenated into one. A remainder is dropped. It needs
    /// [`AudioLayout::Ntc`].
    pub stack: usize,
    /// By default `mel` gives `[1, bands, steps]`, `fbank` gives `[1, steps, bands]`, and samples are `[1, steps]`.
    pub layout: Option<AudioLayout>,
}

impl AudioSpec {
    /// One channel at this rate, and no other stage.
    pub fn at(sample_rate: usize) -> Self {
        Self {
            sample_rate,
            length: None,
            gain: 1.0,
            mel: None,
            fbank: None,
            decibels: None,
            log: None,
            standardize: None,
            pad: None,
            normalize: None,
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

    /// Whisper's 80 bands of 30 seconds.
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
            length: Some(480_000),
            mel: Some(mel),
            decibels: Some(Decibels { top_db: Some(80.0), ..Decibels::default() }),
            normalize: Some(BandNormalize { mean: (-40.0).into(), std: 40.0.into() }),
            ..Self::at(16_000)
        }
    }
}

/// `10 log10(x / reference)`, or `20 log10` for a spectrum of magnitudes.
///
/// ```
/// use tensorprep::{Decibels, Reference};
///
/// // librosa.power_to_db(mels, ref=np.max)
/// let below_the_peak = Decibels { reference: Reference::Max, top_db: Some(80.0), ..Decibels::default() };
/// assert_eq!(below_the_peak.amin, 1e-10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decibels {
    /// What becomes 0 dB. Default 1.
    pub reference: Reference,
    /// Smaller values are raised to this first. Default 1e-10.
    pub amin: f64,
    /// Replaces the 10 or the 20. torchaudio's `AmplitudeToDB()` takes 10 whatever it is given.
    pub multiplier: Option<f64>,
    /// The dynamic range: results are clamped to at least the peak minus this.
    pub top_db: Option<f64>,
    /// The lowest and the highest result.
    pub clamp: Option<[f64; 2]>,
}

impl Default for Decibels {
    fn default() -> Self {
        Self { reference: Reference::Value(1.0), amin: 1e-10, multiplier: None, top_db: None, clamp: None }
    }
}

/// The value that becomes 0 dB. [`Decibels`] has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    /// A constant.
    Value(f64),
    /// The largest in the spectrogram.
    Max,
}

/// `ln(max(x, min) + offset)`. One of the two must be above 0.
///
/// ```
/// use tensorprep::Log;
///
/// // torch.log(mels + 1e-6)
/// assert_eq!(Log { offset: 1e-6, ..Log::default() }.min, 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Log {
    /// Smaller values are raised to this first.
    pub min: f64,
    /// Then this is added.
    pub offset: f64,
}

/// `(x - mean) / sqrt(variance + eps)` for each band, over the steps that are not padding. The other steps become 0.
///
/// ```
/// use tensorprep::{AudioSpec, Standardize};
///
/// let standardize = Standardize { eps: 1e-7, ..Standardize::default() };
/// let wav2vec2 = AudioSpec { standardize: Some(standardize), ..AudioSpec::at(16_000) };
/// assert!(!standardize.unbiased);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standardize {
    /// Whether to subtract the mean. Default true.
    pub center: bool,
    /// Whether to divide by the standard deviation. Default true.
    pub scale: bool,
    /// Whether the variance has Bessel's correction, dividing by `n - 1`. Default false.
    pub unbiased: bool,
    /// Default 0.
    pub eps: f64,
}

impl Default for Standardize {
    fn default() -> Self {
        Self { center: true, scale: true, unbiased: false, eps: 0.0 }
    }
}

/// Constant padding at the end of the time axis.
///
/// ```
/// use tensorprep::PadSteps;
///
/// let to_an_even_count = PadSteps { multiple: 2, ..PadSteps::default() };
/// assert_eq!(to_an_even_count.value, 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PadSteps {
    /// The number of steps to pad or cut to.
    pub length: Option<usize>,
    /// Then pads up to a multiple of this. Default 1.
    pub multiple: usize,
    /// Default 0.
    pub value: f64,
}

impl Default for PadSteps {
    fn default() -> Self {
        Self { length: None, multiple: 1, value: 0.0 }
    }
}

/// `(x - mean) / std`, with one number for all bands or one for each.
///
/// ```
/// use tensorprep::{AudioSpec, BandNormalize};
///
/// assert_eq!(AudioSpec::whisper().normalize, Some(BandNormalize { mean: (-40.0).into(), std: 40.0.into() }));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BandNormalize {
    /// Subtracted first.
    pub mean: PerChannel,
    /// Never 0.
    pub std: PerChannel,
}

named_enum! {
    /// The order of a result's axes.
    pub enum AudioLayout {
        /// `[1, bands, steps]`.
        Nct = "nct",
        /// `[1, steps, bands]`.
        Ntc = "ntc",
    }
}
