//! The short-time Fourier transform and the filter bank: window each frame, take its spectrum, and sum that into bands.

use bytemuck::cast_slice_mut;

use super::fft::RealFft;
use super::filter_bank::FilterBank;
use super::framing::Framing;
use super::kaldi_steps::KaldiSteps;
use super::lanes::{deinterleave, interleave};
use crate::simd::F64x2;

pub struct Analyser {
    pub framing: Framing,
    /// A weight for each sample of a frame.
    pub window: Vec<f64>,
    /// It may be longer than a frame, which is then zero-padded.
    pub(super) fft: RealFft<F64x2>,
    /// The exponent of the magnitudes. Without one, each bin is a real and an imaginary part.
    pub power: Option<f64>,
    /// Without one, the bins are the bands.
    pub(super) filters: Option<FilterBank>,
    pub(super) kaldi: Option<KaldiSteps>,
}

impl Analyser {
    /// The number of values for each frame.
    pub fn values(&self) -> usize {
        let energy = self.kaldi.as_ref().is_some_and(|kaldi| kaldi.energy.is_some());
        let bands = self.filters.as_ref().map_or(self.fft.bins(), FilterBank::len) + usize::from(energy);
        if self.power.is_some() { bands } else { 2 * bands }
    }

    pub fn has_filters(&self) -> bool {
        self.filters.is_some()
    }

    /// The length of the scratch buffer that `run` needs.
    pub fn work_len(&self) -> usize {
        self.values() + self.fft.bins() + self.fft.work_len()
    }

    /// Fills `rows` with the values of one frame after another. The first frame is at the start of `samples`.
    pub fn run(&self, samples: &[f32], rows: &mut [f32], work: &mut [F64x2]) {
        let (&Framing { len, hop, .. }, width) = (&self.framing, self.values());
        let (values, work) = work[..self.work_len()].split_at_mut(width);
        for (pair, rows) in rows.chunks_mut(2 * width).enumerate() {
            // Two frames are computed at once, one in each lane. An odd last frame is put in both.
            let frames = [0, rows.len() / width - 1].map(|lane| &samples[(2 * pair + lane) * hop..][..len]);
            self.compute_values(frames, values, work);
            match rows.split_at_mut(width) {
                (only, []) => only.iter_mut().zip(&*values).for_each(|(only, pair)| [*only, _] = pair.narrow()),
                (first, second) => deinterleave(values, [first, second]),
            }
            if let Some(kaldi) = &self.kaldi {
                rows.chunks_mut(width).for_each(|row| kaldi.finish(row));
            }
        }
    }

    /// Writes the values of two frames. Kaldi's energy, if that is a band, comes last.
    fn compute_values(&self, [first, second]: [&[f32]; 2], values: &mut [F64x2], work: &mut [F64x2]) {
        // Skip the FFT for silence. Whisper's input is zero-padded to 30 seconds, so most of it often is.
        if first.iter().chain(second).all(|&sample| sample == 0.0) {
            return values.fill(F64x2::splat(0.0));
        }
        let (bins, work) = work.split_at_mut(self.fft.bins());
        let (frame, padding) = work[..self.fft.len()].split_at_mut(first.len());
        if let Some(kaldi) = &self.kaldi {
            let samples = first.iter().zip(second).map(|(&first, &second)| F64x2::widen([first, second]));
            frame.iter_mut().zip(samples).for_each(|(slot, sample)| *slot = sample);
            kaldi.prepare(frame, &self.window, values.last_mut().filter(|_| kaldi.energy.is_some()));
        } else {
            interleave([first, second], &self.window, frame);
        }
        padding.fill(F64x2::splat(0.0));

        match (self.power, &self.filters) {
            (None, _) => self.fft.forward(work, cast_slice_mut(values), |bin| bin),
            (Some(power), None) => self.magnitudes(power, work, values),
            (Some(power), Some(filters)) => {
                self.magnitudes(power, work, bins);
                filters.apply(bins, values);
            }
        }
    }

    /// The magnitudes, to a `power`, of the frame at the start of `work`.
    fn magnitudes(&self, power: f64, work: &mut [F64x2], bins: &mut [F64x2]) {
        self.fft.forward(work, bins, |bin| bin.re * bin.re + bin.im * bin.im);
        if power == 1.0 {
            bins.iter_mut().for_each(|bin| *bin = bin.sqrt());
        } else if power != 2.0 {
            bins.iter_mut().for_each(|bin| *bin = F64x2::new(bin.lanes().map(|bin| libm::pow(bin, power / 2.0))));
        }
    }
}
