//! `torchaudio.functional.resample` with its defaults: a polyphase FIR filter, whose kernel is a Hann-windowed sinc.

use std::f32::consts::PI;

use super::recording::Recording;
use crate::base::error::Result;
use crate::base::memory::zeroed;
use crate::simd::F32x4;

/// The zero crossings of the sinc on each side of its peak: torchaudio's `lowpass_filter_width`.
const ZERO_CROSSINGS: f32 = 6.0;
/// The cutoff, as a fraction of the lower rate's Nyquist frequency.
const ROLLOFF: f64 = 0.99;
/// About how many samples are read at a time.
const READ_LEN: usize = 8192;

/// Resamples by the reduced ratio `to / from`. The filter has `to` phases, each with its own weights.
pub struct Resampler {
    from: u64,
    to: u64,
    /// The kernel's half-width, in input samples.
    half_width: usize,
    /// The taps in a phase: twice the half-width, padded with zeros to a multiple of 8.
    taps: usize,
    weights: Vec<f32>,
}

impl Resampler {
    pub fn new(from_rate: usize, to_rate: usize) -> Result<Self> {
        let divisor = greatest_common_divisor(from_rate, to_rate);
        let (from, to) = (from_rate / divisor, to_rate / divisor);
        let cutoff = from.min(to) as f64 * ROLLOFF;
        let half_width = (f64::from(ZERO_CROSSINGS) * from as f64 / cutoff).ceil() as usize;
        let taps = (2 * half_width).next_multiple_of(8);
        let mut resampler = Self { from: from as u64, to: to as u64, half_width, taps, weights: Vec::new() };

        let (mut weights, scale) = (zeroed(to * taps)?, (cutoff / from as f64) as f32);
        for (phase, weights) in weights.chunks_mut(taps).enumerate() {
            for (weight, input) in weights[..2 * half_width].iter_mut().zip(resampler.first_input(phase as u64)..) {
                // torch computes this in float32. From 44.1 kHz, exact arithmetic would differ from it by more than
                // 1e-5.
                let time = (input as f32 / from as f32 - phase as f32 / to as f32) * cutoff as f32;
                *weight = windowed_sinc(time, scale);
            }
        }
        resampler.weights = weights;
        Ok(resampler)
    }

    /// The output length for a complete signal of `inputs` samples.
    pub fn output_len(&self, inputs: u64) -> u64 {
        let exact = self.outputs_within(inputs);
        // torch rounds the quotient to float32 before taking its ceiling, which can drop the last sample of even ten
        // seconds. A stream may run far longer than any tensor, and there the float32 error would grow without bound,
        // so long lengths are exact.
        if exact >= 1 << 29 {
            return exact;
        }
        let rounded = (((inputs * self.to) as f64 / self.from as f64) as f32).ceil() as u64;
        rounded.min((inputs / self.from + 1) * self.to)
    }

    /// How many outputs are final after `inputs` samples of a stream: no later input can change them.
    pub fn settled_len(&self, inputs: u64) -> u64 {
        self.outputs_within(inputs.saturating_sub(self.half_width as u64)).min(self.output_len(inputs))
    }

    /// The input history that a stream needs to compute the last `outputs` of its final samples, and all later ones.
    pub fn history_len(&self, outputs: u64) -> u64 {
        // Below 2^29, where `output_len` rounds to float32, adjacent floats are up to 32 apart.
        ((outputs + 32) * self.from).div_ceil(self.to) + 2 * self.half_width as u64
    }

    /// The most input samples that `read` holds at a time.
    pub fn input_len(&self) -> usize {
        READ_LEN + self.taps
    }

    /// Computes the outputs from position `start` on. `input` is a buffer of [`Self::input_len`] samples.
    pub fn read(&self, recording: &Recording, start: u64, into: &mut [f32], input: &mut [f32]) -> Result<()> {
        let chunk_len = (READ_LEN as u64 * self.to / self.from).clamp(1, READ_LEN as u64);
        for (into, start) in into.chunks_mut(chunk_len as usize).zip((start..).step_by(chunk_len as usize)) {
            let (first, last) = (self.first_input(start), self.first_input(start + into.len() as u64 - 1));
            let input = &mut input[..(last - first) as usize + self.taps];
            recording.read(first, input)?;
            self.filter(input, (start % self.to) as usize, into);
        }
        Ok(())
    }

    /// `input` starts with the first sample that `phase` reads.
    fn filter(&self, input: &[f32], mut phase: usize, into: &mut [f32]) {
        // Each output advances the input position by `from / to`, which is tracked as an integer and a remainder.
        let (to, step, step_remainder) =
            (self.to as usize, (self.from / self.to) as usize, (self.from % self.to) as usize);
        let (mut position, mut remainder) = (0, (phase as u64 * self.from % self.to) as usize);
        for sample in into {
            let (input, weights) = (&input[position..][..self.taps], &self.weights[phase * self.taps..][..self.taps]);
            *sample = if self.from < self.to {
                sequential_fma_dot(&input[..2 * self.half_width], weights)
            } else {
                dot(input, weights)
            };
            phase = if phase + 1 == to { 0 } else { phase + 1 };
            (position, remainder) = (position + step, remainder + step_remainder);
            if remainder >= to {
                (position, remainder) = (position + 1, remainder - to);
            }
        }
    }

    /// The position of the first input that an output reads.
    fn first_input(&self, output: u64) -> i64 {
        (output / self.to * self.from + output % self.to * self.from / self.to) as i64 + 1 - self.half_width as i64
    }

    /// How many outputs lie before the position `inputs`.
    fn outputs_within(&self, inputs: u64) -> u64 {
        inputs / self.from * self.to + (inputs % self.from * self.to).div_ceil(self.from)
    }
}

/// The kernel at a `time` that is measured in zero crossings.
fn windowed_sinc(time: f32, scale: f32) -> f32 {
    let angle = time.clamp(-ZERO_CROSSINGS, ZERO_CROSSINGS) * PI;
    let cosine = libm::cos(f64::from(angle / ZERO_CROSSINGS / 2.0)) as f32;
    let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle.into()) as f32 / angle };
    sinc * (cosine * cosine * scale)
}

#[inline(always)]
fn dot(samples: &[f32], weights: &[f32]) -> f32 {
    let mut sums = [F32x4::splat(0.0); 2];
    for (&samples, &weights) in samples.as_chunks::<8>().0.iter().zip(weights.as_chunks::<8>().0) {
        let [samples, weights]: [[F32x4; 2]; 2] = [bytemuck::cast(samples), bytemuck::cast(weights)];
        sums = [sums[0] + samples[0] * weights[0], sums[1] + samples[1] * weights[1]];
    }
    let [a, b, c, d] = (sums[0] + sums[1]).lanes();
    (a + b) + (c + d)
}

/// A sequential dot product of fused multiply-adds, which rounds as torch's convolution does. That matters when
/// upsampling: the new high frequencies hold little but this rounding noise, and a log spectrogram shows it.
#[inline(always)]
fn sequential_fma_dot(samples: &[f32], weights: &[f32]) -> f32 {
    let terms = samples.iter().zip(weights).map(|(&sample, &weight)| f64::from(sample) * f64::from(weight));
    terms.fold(0.0, |sum, term| (f64::from(sum) + term) as f32)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
