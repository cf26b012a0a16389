//! Mel spectrograms, as torchaudio and librosa make them.

use super::analyser::Analyser;
use super::filter_bank::FilterBank;
use super::precision::Precision;
use super::stft::{MelLibrary, MelPadding, MelWindow, StftNorm, StftOptions};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;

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
    /// The samples of padding before and after the signal, in place of `center`. Neither may exceed `n_fft`.
    pub padding: Option<[usize; 2]>,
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
            padding: None,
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

    /// The options of its spectrogram.
    pub(crate) fn stft(&self) -> StftOptions {
        let Self { like, n_fft, win_length, window, periodic, center, pad_mode, padding, .. } = *self;
        StftOptions {
            like,
            n_fft,
            win_length,
            hop_length: Some(self.hop_length.unwrap_or(win_length.unwrap_or(n_fft) / 2)),
            window,
            periodic,
            normalized: self.normalized.then_some(StftNorm::Window),
            power: Some(self.power),
            center,
            pad_mode,
            padding,
        }
    }

    pub(crate) fn analyser(&self, sample_rate: usize) -> Result<Analyser> {
        let mut analyser = self.stft().analyser()?;
        analyser.filters = Some(self.filters(sample_rate)?);
        if self.drop_last {
            analyser.framing.pad_right -= analyser.framing.hop as i64;
        }
        Ok(analyser)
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
