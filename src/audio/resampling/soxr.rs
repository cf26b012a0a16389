//! soxr at its quality `'HQ'`, which `librosa.load` uses.
//!
//! It is a cascade of filters that depends on the ratio. One kernel could not stand for them, because each drops what
//! the one before would have given ahead of the signal's start. Each is well described by a Kaiser-windowed sinc, and the
//! numbers here were fitted to the output of Python's soxr 1.2.0.

use super::kaiser::{Kaiser, LowPass};
use super::polyphase::Polyphase;
use super::ratio::Ratio;
use crate::base::error::Result;

/// The end of the passband, as a fraction of the lower rate's Nyquist frequency. The stopband starts at 1.
const PASSBAND: f64 = 0.913_744;

pub fn cascade(whole: Ratio) -> Result<Vec<Polyphase>> {
    // Halving at the start, or a step up of 4 at the end, leaves a ratio that is near 1.
    let (mut ratio, mut halvings) = (whole, 0);
    while ratio.from >= 4 * ratio.to {
        (ratio, halvings) = (Ratio::new(ratio.from, 2 * ratio.to), halvings + 1);
    }
    let steps_up = ratio.to > 4 * ratio.from && ratio.to != 5 * ratio.from;
    if steps_up {
        ratio = Ratio::new(4 * ratio.from, ratio.to);
    }
    let (Ratio { from, to }, step) = (ratio, ratio.step());
    let is_simple = from.max(to) <= 4 || from * to == 5;
    let design = Design::new((halvings + 1 + usize::from(steps_up)) * if is_simple { 1 } else { 2 });

    let mut stages = vec![(Ratio::new(2, 1), design.half_band); halvings];
    // Unless the ratio is simple, the steep filter changes the rate by 2 at most, and a short one does the rest.
    if is_simple {
        stages.push((ratio, design.steep(step.max(1.0), to)));
    } else if 1.5 < step && step < 2.0 {
        let taps = (7.25 * step + 0.45).ceil();
        stages.extend([
            interpolator(Ratio::new(from, 2 * to), 1.807 / step, taps),
            (Ratio::new(2, 1), design.steep(2.0, 1)),
        ]);
    } else {
        let up = if step < 1.5 { 2 } else { 1 };
        // The short filter's rate, as a multiple of the lower rate.
        let rate = step.max(1.0) * up as f64;
        let taps = match rate {
            _ if step < 1.0 => 15.0,
            ..2.15 => 16.0,
            ..2.753 => 14.0,
            _ => 12.0,
        };
        stages.push((Ratio::new(1, up), design.steep(step.max(1.0), up)));
        stages.push(interpolator(Ratio::new(up * from, to), 0.856 + 0.106 / rate, taps));
    }
    if steps_up {
        stages.push((Ratio::new(1, 4), design.step_up(step)));
    }
    stages.into_iter().map(|(ratio, kernel)| Polyphase::of_kernel(ratio, kernel, 1.0)).collect()
}

/// The stages share one budget for errors, so each filter is steeper where there are more.
struct Design {
    window: Kaiser,
    /// The main filter's length, in samples of the lower rate.
    span: f64,
    half_band: LowPass,
}

impl Design {
    fn new(stages: usize) -> Self {
        let more = libm::log(stages as f64);
        let (half_width, beta) = if stages < 4 { (17.25, 13.3) } else { (19.45, 15.0) };
        let half_band = LowPass { cutoff: 0.5, half_width, window: Kaiser::new(beta) };
        Self { window: Kaiser::new(13.04 + 0.97 * more), span: 192.63 + 14.12 * more, half_band }
    }

    /// The main filter. Its input has `scale` times the lower rate, and it runs at `up` times that.
    fn steep(&self, scale: f64, up: u64) -> LowPass {
        let taps = ((self.span * scale * up as f64).ceil() as u64).next_multiple_of(if up == 4 { 8 } else { 4 }) + 1;
        let (cutoff, half_width) = (f64::midpoint(PASSBAND, 1.0) / scale, taps as f64 / up as f64 / 2.0);
        LowPass { cutoff, half_width, window: self.window }
    }

    /// The filter of the last step up, for a signal that fills this `fraction` of its input's band.
    fn step_up(&self, fraction: f64) -> LowPass {
        let (passband, stopband) = (PASSBAND * fraction, 2.0 - fraction);
        let half_width = (0.504 * self.span * (1.0 - PASSBAND) / (stopband - passband)).ceil() + 0.02;
        LowPass { cutoff: f64::midpoint(passband, stopband), half_width, window: self.window }
    }
}

/// The short filter. It is narrower than its `taps` by a fraction of one of its phases.
fn interpolator(ratio: Ratio, cutoff: f64, taps: f64) -> (Ratio, LowPass) {
    let narrower = if ratio.to.is_multiple_of(2) { 0.5 } else { 0.26 } / ratio.to as f64;
    (ratio, LowPass { cutoff, half_width: (taps - narrower) / 2.0, window: Kaiser::new(14.055) })
}

/// How many samples soxr gives: the nearest number.
pub fn output_len(ratio: Ratio, inputs: u64) -> u64 {
    (inputs as f64 / ratio.step() + 0.5) as u64
}

/// How many librosa gives. It rounds up, in float64, and pads with zeros.
pub fn padded_len(ratio: Ratio, inputs: u64) -> u64 {
    (inputs as f64 * (ratio.to as f64 / ratio.from as f64)).ceil() as u64
}
