//! The short-time Fourier transform, as torchaudio and librosa frame and window it.

use super::analyser::Analyser;
use super::fft::RealFft;
use super::framing::{Framing, PadMode};
use super::window::Window;
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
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
    /// What a spectrogram is divided by.
    pub enum StftNorm {
        /// The square root of the window's energy: torchaudio's `normalized=True`.
        Window = "window",
        /// The square root of `n_fft`: `torch.stft`'s `normalized=True`.
        FrameLength = "frame_length",
    }
}

/// The arguments of `torchaudio.transforms.Spectrogram` or of `librosa.stft`.
///
/// ```
/// use tensorprep::{AudioPreprocessor, AudioSpec, StftOptions, ndarray::Array1};
///
/// let complex = StftOptions { n_fft: 512, power: None, ..StftOptions::torchaudio() };
/// let mut prep = AudioPreprocessor::new(AudioSpec { stft: Some(complex), ..AudioSpec::at(16_000) })?;
/// assert_eq!(prep.run(&Array1::<f32>::zeros(16_000), 16_000)?.tensor.shape(), [1, 257, 63, 2]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StftOptions {
    /// The library to reproduce.
    pub like: MelLibrary,
    /// Samples in a frame. It need not be a power of two.
    pub n_fft: usize,
    /// Samples in the window, which lies in the middle of the frame. By default all.
    pub win_length: Option<usize>,
    /// Samples from one frame to the next. By default half the window, or for librosa a quarter.
    pub hop_length: Option<usize>,
    /// The window function.
    pub window: MelWindow,
    /// Whether the window is periodic rather than symmetric.
    pub periodic: bool,
    /// What the result is divided by.
    pub normalized: Option<StftNorm>,
    /// The exponent of the magnitudes. Without one the result is complex: its last axis has the real and the imaginary
    /// part.
    pub power: Option<f64>,
    /// Whether half a frame of padding goes on both ends.
    pub center: bool,
    /// The mode of that padding.
    pub pad_mode: MelPadding,
    /// The samples of padding before and after the signal, in place of `center`. Neither may exceed `n_fft`.
    pub padding: Option<[usize; 2]>,
}

impl StftOptions {
    /// torchaudio's defaults.
    pub fn torchaudio() -> Self {
        Self {
            like: MelLibrary::Torchaudio,
            n_fft: 400,
            win_length: None,
            hop_length: None,
            window: MelWindow::Hann,
            periodic: true,
            normalized: None,
            power: Some(2.0),
            center: true,
            pad_mode: MelPadding::Reflect,
            padding: None,
        }
    }

    /// librosa's defaults, with a `power` of 2.
    pub fn librosa() -> Self {
        Self { like: MelLibrary::Librosa, n_fft: 2048, pad_mode: MelPadding::Constant, ..Self::torchaudio() }
    }

    pub(crate) fn analyser(&self) -> Result<Analyser> {
        check_count(&"n_fft", self.n_fft, 2, limits::FRAME_SAMPLES)?;
        let win_length = self.win_length.unwrap_or(self.n_fft);
        if !(2..=self.n_fft).contains(&win_length) {
            fail!(InvalidArgument, "`win_length` must be from 2 to `n_fft`, {}, but is {win_length}", self.n_fft);
        }
        let hop = self.hop_length.unwrap_or(win_length / if self.like == MelLibrary::Librosa { 4 } else { 2 });
        check_count(&"hop_length", hop, 1, limits::FRAME_SAMPLES)?;
        Rule::POSITIVE_FLOAT32.check(&"power", self.power.unwrap_or(1.0))?;
        Ok(Analyser {
            framing: self.framing(hop)?,
            window: self.window(win_length)?,
            fft: RealFft::new(self.n_fft)?,
            power: self.power,
            filters: None,
            kaldi: None,
        })
    }

    fn framing(&self, hop: usize) -> Result<Framing> {
        let [left, right] = self.padding.unwrap_or([if self.center { self.n_fft / 2 } else { 0 }; 2]);
        let widest = left.max(right);
        if widest > self.n_fft {
            fail!(InvalidArgument, "`padding` must be at most `n_fft`, {}, but is {widest}", self.n_fft);
        }
        let pad_mode = match self.pad_mode {
            _ if widest == 0 => PadMode::Zeros,
            MelPadding::Constant => PadMode::Zeros,
            MelPadding::Reflect => PadMode::Reflect,
            MelPadding::Symmetric => PadMode::Symmetric,
            MelPadding::Replicate | MelPadding::Edge => PadMode::Edge,
            MelPadding::Circular => PadMode::Wrap,
        };
        let min_to_pad = match (pad_mode, self.like) {
            (PadMode::Zeros, _) => 0,
            (PadMode::Reflect, MelLibrary::Torchaudio) => widest + 1,
            (PadMode::Wrap, _) => widest,
            _ => 1,
        };
        Ok(Framing {
            len: self.n_fft,
            hop,
            pad_left: left as i64,
            pad_right: right as i64,
            pad_mode,
            min_samples: min_to_pad.max(self.n_fft.saturating_sub(left + right)) as u64,
            is_centered: self.center && self.padding.is_none(),
        })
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
        let divisor = match self.normalized {
            Some(StftNorm::Window) => weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt(),
            Some(StftNorm::FrameLength) => (self.n_fft as f64).sqrt(),
            None => 1.0,
        };
        if divisor == 0.0 {
            fail!(InvalidArgument, "`normalized` cannot scale a window of {len} samples that are all 0");
        }
        let mut window = vec![0.0; self.n_fft];
        window[(self.n_fft - len) / 2..].iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight / divisor);
        Ok(window)
    }
}
