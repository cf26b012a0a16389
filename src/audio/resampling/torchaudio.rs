//! torchaudio's resampler: a windowed sinc, with silence beyond the ends.

use std::f64::consts::PI;

use super::kaiser::Kaiser;
use super::polyphase::Polyphase;
use super::ratio::Ratio;
use crate::base::checks::{Rule, check_count};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::names::named_enum;

named_enum! {
    /// The window over the sinc.
    #[expect(missing_docs, reason = "the names say it all")]
    pub enum SincWindow {
        Hann = "sinc_interp_hann",
        Kaiser = "sinc_interp_kaiser",
    }
}

/// The arguments of `torchaudio.transforms.Resample`, with its defaults.
///
/// ```
/// use tensorprep::{AudioSpec, SincWindow, SincOptions};
///
/// let kaiser = SincOptions { resampling_method: SincWindow::Kaiser, ..SincOptions::default() };
/// let spec = AudioSpec { resample: Some(kaiser), ..AudioSpec::at(16_000) };
/// assert_eq!(kaiser.lowpass_filter_width, 6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SincOptions {
    /// The window over the sinc.
    pub resampling_method: SincWindow,
    /// The zero crossings of the sinc on each side of its peak.
    pub lowpass_filter_width: usize,
    /// The cutoff, as a fraction of the lower rate's Nyquist frequency.
    pub rolloff: f64,
    /// The shape of the Kaiser window.
    pub beta: f64,
}

impl Default for SincOptions {
    fn default() -> Self {
        Self { resampling_method: SincWindow::Hann, lowpass_filter_width: 6, rolloff: 0.99, beta: 14.769656459379492 }
    }
}

impl SincOptions {
    pub(crate) fn check(&self) -> Result<()> {
        check_count(&"lowpass_filter_width", self.lowpass_filter_width, 1, limits::ZERO_CROSSINGS)?;
        Rule::new("be from 0.25 to 1", |value| (0.25..=1.0).contains(&value)).check(&"rolloff", self.rolloff)?;
        // Past this, the window's peak overflows torch's float32.
        Rule::new("be from 0 to 88", |value| (0.0..=88.0).contains(&value)).check(&"beta", self.beta)
    }
}

/// Without `options` it is the filter of `functional.resample`, and with them that of `transforms.Resample`. The first
/// computes its weights in float32, which from 44.1 kHz moves a result by more than 1e-5.
pub fn filter(ratio: Ratio, options: Option<SincOptions>) -> Result<Polyphase> {
    let SincOptions { resampling_method, lowpass_filter_width, rolloff, beta } = options.unwrap_or_default();
    let (from, zero_crossings) = (ratio.from as f64, lowpass_filter_width as f64);
    let cutoff = ratio.from.min(ratio.to) as f64 * rolloff;
    let half_width = (zero_crossings * from / cutoff).ceil() as usize;
    let (kaiser, round) = (Kaiser::new(beta), |value| if options.is_some() { value } else { f64::from(value as f32) });
    // The kernel at a time that is measured in zero crossings.
    let kernel = |time: f64| {
        let time = time.clamp(-zero_crossings, zero_crossings);
        let angle = round(time * round(PI));
        let window = match resampling_method {
            SincWindow::Hann => round(round(f64::cos(round(angle / zero_crossings) / 2.0)).powi(2)),
            SincWindow::Kaiser => kaiser.at(time / zero_crossings),
        };
        let sinc = if angle == 0.0 { 1.0 } else { round(round(angle.sin()) / angle) };
        sinc * round(window * round(cutoff / from))
    };
    let filter = Polyphase::by_output(ratio, half_width, |output, weights| {
        // This quotient is float32 in both.
        let output_time = f64::from(output as f32 / ratio.to as f32);
        for (weight, input) in weights.iter_mut().zip(ratio.position(output).0 as i64 + 1 - half_width as i64..) {
            *weight = kernel(round(round(round(input as f64 / from) - output_time) * round(cutoff))) as f32;
        }
    })?;
    // The new high frequencies of upsampled sound hold little but rounding noise, and a log spectrogram shows it.
    Ok(if ratio.from < ratio.to { filter.sequential() } else { filter })
}

pub fn output_len(ratio: Ratio, inputs: u64) -> u64 {
    let exact = ratio.outputs_within(inputs);
    // torch rounds the quotient to float32 before taking its ceiling, which can drop the last sample of even ten
    // seconds. A stream may run far longer than any tensor, and there the float32 error would grow without bound, so
    // long lengths are exact.
    if exact >= 1 << 29 {
        return exact;
    }
    let rounded = (((inputs * ratio.to) as f64 / ratio.from as f64) as f32).ceil() as u64;
    rounded.min((inputs / ratio.from + 1) * ratio.to)
}
