//! The way back from complex frames to samples, by overlap-add.

use num_complex::Complex;

use super::analyser::Analyser;
use crate::simd::{F64x2, zip_in_place};

impl Analyser {
    /// Adds the windowed inverse of each frame to `sums`, a hop after the one before. `series` has a row of frames
    /// for each bin. `frames` is scratch memory for the samples of two.
    pub fn overlap_add(&self, series: &[[f32; 2]], sums: &mut [f32], frames: &mut [f32], work: &mut [F64x2]) {
        let (len, hop, count) = (self.framing.len, self.framing.hop, series.len() / self.fft.bins());
        let (work, scale) = (&mut work[..self.fft.work_len()], F64x2::splat(1.0 / len as f64));
        for pair in (0..count).step_by(2) {
            // As on the way there, an odd last frame is put in both lanes.
            let lanes = [pair, (pair + 1).min(count - 1)];
            let samples = self.fft.inverse(work, |bin| {
                let [first, second] = [series[bin * count + lanes[0]], series[bin * count + lanes[1]]];
                Complex::new(F64x2::widen([first[0], second[0]]), F64x2::widen([first[1], second[1]]))
            });
            let (first, second) = frames.split_at_mut(len);
            for ((first, second), (&sample, &weight)) in
                first.iter_mut().zip(second).zip(samples.iter().zip(&self.window))
            {
                [*first, *second] = (sample * (F64x2::splat(weight) * scale)).narrow();
            }
            for (frame, samples) in (pair..count).zip(frames.chunks(len)) {
                zip_in_place(&mut sums[frame * hop..][..len], samples, |sum, sample| sum + sample);
            }
        }
    }
}
