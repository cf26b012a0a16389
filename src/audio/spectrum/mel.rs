//! Mel spectrograms, as torchaudio and librosa make them.

use super::analyser::Analyser;
use super::fft::PowerSpectrum;
use super::filter_bank::FilterBank;
use super::framing::{Framing, PadMode};
use super::precision::Precision;
use super::window::Window;
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;

named_enum! {
    /// The library to reproduce, where the same options give different results.
    pub enum MelLibrary {
        /// It computes its filter bank in float32, and refuses reflection padding that is not shorter than the signal.
        Torchaudio = "torchaudio",
        /// It computes its filter bank in float64, as transformers does.
        Librosa = "librosa",
    }
}

named_enum! {
    /// The window function.
    #[expect(missing_docs, reason = "the names say it all")]
    pub enum MelWindow {
        Hann = "hann",
        Hamming = "hamming",
        Blackman = "blackman",
        Bartlett = "bartlett",
        Rectangular = "rectangular",
    }
}

named_enum! {
    /// The padding mode of centred frames, shown by what follows a signal `a b c d`.
    pub enum MelPadding {
        /// Zeros.
        Constant = "constant",
        /// `c b a`
        Reflect = "reflect",
        /// `d c b a`
        Symmetric = "symmetric",
        /// `d d d`, by torch's name.
        Replicate = "replicate",
        /// The same, by NumPy's name.
        Edge = "edge",
        /// `a b c`
        Circular = "circular",
    }
}

named_enum! {
    /// The formula for mels.
    pub enum MelScale {
        /// `2595 log10(1 + f / 700)`.
        Htk = "htk",
        /// Linear up to 1 kHz, and logarithmic above.
        Slaney = "slaney",
    }
}

named_enum! {
    /// How to scale the filters, which otherwise peak at 1.
    pub enum MelNorm {
        /// Each has the same area.
        Slaney = "slaney",
    }
}

/// The arguments of `torchaudio.transforms.MelSpectrogram` or of `librosa.feature.melspectrogram`.
///
/// ```
/// use tensorprep::{MelOptions, MelScale};
///
/// let options = MelOptions { n_fft: 1024, n_mels: 64, ..MelOptions::torchaudio() };
/// assert_eq!(options.mel_scale, MelScale::Htk);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MelOptions {
    /// The library to reproduce.
    pub like: MelLibrary,
    /// Samples in a frame. It need not be a power of two.
    pub n_fft: usize,
    /// Samples in the window, which lies in the middle of the frame. By default all.
    pub win_length: Option<usize>,
    /// Samples from one frame to the next. By default half the window.
    pub hop_length: Option<usize>,
    /// The window function.
    pub window: MelWindow,
    /// Whether the window is periodic rather than symmetric.
    pub periodic: bool,
    /// Whether the window is scaled to an energy of 1.
    pub normalized: bool,
    /// The exponent of the magnitudes.
    pub power: f64,
    /// Whether half a frame of padding goes on both ends.
    pub center: bool,
    /// The mode of that padding.
    pub pad_mode: MelPadding,
    /// The number of bands.
    pub n_mels: usize,
    /// Where the lowest filter starts, in Hz.
    pub f_min: f64,
    /// Where the highest filter ends, in Hz. By default the Nyquist frequency.
    pub f_max: Option<f64>,
    /// The scale on which the filters are evenly spaced.
    pub mel_scale: MelScale,
    /// How the filters are normalised.
    pub norm: Option<MelNorm>,
    /// Whether to leave out the last frame, as Whisper does.
    pub drop_last: bool,
}

impl MelOptions {
    /// torchaudio's defaults.
    pub fn torchaudio() -> Self {
        Self {
            like: MelLibrary::Torchaudio,
            n_fft: 400,
            win_length: None,
            hop_length: None,
            window: MelWindow::Hann,
            periodic: true,
            normalized: false,
            power: 2.0,
            center: true,
            pad_mode: MelPadding::Reflect,
            n_mels: 128,
            f_min: 0.0,
            f_max: None,
            mel_scale: MelScale::Htk,
            norm: None,
            drop_last: false,
        }
    }

    /// librosa's defaults.
    pub fn librosa() -> Self {
        Self {
            like: MelLibrary::Librosa,
            n_fft: 2048,
            hop_length: Some(512),
            pad_mode: MelPadding::Constant,
            mel_scale: MelScale::Slaney,
            norm: Some(MelNorm::Slaney),
            ..Self::torchaudio()
        }
    }

    pub(crate) fn analyser(&self, sample_rate: usize) -> Result<Analyser> {
        check_count(&"n_fft", self.n_fft, 2, limits::FRAME_SAMPLES)?;
        let win_length = self.win_length.unwrap_or(self.n_fft);
        if !(2..=self.n_fft).contains(&win_length) {
            fail!(InvalidArgument, "`win_length` must be from 2 to `n_fft`, {}, but is {win_length}", self.n_fft);
        }
        let hop = self.hop_length.unwrap_or(win_length / 2);
        check_count(&"hop_length", hop, 1, limits::FRAME_SAMPLES)?;
        Rule::POSITIVE_FLOAT32.check(&"power", self.power)?;
        Ok(Analyser {
            filters: self.filters(sample_rate)?,
            spectrum: PowerSpectrum::new(self.n_fft)?,
            framing: self.framing(hop),
            window: self.window(win_length)?,
            power: self.power,
            kaldi: None,
        })
    }

    fn framing(&self, hop: usize) -> Framing {
        let padding = if self.center { self.n_fft as u64 / 2 } else { 0 };
        let pad_mode = match self.pad_mode {
            _ if !self.center => PadMode::Zeros,
            MelPadding::Constant => PadMode::Zeros,
            MelPadding::Reflect => PadMode::Reflect,
            MelPadding::Symmetric => PadMode::Symmetric,
            MelPadding::Replicate | MelPadding::Edge => PadMode::Edge,
            MelPadding::Circular => PadMode::Wrap,
        };
        let min_to_pad = match (pad_mode, self.like) {
            (PadMode::Zeros, _) => 0,
            (PadMode::Reflect, MelLibrary::Torchaudio) => padding + 1,
            (PadMode::Wrap, _) => padding,
            _ => 1,
        };
        Framing {
            len: self.n_fft,
            hop,
            pad_left: padding as i64,
            pad_right: padding as i64 - if self.drop_last { hop as i64 } else { 0 },
            pad_mode,
            min_samples: min_to_pad.max(self.n_fft as u64 - 2 * padding),
            is_centered: self.center,
        }
    }

    /// A weight for each sample of a frame.
    fn window(&self, len: usize) -> Result<Vec<f64>> {
        let function = match self.window {
            MelWindow::Hann => Window::Hann,
            MelWindow::Hamming => Window::Hamming,
            MelWindow::Blackman => Window::Blackman(0.42),
            MelWindow::Bartlett => Window::Bartlett,
            MelWindow::Rectangular => Window::Rectangular,
        };
        let weights = function.weights(len, self.periodic);
        let divisor =
            if self.normalized { weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt() } else { 1.0 };
        if divisor == 0.0 {
            fail!(InvalidArgument, "`normalized` cannot scale a window of {len} samples that are all 0");
        }
        let mut window = vec![0.0; self.n_fft];
        window[(self.n_fft - len) / 2..].iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight / divisor);
        Ok(window)
    }

    fn filters(&self, sample_rate: usize) -> Result<FilterBank> {
        check_count(&"n_mels", self.n_mels, 1, limits::MELS)?;
        let bin_count = self.n_fft / 2 + 1;
        let (precision, highest, last_bin) = match self.like {
            MelLibrary::Torchaudio => (Precision::Single, (sample_rate / 2) as f64, (sample_rate / 2) as f64),
            MelLibrary::Librosa => {
                let bin_width = sample_rate as f64 / self.n_fft as f64;
                (Precision::Double, sample_rate as f64 / 2.0, bin_width * (bin_count - 1) as f64)
            }
        };
        let f_max = self.f_max.unwrap_or(highest);
        Rule::NOT_NEGATIVE.check(&"f_min", self.f_min)?;
        Rule::FINITE.check(&"f_max", f_max)?;
        if self.f_min >= f_max {
            fail!(InvalidArgument, "`f_min` must be below `f_max`, {}, but is {}", Number(f_max), Number(self.f_min));
        }
        let mut corners = precision.linspace(
            self.mel_scale.hertz_to_mel(self.f_min),
            self.mel_scale.hertz_to_mel(f_max),
            self.n_mels + 2,
        );
        corners.iter_mut().for_each(|corner| *corner = self.mel_scale.mel_to_hertz(*corner, precision));
        FilterBank::new(&corners, &precision.linspace(0.0, last_bin, bin_count), self.norm.is_some())
    }
}

/// Where Slaney's scale turns from linear to logarithmic, in Hz and in mels. Below that a mel is 200 / 3 Hz. Above it,
/// every 27 mels multiply the frequency by 6.4.
const KNEE: (f64, f64) = (1000.0, 15.0);

impl MelScale {
    fn hertz_to_mel(self, hertz: f64) -> f64 {
        match self {
            Self::Htk => 2595.0 * libm::log10(1.0 + hertz / 700.0),
            Self::Slaney if hertz < KNEE.0 => hertz / (200.0 / 3.0),
            Self::Slaney => KNEE.1 + libm::log(hertz / KNEE.0) / (libm::log(6.4) / 27.0),
        }
    }

    fn mel_to_hertz(self, mels: f64, precision: Precision) -> f64 {
        let round = |value| precision.round(value);
        round(match self {
            Self::Htk => 700.0 * round(round(libm::pow(10.0, round(mels / 2595.0))) - 1.0),
            Self::Slaney if mels < KNEE.1 => round(200.0 / 3.0) * mels,
            Self::Slaney => KNEE.0 * round(libm::exp(round(round(libm::log(6.4) / 27.0) * round(mels - KNEE.1)))),
        })
    }
}
