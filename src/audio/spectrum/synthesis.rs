//! The way back from complex frames to samples, by overlap-add. It is float32, as in torch, with four frames at a time.

use bytemuck::cast;
use num_complex::Complex;

use super::analyser::Analyser;
use super::fft::RealFft;
use crate::base::error::Result;
use crate::simd::{F32x4, I32x4, perfect_shuffle, unroll4};

pub struct Synthesiser {
    fft: RealFft<F32x4>,
    hop: usize,
    /// The analyser's window, over the FFT's length.
    weights: Vec<f32>,
    /// The squares of that window.
    pub squares: Vec<f32>,
}

impl Synthesiser {
    pub fn new(Analyser { framing, window, .. }: &Analyser) -> Result<Self> {
        Ok(Self {
            fft: RealFft::new(framing.len)?,
            hop: framing.hop,
            weights: window.iter().map(|weight| (weight / framing.len as f64) as f32).collect(),
            squares: window.iter().map(|weight| (weight * weight) as f32).collect(),
        })
    }

    /// The length of the scratch buffer that `overlap_add` needs.
    pub fn work_len(&self) -> usize {
        self.fft.work_len()
    }

    /// Adds the windowed inverse of each frame to `sums`, a hop after the one before. `series` has a row for each bin, of
    /// groups of four complex frames.
    pub fn overlap_add(&self, series: &[[F32x4; 2]], sums: &mut [f32], work: &mut [F32x4]) {
        let (hop, groups) = (self.hop, series.len() / self.fft.bins());
        for group in 0..groups {
            let samples = self.fft.inverse(
                work,
                #[inline(always)]
                |bin| {
                    let [low, high] = series[bin * groups + group];
                    let [re, im] = low.unzip(high);
                    Complex::new(re, im)
                },
            );
            let sums = &mut sums[4 * group * hop..];
            let (blocks, rest) = samples.as_chunks::<4>();
            for (index, (&block, &weights)) in blocks.iter().zip(self.weights.as_chunks().0).enumerate() {
                // Four samples of each frame, after a transpose.
                let frames: [F32x4; 4] = cast(perfect_shuffle::<I32x4, 4, 2>(cast(block)));
                unroll4(
                    #[inline(always)]
                    |frame| {
                        let sums =
                            sums[frame * hop + 4 * index..].first_chunk_mut().expect("`sums` covers every frame");
                        *sums = (F32x4::new(*sums) + frames[frame] * F32x4::new(weights)).lanes();
                    },
                );
            }
            for (sample, index) in rest.iter().zip(4 * blocks.len()..) {
                for (frame, sample) in sample.lanes().into_iter().enumerate() {
                    sums[frame * hop + index] += sample * self.weights[index];
                }
            }
        }
    }
}
