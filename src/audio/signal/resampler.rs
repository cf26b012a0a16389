//! `torchaudio.functional.resample` with its defaults: a sinc under a Hann window.

use std::f32::consts::PI;

use super::recording::Recording;
use crate::error::Result;
use crate::memory::zeroed;
use crate::simd::F32x4;

/// How many zero crossings of the sinc lie on each side of its peak.
const CROSSINGS: f32 = 6.0;
/// The cutoff, as a share of the lower rate's highest frequency.
const ROLLOFF: f64 = 0.99;
/// About how many samples are read at a time.
const READ_LEN: usize = 8192;

/// Makes `to` samples of every `from`. Each of those `to` *phases* has weights of its own.
pub struct Resampler {
    from: u64,
    to: u64,
    /// How many input samples the filter reaches on each side.
    reach: usize,
    /// Weights in a phase: twice the reach, and then zeros up to a multiple of 8.
    taps: usize,
    weights: Vec<f32>,
}

impl Resampler {
    pub fn new(from_rate: usize, to_rate: usize) -> Result<Self> {
        let divisor = greatest_common_divisor(from_rate, to_rate);
        let (from, to) = (from_rate / divisor, to_rate / divisor);
        let cutoff = from.min(to) as f64 * ROLLOFF;
        let reach = (f64::from(CROSSINGS) * from as f64 / cutoff).ceil() as usize;
        let taps = (2 * reach).next_multiple_of(8);
        let mut resampler = Self { from: from as u64, to: to as u64, reach, taps, weights: Vec::new() };

        let (mut weights, scale) = (zeroed(to * taps)?, (cutoff / from as f64) as f32);
        for (phase, weights) in weights.chunks_mut(taps).enumerate() {
            for (weight, input) in weights[..2 * reach].iter_mut().zip(resampler.first_input(phase as u64)..) {
                // torch works this out in float32. From 44.1 kHz, exact times would move samples by more than 1e-5.
                let time = (input as f32 / from as f32 - phase as f32 / to as f32) * cutoff as f32;
                *weight = windowed_sinc(time, scale);
            }
        }
        resampler.weights = weights;
        Ok(resampler)
    }

    /// How many samples come of `inputs` in all.
    pub fn output_len(&self, inputs: u64) -> u64 {
        let exact = self.outputs_within(inputs);
        // torch rounds the quotient to float32 before it rounds up, which can lose the last sample of even ten seconds.
        // A stream may go on far longer than any tensor, and there float32 would hold back ever more.
        if exact >= 1 << 29 {
            return exact;
        }
        let rounded = (((inputs * self.to) as f64 / self.from as f64) as f32).ceil() as u64;
        rounded.min((inputs / self.from + 1) * self.to)
    }

    /// How many samples no input after the first `inputs` can change.
    pub fn settled_len(&self, inputs: u64) -> u64 {
        self.outputs_within(inputs.saturating_sub(self.reach as u64)).min(self.output_len(inputs))
    }

    /// How many of the latest inputs it takes to make the last `outputs` of the settled samples, and all later ones.
    pub fn history_len(&self, outputs: u64) -> u64 {
        // Float32 has steps of up to 32 where `output_len` uses it.
        ((outputs + 32) * self.from).div_ceil(self.to) + 2 * self.reach as u64
    }

    /// The most input samples that `read` holds at a time.
    pub fn input_len(&self) -> usize {
        READ_LEN + self.taps
    }

    /// Makes the samples from `start` on.
    pub fn read(&self, recording: &Recording, start: u64, into: &mut [f32], input: &mut [f32]) -> Result<()> {
        let at_a_time = (READ_LEN as u64 * self.to / self.from).clamp(1, READ_LEN as u64);
        for (into, start) in into.chunks_mut(at_a_time as usize).zip((start..).step_by(at_a_time as usize)) {
            let (first, last) = (self.first_input(start), self.first_input(start + into.len() as u64 - 1));
            let input = &mut input[..(last - first) as usize + self.taps];
            recording.read(first, input)?;
            self.filter(input, (start % self.to) as usize, into);
        }
        Ok(())
    }

    /// `input` starts with the first sample that `phase` reads.
    fn filter(&self, input: &[f32], mut phase: usize, into: &mut [f32]) {
        // The place in the input moves on by `from / to`, which is kept as a whole number and a remainder.
        let (to, whole, part) = (self.to as usize, (self.from / self.to) as usize, (self.from % self.to) as usize);
        let (mut place, mut remainder) = (0, (phase as u64 * self.from % self.to) as usize);
        for sample in into {
            let (input, weights) = (&input[place..][..self.taps], &self.weights[phase * self.taps..][..self.taps]);
            *sample =
                if self.from < self.to { dot_as_torch(&input[..2 * self.reach], weights) } else { dot(input, weights) };
            phase = if phase + 1 == to { 0 } else { phase + 1 };
            (place, remainder) = (place + whole, remainder + part);
            if remainder >= to {
                (place, remainder) = (place + 1, remainder - to);
            }
        }
    }

    /// The position of the first input that an output reads.
    fn first_input(&self, output: u64) -> i64 {
        (output / self.to * self.from + output % self.to * self.from / self.to) as i64 + 1 - self.reach as i64
    }

    /// How many outputs lie before the position `inputs`.
    fn outputs_within(&self, inputs: u64) -> u64 {
        inputs / self.from * self.to + (inputs % self.from * self.to).div_ceil(self.from)
    }
}

/// The filter at a `time` that is counted in zero crossings.
fn windowed_sinc(time: f32, scale: f32) -> f32 {
    let angle = time.clamp(-CROSSINGS, CROSSINGS) * PI;
    let cosine = libm::cos(f64::from(angle / CROSSINGS / 2.0)) as f32;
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

/// One fused multiply-add after another, as in torch's convolution. A higher rate has bands that the sound never had,
/// and the rounding of these sums is much of what fills them.
#[inline(always)]
fn dot_as_torch(samples: &[f32], weights: &[f32]) -> f32 {
    let terms = samples.iter().zip(weights).map(|(&sample, &weight)| f64::from(sample) * f64::from(weight));
    terms.fold(0.0, |sum, term| (f64::from(sum) + term) as f32)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
