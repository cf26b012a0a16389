//! How FFmpeg gets to 16 bits. It rounds floats, but where it need not resample, it keeps a file's integers as integers.
//!
//! Decoders give us every format as floats. Those of an integer file are told by being whole multiples of its step.

use super::sound::Sound;
use crate::base::error::Result;
use crate::simd::F32x4;
use crate::simd::slices::map_in_place;

const FULL_SCALE: f32 = 32_768.0;
/// A loud float is often a multiple of the step of 24 bits, but not so many in a row.
pub const RUN_OF_24_BITS: usize = 16;

/// Rounds to the nearest level, with ties to even, and clips.
pub fn round(samples: &mut [f32]) {
    let [lowest, highest, scale] = [-FULL_SCALE, FULL_SCALE - 1.0, FULL_SCALE].map(F32x4::splat);
    map_in_place(samples, |samples| (samples * scale).max(lowest).min(highest).round().to_f32() / scale);
}

/// A channel that is neither mixed nor resampled loses its low 8 bits if it has 24. `earlier` come just before.
pub fn truncate_24_bits(mut earlier: [f32; RUN_OF_24_BITS], samples: &mut [f32]) {
    let mut run = 0;
    for sample in earlier.iter_mut().chain(samples) {
        run = if is_whole(*sample * FULL_SCALE * 256.0) { run + 1 } else { 0 };
        if run >= RUN_OF_24_BITS {
            *sample = (*sample * FULL_SCALE).floor() / FULL_SCALE;
        }
    }
}

/// Channels of 16 bits that are not resampled are mixed in fixed point, with ties going up. This replaces those samples
/// of a float `mix`, which is from `start` on and at most `N` long.
pub fn remix<const N: usize>(
    sound: Sound,
    weight_of: &dyn Fn(usize) -> f32,
    start: usize,
    mix: &mut [f32],
) -> Result<()> {
    // NaN marks a sample that is not of 16 bits in some channel.
    let (mut sums, mut staging) = ([0.5 * f64::from(FULL_SCALE); N], [0.0; N]);
    for channel in 0..sound.channels() {
        let (samples, weight) = (&mut staging[..mix.len()], f64::from((weight_of(channel) * FULL_SCALE).round()));
        sound.read(channel, start, samples)?;
        for (sum, level) in sums.iter_mut().zip(samples.iter().map(|sample| sample * FULL_SCALE)) {
            *sum += if is_whole(level) { f64::from(level) * weight } else { f64::NAN };
        }
    }
    for (sample, sum) in mix.iter_mut().zip(sums).filter(|(_, sum)| !sum.is_nan()) {
        *sample = (sum / f64::from(FULL_SCALE)).floor() as f32 / FULL_SCALE;
    }
    Ok(())
}

fn is_whole(value: f32) -> bool {
    value == value.floor()
}
