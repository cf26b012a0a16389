//! The short-time Fourier transform and the filter bank: window each frame, take its power spectrum, and sum that into
//! bands.

use super::fft::PowerSpectrum;
use super::filter_bank::FilterBank;
use super::framing::Framing;
use super::kaldi_steps::KaldiSteps;
use crate::simd::F64x2;

pub struct Analyser {
    pub framing: Framing,
    /// A weight for each sample of a frame.
    pub(super) window: Vec<f64>,
    /// The FFT may be longer than a frame, which is then zero-padded.
    pub(super) spectrum: PowerSpectrum,
    /// The exponent of the magnitudes.
    pub power: f64,
    pub(super) filters: FilterBank,
    pub(super) kaldi: Option<KaldiSteps>,
}

impl Analyser {
    /// The number of values for each frame.
    pub fn bands(&self) -> usize {
        self.filters.len() + usize::from(self.kaldi.as_ref().is_some_and(|kaldi| kaldi.energy.is_some()))
    }

    /// The length of the scratch buffer that `run` needs.
    pub fn work_len(&self) -> usize {
        self.bands() + self.spectrum.work_len()
    }

    /// Fills `rows` with the bands of one frame after another. The first frame is at the start of `samples`.
    pub fn run(&self, samples: &[f32], rows: &mut [f32], work: &mut [F64x2]) {
        let (&Framing { len, hop, .. }, bands) = (&self.framing, self.bands());
        let (sums, work) = work[..self.work_len()].split_at_mut(bands);
        for (pair, rows) in rows.chunks_mut(2 * bands).enumerate() {
            // Two frames are computed at once, one in each lane. An odd last frame is put in both.
            let frames = [0, rows.len() / bands - 1].map(|lane| &samples[(2 * pair + lane) * hop..][..len]);
            self.compute_bands(frames, sums, work);
            for (lane, row) in rows.chunks_mut(bands).enumerate() {
                row.iter_mut().zip(&*sums).for_each(|(band, sum)| *band = sum.lanes()[lane] as f32);
                if let Some(kaldi) = &self.kaldi {
                    kaldi.finish(row);
                }
            }
        }
    }

    /// Writes the output of each filter for two frames, followed by Kaldi's energy if that is a band.
    fn compute_bands(&self, [first, second]: [&[f32]; 2], sums: &mut [F64x2], work: &mut [F64x2]) {
        // Skip the FFT for silence. Whisper's input is zero-padded to 30 seconds, so most of it often is.
        if first.iter().chain(second).all(|&sample| sample == 0.0) {
            return sums.fill(F64x2::splat(0.0));
        }
        let (frame, padding) = work[..self.spectrum.len()].split_at_mut(first.len());
        let samples = first.iter().zip(second).map(|(&first, &second)| F64x2::widen([first, second]));
        if let Some(kaldi) = &self.kaldi {
            frame.iter_mut().zip(samples).for_each(|(slot, sample)| *slot = sample);
            kaldi.prepare(frame, &self.window, sums.get_mut(self.filters.len()));
        } else {
            for (slot, (sample, &weight)) in frame.iter_mut().zip(samples.zip(&self.window)) {
                *slot = sample * F64x2::splat(weight);
            }
        }
        padding.fill(F64x2::splat(0.0));

        let bins = self.spectrum.run(work);
        if self.power == 1.0 {
            bins.iter_mut().for_each(|bin| *bin = bin.sqrt());
        } else if self.power != 2.0 {
            bins.iter_mut().for_each(|bin| *bin = F64x2::new(bin.lanes().map(|bin| libm::pow(bin, self.power / 2.0))));
        }
        self.filters.apply(bins, sums);
    }
}
