//! soxr at its quality `'HQ'`, which `librosa.load` uses, as one kernel.
//!
//! soxr runs a cascade of filters that depends on the ratio. Each is well described by a Kaiser-windowed sinc, and the
//! numbers here were fitted to impulse responses of soxr 0.1.3. Frequencies are fractions of the lower rate's Nyquist
//! frequency, and rates are multiples of the lower rate.

use super::kaiser::{Kaiser, LowPass};
use super::polyphase::Polyphase;
use super::ratio::Ratio;
use crate::base::error::Result;
use crate::base::memory::zeroed;

/// The main filter falls from its passband to its stopband between this frequency and 1.
const PASSBAND_END: f64 = 0.913_744;

/// The filters that shape the result.
struct Cascade {
    main: LowPass,
    /// For all but the simplest ratios, a short filter interpolates between samples. It droops by 0.1% at the top of
    /// the passband.
    interpolator: Option<LowPass>,
    /// Steep upsampling ends with a step of 4. Its filter matters only if it starts near the input's rate.
    last: Option<LowPass>,
}

pub fn filter(ratio: Ratio) -> Result<Polyphase> {
    let Cascade { main, interpolator, last } = Cascade::new(ratio);
    let reach = |filter: Option<LowPass>| filter.map_or(0.0, |filter| filter.half_width);
    let half_width = (main.half_width + reach(interpolator)).ceil() as usize;
    Polyphase::check_size(ratio, half_width)?;
    let Some(interpolator) = interpolator else {
        return Polyphase::by_offset(ratio, half_width, |offset, weights| {
            let times = (1..).map(|tap| f64::from(tap) - half_width as f64 - offset);
            weights.iter_mut().zip(times).for_each(|(weight, time)| *weight = main.at(time) as f32);
        });
    };

    // The kernel is the convolution of the filters. That is a sum over a grid which is fine enough not to alias: one
    // point for each input sample where those are dense, and otherwise two.
    let density = if ratio.step() > 2.0 { 1 } else { 2 };
    let on_grid = |filter: LowPass, offset: f64, half_len: usize| {
        let time = |index: usize| (index as f64 - half_len as f64) / density as f64 + offset;
        let mut values = zeroed::<f64>(2 * half_len + 1)?;
        values.iter_mut().enumerate().for_each(|(index, value)| *value = filter.at(time(index)));
        Ok(values)
    };
    let convolve =
        |long: &[f64], short: &[f64]| long.iter().zip(short).map(|(a, b)| a * b).sum::<f64>() / density as f64;
    let half_len = |filter: LowPass| (filter.half_width.ceil() as usize + 1) * density;
    let margin = half_len(interpolator) + last.map_or(0, half_len);
    let mut sampled = on_grid(main, 0.0, half_width * density + margin)?;
    if let Some(last) = last {
        let last = on_grid(last, 0.0, half_len(last))?;
        sampled = sampled.windows(last.len()).map(|window| convolve(window, &last)).collect();
    }
    let mut short = on_grid(interpolator, 0.0, half_len(interpolator))?;
    Polyphase::by_offset(ratio, half_width, |offset, weights| {
        let start = offset - (half_len(interpolator) / density) as f64;
        short.iter_mut().enumerate().for_each(|(i, value)| *value = interpolator.at(start + i as f64 / density as f64));
        let windows = sampled.windows(short.len()).step_by(density).skip(1);
        weights.iter_mut().zip(windows).for_each(|(weight, window)| *weight = convolve(window, &short) as f32);
    })
}

impl Cascade {
    fn new(whole: Ratio) -> Self {
        // Steps of 2 and 4 come off the ratio first.
        let (mut ratio, mut stages) = (whole, 1.0);
        while ratio.from >= 4 * ratio.to {
            (ratio, stages) = (Ratio::new(ratio.from, 2 * ratio.to), stages + 1.0);
        }
        let ends_with_step = ratio.to > 4 * ratio.from && ratio.to != 5 * ratio.from;
        if ends_with_step {
            (ratio, stages) = (Ratio::new(4 * ratio.from, ratio.to), stages + 1.0);
        }
        let (step, larger_term) = (ratio.step(), ratio.from.max(ratio.to));
        let is_simple = larger_term <= 4 || ratio.from * ratio.to == 5;
        // The stages share one error budget, so each is steeper where there are more.
        let extra_steepness = libm::log(if is_simple { stages } else { 2.0 * stages });

        // The unit of time changes from the lower rate's sample to the input's.
        let scale = whole.step().max(1.0);
        let low_pass = |cutoff: f64, half_width: f64, beta| LowPass {
            cutoff: cutoff / scale,
            half_width: half_width * scale,
            window: Kaiser::new(beta),
        };
        // A filter that runs at `rate`, has its stopband from `stopband` on, and has 1 tap more than a `multiple`.
        let steep = |stopband: f64, rate: f64, multiple: u64| {
            let span = (192.63 + 14.12 * extra_steepness) * (1.0 - PASSBAND_END) / (stopband - PASSBAND_END);
            let taps = ((span * rate).ceil() as u64).next_multiple_of(multiple) + 1;
            low_pass(f64::midpoint(PASSBAND_END, stopband), taps as f64 / rate / 2.0, 13.04 + 0.97 * extra_steepness)
        };
        if is_simple {
            let main = steep(1.0, larger_term as f64, if ratio.to == 4 { 8 } else { 4 });
            return Self { main, interpolator: None, last: None };
        }

        // The main filter runs at twice the lower rate, or else at a rate of 2 to 4 that is tied to the input's.
        let (main_rate, rate, cutoff, taps) = if step < 1.0 || (1.5..2.0).contains(&step) {
            let rate = if step < 1.0 { 2.0 } else { step };
            (2.0, rate, 1.805, (7.25 * rate + 0.45).ceil())
        } else {
            let rate = if step < 1.5 { 2.0 * step } else { step };
            let taps = [(2.15, 16.0), (2.753, 14.0)].into_iter().find(|&(below, _)| rate < below);
            (rate, rate, 0.856 * rate + 0.106, taps.map_or(12.0, |(_, taps)| taps))
        };
        Self {
            main: steep(1.0, main_rate, 4),
            interpolator: Some(low_pass(cutoff, taps / rate / 2.0, 14.1)),
            last: (ends_with_step && step > 2.0 / 3.0).then(|| steep(1.0 / step, 4.0 / step, 8)),
        }
    }
}

/// How many samples soxr gives: the nearest number.
pub fn output_len(ratio: Ratio, inputs: u64) -> u64 {
    (inputs as f64 / ratio.step() + 0.5) as u64
}

/// How many librosa gives. It rounds up, in float64, and pads with zeros.
pub fn padded_len(ratio: Ratio, inputs: u64) -> u64 {
    (inputs as f64 * (ratio.to as f64 / ratio.from as f64)).ceil() as u64
}
