//! Kaldi's extra steps: DC removal and pre-emphasis before the FFT, and the logarithm and the energy band after it.

use crate::simd::F64x2;

pub struct KaldiSteps {
    pub removes_mean: bool,
    pub preemphasis: f64,
    pub takes_log: bool,
    pub energy: Option<Energy>,
}

/// One more band: the logarithm of a frame's energy.
#[derive(Clone, Copy)]
pub struct Energy {
    /// Whether it is measured before pre-emphasis and the window.
    pub is_raw: bool,
    pub floor: f32,
    /// Whether it is the last band, rather than the first.
    pub is_last: bool,
}

impl KaldiSteps {
    /// Removes the DC offset, and applies pre-emphasis and the window, in place. Writes the frame's `energy` if that is
    /// wanted.
    pub fn prepare(&self, frame: &mut [F64x2], window: &[f64], mut energy: Option<&mut F64x2>) {
        let zero = F64x2::splat(0.0);
        let sum_of_squares = |frame: &[F64x2]| frame.iter().fold(zero, |sum, &sample| sum + sample * sample);
        if self.removes_mean {
            let mean = frame.iter().fold(zero, |sum, &sample| sum + sample) / F64x2::splat(frame.len() as f64);
            frame.iter_mut().for_each(|sample| *sample = *sample - mean);
        }
        if let Some(energy) = energy.take_if(|_| self.energy.is_some_and(|energy| energy.is_raw)) {
            *energy = sum_of_squares(frame);
        }
        let (mut previous, coefficient) = (frame[0], F64x2::splat(self.preemphasis));
        for (sample, &weight) in frame.iter_mut().zip(window) {
            (*sample, previous) = ((*sample - coefficient * previous) * F64x2::splat(weight), *sample);
        }
        if let Some(energy) = energy {
            *energy = sum_of_squares(frame);
        }
    }

    /// Takes the logarithms of a frame's bands and of its energy, which comes last in `row` and is moved to the front
    /// if need be.
    pub fn finish(&self, row: &mut [f32]) {
        let filters = row.len() - usize::from(self.energy.is_some());
        if self.takes_log {
            row[..filters].iter_mut().for_each(|band| *band = libm::logf(band.max(f32::EPSILON)));
        }
        if let Some(Energy { floor, is_last, .. }) = self.energy {
            row[filters] = libm::logf(row[filters].max(f32::EPSILON).max(floor));
            if !is_last {
                row.rotate_right(1);
            }
        }
    }
}
