//! FFmpeg's resampler with its documented defaults: a Kaiser-windowed sinc, over a signal that is mirrored at its ends.

use super::kaiser::{Kaiser, LowPass};
use super::polyphase::Polyphase;
use super::ratio::Ratio;
use crate::audio::input::{Track, split_around};
use crate::base::error::Result;

/// Its options `filter_size`, `cutoff` and `kaiser_beta`.
const FILTER_SIZE: f64 = 32.0;
const CUTOFF: f64 = 0.97;
const BETA: f64 = 9.0;

pub fn filter(ratio: Ratio) -> Result<Polyphase> {
    let cutoff = (ratio.to as f64 * CUTOFF / ratio.from as f64).min(1.0);
    let half_width = ((FILTER_SIZE / cutoff).ceil() / 2.0).ceil();
    let kernel = LowPass { cutoff, half_width, window: Kaiser::new(BETA) };
    // The first row is scaled to a sum of 1, and all others by the same factor.
    let sum: f64 = (1..=2 * half_width as u32).map(|tap| kernel.at(f64::from(tap) - half_width)).sum();
    Polyphase::of_kernel(ratio, kernel, 1.0 / sum)
}

/// When the signal ends, FFmpeg still holds the inputs of the first output that it could not complete. It mirrors half
/// of those, and gives each output whose inputs are then all there. So the last may be missing, and a signal of under
/// two thirds of the filter's length gives none.
pub fn output_len(ratio: Ratio, half_width: u64, inputs: u64) -> u64 {
    let completed_by = |inputs: u64| ratio.outputs_within(inputs.saturating_sub(half_width));
    // It starts only once it has more than a filter's length.
    let has_started = |inputs| inputs > 2 * half_width;
    let held =
        if has_started(inputs) { inputs + half_width - 1 - ratio.position(completed_by(inputs)).0 } else { inputs };
    let mirrored = inputs + held.div_ceil(2);
    if has_started(mirrored) { completed_by(mirrored) } else { 0 }
}

/// Replaces the silence in `samples`, which begin at position `start`, for `half_width` samples beyond each end. A
/// signal `a b c d` becomes `c b | a b c d | d c`.
pub fn mirror_ends(track: &Track, start: i64, half_width: u64, samples: &mut [f32]) -> Result<()> {
    let len = track.len();
    let [before, _, _] = split_around(samples, start, 0..len);
    track.read(-(start + before.len() as i64 - 1), before)?;
    before.reverse();
    let [_, after, _] = split_around(samples, start, len..len + half_width);
    track.read(len as i64 - after.len() as i64, after)?;
    after.reverse();
    Ok(())
}
