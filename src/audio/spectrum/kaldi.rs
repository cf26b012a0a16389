//! Kaldi's filter banks, as `torchaudio.compliance.kaldi.fbank` makes them.

use super::analyser::Analyser;
use super::fft::RealFft;
use super::filter_bank::FilterBank;
use super::framing::{Framing, PadMode};
use super::kaldi_steps::{Energy, KaldiSteps};
use super::precision::Precision;
use super::window::Window;
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;

named_enum! {
    /// The library to reproduce, where the same options give different results.
    pub enum FbankLibrary {
        /// It computes its filter bank in float32.
        Torchaudio = "torchaudio",
        /// Its own implementation, as in SeamlessM4T, computes the filter bank in float64.
        Transformers = "transformers",
    }
}

named_enum! {
    /// The window function, by Kaldi's name.
    #[expect(missing_docs, reason = "the names say it all")]
    pub enum FbankWindow {
        Povey = "povey",
        Hanning = "hanning",
        Hamming = "hamming",
        Blackman = "blackman",
        Rectangular = "rectangular",
    }
}

/// The arguments of `torchaudio.compliance.kaldi.fbank`, with its defaults. There is no dither, which is random.
///
/// ```
/// use tensorprep::{AudioSpec, FbankOptions};
///
/// let fbank = FbankOptions { n_mels: 80, ..FbankOptions::default() };
/// let spec = AudioSpec { gain: 32_768.0, fbank: Some(fbank), ..AudioSpec::at(16_000) };
/// assert_eq!(fbank.frame_shift, 10.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FbankOptions {
    /// The library to reproduce.
    pub like: FbankLibrary,
    /// The number of filters, at least 4.
    pub n_mels: usize,
    /// The one channel to use. By default the first, unless the spec has a `load`, which mixes them all.
    pub channel: Option<usize>,
    /// A sound of fewer seconds is refused.
    pub min_duration: f64,
    /// In milliseconds.
    pub frame_length: f64,
    /// In milliseconds.
    pub frame_shift: f64,
    /// Whether all frames lie within the signal. Otherwise it is mirrored at its ends.
    pub snip_edges: bool,
    /// Whether each frame's mean is subtracted.
    pub remove_dc_offset: bool,
    /// The coefficient `k` of the pre-emphasis filter `x[i] - k * x[i - 1]`, from 0 to 1.
    pub preemphasis_coefficient: f64,
    /// The window function.
    pub window_type: FbankWindow,
    /// The constant term of the Blackman window.
    pub blackman_coeff: f64,
    /// Whether a frame is padded to a power of two.
    pub round_to_power_of_two: bool,
    /// Whether magnitudes are squared.
    pub use_power: bool,
    /// Where the lowest filter starts, in Hz.
    pub low_freq: f64,
    /// Where the highest filter ends, in Hz. A value of 0 or less is an offset from the Nyquist frequency.
    pub high_freq: f64,
    /// The factor of vocal tract length normalisation, which moves the filters.
    pub vtln_warp: f64,
    /// Below this frequency the warp tapers off.
    pub vtln_low: f64,
    /// Above this frequency the warp tapers off. A negative value is an offset from the Nyquist frequency.
    pub vtln_high: f64,
    /// Whether to take the natural logarithm.
    pub use_log_fbank: bool,
    /// Whether the logarithm of a frame's energy is one more band, the first.
    pub use_energy: bool,
    /// Whether that energy is measured before pre-emphasis and the window.
    pub raw_energy: bool,
    /// The floor of that energy, before the logarithm.
    pub energy_floor: f64,
    /// Whether the energy is the last band instead.
    pub htk_compat: bool,
    /// Whether each band's mean over time is subtracted.
    pub subtract_mean: bool,
}

impl Default for FbankOptions {
    fn default() -> Self {
        Self {
            like: FbankLibrary::Torchaudio,
            n_mels: 23,
            channel: None,
            min_duration: 0.0,
            frame_length: 25.0,
            frame_shift: 10.0,
            snip_edges: true,
            remove_dc_offset: true,
            preemphasis_coefficient: 0.97,
            window_type: FbankWindow::Povey,
            blackman_coeff: 0.42,
            round_to_power_of_two: true,
            use_power: true,
            low_freq: 20.0,
            high_freq: 0.0,
            vtln_warp: 1.0,
            vtln_low: 100.0,
            vtln_high: -500.0,
            use_log_fbank: true,
            use_energy: false,
            raw_energy: true,
            energy_floor: 1.0,
            htk_compat: false,
            subtract_mean: false,
        }
    }
}

impl FbankOptions {
    pub(crate) fn analyser(&self, sample_rate: usize) -> Result<Analyser> {
        let framing = self.framing(sample_rate as f64)?;
        let n_fft = if self.round_to_power_of_two { framing.len.next_power_of_two() } else { framing.len };
        if n_fft % 2 == 1 {
            fail!(
                InvalidArgument,
                "`frame_length` is {n_fft} samples, an odd number, which needs `round_to_power_of_two`"
            );
        }
        Rule::FRACTION.check(&"preemphasis_coefficient", self.preemphasis_coefficient)?;
        Rule::FINITE.check(&"blackman_coeff", self.blackman_coeff)?;
        Rule::NOT_NEGATIVE.check(&"energy_floor", self.energy_floor)?;
        let function = match self.window_type {
            FbankWindow::Povey => Window::Povey,
            FbankWindow::Hanning => Window::Hann,
            FbankWindow::Hamming => Window::Hamming,
            FbankWindow::Blackman => Window::Blackman(self.blackman_coeff),
            FbankWindow::Rectangular => Window::Rectangular,
        };
        Ok(Analyser {
            filters: Some(self.filters(sample_rate as f64, n_fft)?),
            fft: RealFft::new(n_fft)?,
            window: function.weights(framing.len, false),
            framing,
            power: Some(if self.use_power { 2.0 } else { 1.0 }),
            kaldi: Some(KaldiSteps {
                removes_mean: self.remove_dc_offset,
                preemphasis: self.preemphasis_coefficient,
                takes_log: self.use_log_fbank,
                energy: self.use_energy.then_some(Energy {
                    is_raw: self.raw_energy,
                    floor: self.energy_floor as f32,
                    is_last: self.htk_compat,
                }),
            }),
        })
    }

    fn framing(&self, rate: f64) -> Result<Framing> {
        let samples = |name: &str, milliseconds: f64, least: usize| {
            Rule::POSITIVE.check(&name, milliseconds)?;
            let (count, limit) = ((rate * milliseconds * 0.001) as usize, limits::FRAME_SAMPLES);
            if count < least {
                fail!(InvalidArgument, "`{name}` is {} ms or {count} samples, but needs {least}", Number(milliseconds));
            }
            if count > limit {
                fail!(TooLarge, "`{name}` is {} ms, past the limit of {limit} samples", Number(milliseconds));
            }
            Ok(count)
        };
        let (len, hop) = (samples("frame_length", self.frame_length, 2)?, samples("frame_shift", self.frame_shift, 1)?);
        Rule::NOT_NEGATIVE.check(&"min_duration", self.min_duration)?;
        let min_samples = (len as u64).max(((self.min_duration * rate).ceil() as u32).into());
        // Without `snip_edges`, the number of frames is the signal's length over the hop, rounded to the nearest.
        let (pad_left, pad_right) = if self.snip_edges {
            (0, 0)
        } else {
            ((len / 2) as i64 - (hop / 2) as i64, len.div_ceil(2) as i64 - (hop % 2) as i64)
        };
        Ok(Framing { len, hop, pad_left, pad_right, pad_mode: PadMode::Symmetric, min_samples, is_centered: false })
    }

    /// Kaldi's triangles are linear on the mel scale, rather than in Hz.
    fn filters(&self, rate: f64, n_fft: usize) -> Result<FilterBank> {
        check_count(&"n_mels", self.n_mels, 4, limits::MELS)?;
        let (nyquist, low) = (rate / 2.0, self.low_freq);
        let high = if self.high_freq <= 0.0 { self.high_freq + nyquist } else { self.high_freq };
        if !(0.0 <= low && low < high && high <= nyquist) {
            let [low, high, nyquist] = [low, high, nyquist].map(Number);
            fail!(
                InvalidArgument,
                "`low_freq` and `high_freq` must rise within 0 to {nyquist} Hz, but are {low} and {high}"
            );
        }
        let warp = (self.vtln_warp != 1.0).then(|| self.warp([low, high], nyquist)).transpose()?;
        let precision = if self.like == FbankLibrary::Torchaudio { Precision::Single } else { Precision::Double };
        let round = |value| precision.round(value);
        let [first, last] = [low, high].map(|hertz| hertz_to_mel(hertz, Precision::Double));
        let spacing = round((last - first) / (self.n_mels + 1) as f64);
        let corner = |index| {
            let corner = round(round(first) + round(index as f64 * spacing));
            warp.as_ref().map_or(corner, |warp| hertz_to_mel(warp(mel_to_hertz(corner as f32)).into(), precision))
        };
        let corners: Vec<_> = (0..self.n_mels + 2).map(corner).collect();
        // The Nyquist bin is in no filter.
        let bin_width = round(rate / n_fft as f64);
        let bins: Vec<_> = (0..n_fft / 2).map(|bin| hertz_to_mel(round(bin_width * bin as f64), precision)).collect();
        FilterBank::new(&corners, &bins, false)
    }

    /// The piecewise linear VTLN warp. It divides frequencies by the factor between two cutoffs, and is linear from
    /// those to `low` and `high`, which are fixed points.
    fn warp(&self, [low, high]: [f64; 2], nyquist: f64) -> Result<impl Fn(f32) -> f32> {
        Rule::POSITIVE.check(&"vtln_warp", self.vtln_warp)?;
        let vtln_high = if self.vtln_high < 0.0 { self.vtln_high + nyquist } else { self.vtln_high };
        let (left, right) = (self.vtln_low * self.vtln_warp.max(1.0), vtln_high * self.vtln_warp.min(1.0));
        if !(low < self.vtln_low && left < right && vtln_high < high) {
            let [low, high] = [low, high].map(Number);
            fail!(InvalidArgument, "`vtln_low` and `vtln_high` must rise between {low} and {high} Hz, warped or not");
        }
        let scale = 1.0 / self.vtln_warp;
        let slopes = [(scale * left - low) / (left - low), scale, (high - scale * right) / (high - right)];
        let ([low, left, right, high], slopes) = ([low, left, right, high].map(|x| x as f32), slopes.map(|x| x as f32));
        Ok(move |frequency: f32| match frequency {
            _ if frequency < low || frequency > high => frequency,
            _ if frequency < left => low + slopes[0] * (frequency - low),
            _ if frequency < right => slopes[1] * frequency,
            _ => high + slopes[2] * (frequency - high),
        })
    }
}

fn hertz_to_mel(hertz: f64, precision: Precision) -> f64 {
    let round = |value| precision.round(value);
    round(1127.0 * round(libm::log(round(1.0 + round(hertz / 700.0)))))
}

fn mel_to_hertz(mels: f32) -> f32 {
    700.0 * (libm::exp(f64::from(mels / 1127.0)) as f32 - 1.0)
}
