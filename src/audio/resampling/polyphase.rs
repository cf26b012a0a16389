//! A polyphase FIR filter: each output is the dot product of the inputs around it and one row of a table.

use bytemuck::cast;

use super::kaiser::LowPass;
use super::ratio::Ratio;
use crate::base::error::Result;
use crate::base::memory::{check_working_memory, zeroed};
use crate::simd::F32x4;

/// A ratio with more phases than this has this many rows, and interpolates between them. FFmpeg does the same.
const MAX_PHASES: u64 = 1024;

/// How an output is computed from the table.
#[derive(Clone, Copy, PartialEq)]
enum Evaluation {
    /// Row `i` is for the outputs `i`, `i + ratio.to` and so on.
    Direct,
    /// The same, summed one term at a time.
    Sequential,
    /// Row `i` is for an output that lies `i / MAX_PHASES` after an input.
    Interpolated,
}

pub struct Polyphase {
    pub ratio: Ratio,
    /// The kernel's half-width, in input samples.
    pub half_width: usize,
    /// The length of a row: twice the half-width, padded with zeros to a multiple of 8.
    pub taps: usize,
    weights: Vec<f32>,
    evaluation: Evaluation,
}

impl Polyphase {
    /// `fill_row` is given the first output that a row is for. The row's weight `i` is for the input
    /// `i + 1 - half_width`, counted from the last one that is not after the output.
    pub fn by_output(ratio: Ratio, half_width: usize, fill_row: impl FnMut(u64, &mut [f32])) -> Result<Self> {
        Self::new(ratio, half_width, Evaluation::Direct, fill_row)
    }

    /// The weights are `gain` times the kernel's values.
    pub fn of_kernel(ratio: Ratio, kernel: LowPass, gain: f64) -> Result<Self> {
        let evaluation = if ratio.to > MAX_PHASES { Evaluation::Interpolated } else { Evaluation::Direct };
        let half_width = kernel.half_width.ceil();
        Self::new(ratio, half_width as usize, evaluation, |row, weights| {
            let offset = match evaluation {
                Evaluation::Interpolated => row as f64 / MAX_PHASES as f64,
                _ => ratio.position(row).1 as f64 / ratio.to as f64,
            };
            let times = (1..).map(|tap| f64::from(tap) - half_width - offset);
            weights.iter_mut().zip(times).for_each(|(weight, time)| *weight = (gain * kernel.at(time)) as f32);
        })
    }

    fn new(
        ratio: Ratio,
        half_width: usize,
        evaluation: Evaluation,
        mut fill_row: impl FnMut(u64, &mut [f32]),
    ) -> Result<Self> {
        let rows = if evaluation == Evaluation::Interpolated { MAX_PHASES + 1 } else { ratio.to };
        let taps = (2 * half_width as u64).next_multiple_of(8);
        check_working_memory(rows * taps * size_of::<f32>() as u64)?;
        let (mut weights, taps) = (zeroed((rows * taps) as usize)?, taps as usize);
        weights.chunks_mut(taps).zip(0..).for_each(|(weights, row)| fill_row(row, &mut weights[..2 * half_width]));
        Ok(Self { ratio, half_width, taps, weights, evaluation })
    }

    /// Sums as torch's convolution does, which is slower. Only for a filter that was made [`Self::by_output`].
    pub fn sequential(self) -> Self {
        Self { evaluation: Evaluation::Sequential, ..self }
    }

    /// The position of the first input that an output reads.
    pub fn first_input(&self, output: u64) -> i64 {
        self.ratio.position(output).0 as i64 + 1 - self.half_width as i64
    }

    /// Computes the outputs from `start` on. `input` begins with the first sample that they read.
    pub fn run(&self, input: &[f32], start: u64, into: &mut [f32]) {
        let row = |index: usize| &self.weights[index * self.taps..][..self.taps];
        match self.evaluation {
            Evaluation::Direct => self.each_output(input, start, into, |input, phase, _| dot(input, row(phase))),
            Evaluation::Sequential => self.each_output(input, start, into, |input, phase, _| {
                sequential_fma_dot(&input[..2 * self.half_width], row(phase))
            }),
            Evaluation::Interpolated => self.each_output(input, start, into, |input, _, remainder| {
                let (scaled, to) = (remainder * MAX_PHASES as usize, self.ratio.to as usize);
                let (before, after) = (dot(input, row(scaled / to)), dot(input, row(scaled / to + 1)));
                before + (after - before) * ((scaled % to) as f32 / to as f32)
            }),
        }
    }

    /// `compute` is given an output's inputs, its index within a period, and the remainder of its position.
    #[inline(always)]
    fn each_output(&self, input: &[f32], start: u64, into: &mut [f32], compute: impl Fn(&[f32], usize, usize) -> f32) {
        let (from, to) = (self.ratio.from as usize, self.ratio.to as usize);
        let (step, step_remainder) = (from / to, from % to);
        let (mut position, mut remainder) = (0, self.ratio.position(start).1 as usize);
        let mut phase = (start % self.ratio.to) as usize;
        for sample in into {
            *sample = compute(&input[position..][..self.taps], phase, remainder);
            phase = if phase + 1 == to { 0 } else { phase + 1 };
            (position, remainder) = (position + step, remainder + step_remainder);
            if remainder >= to {
                (position, remainder) = (position + 1, remainder - to);
            }
        }
    }
}

/// Four sums are kept, so that no addition waits for the one before.
#[inline(always)]
fn dot(samples: &[f32], weights: &[f32]) -> f32 {
    let [mut a, mut b, mut c, mut d] = [F32x4::splat(0.0); 4];
    for (&samples, &weights) in samples.as_chunks::<16>().0.iter().zip(weights.as_chunks::<16>().0) {
        let [x, w]: [[F32x4; 4]; 2] = [cast(samples), cast(weights)];
        [a, b, c, d] = [a + x[0] * w[0], b + x[1] * w[1], c + x[2] * w[2], d + x[3] * w[3]];
    }
    if let (Some(&samples), Some(&weights), 8) =
        (samples.last_chunk::<8>(), weights.last_chunk::<8>(), weights.len() % 16)
    {
        let [x, w]: [[F32x4; 2]; 2] = [cast(samples), cast(weights)];
        [a, b] = [a + x[0] * w[0], b + x[1] * w[1]];
    }
    let [a, b, c, d] = ((a + b) + (c + d)).lanes();
    (a + b) + (c + d)
}

/// A dot product of fused multiply-adds, one after another.
#[inline(always)]
fn sequential_fma_dot(samples: &[f32], weights: &[f32]) -> f32 {
    let terms = samples.iter().zip(weights).map(|(&sample, &weight)| f64::from(sample) * f64::from(weight));
    terms.fold(0.0, |sum, term| (f64::from(sum) + term) as f32)
}
