//! The mel filter bank: triangular filters over the bins of a spectrum.

use crate::base::error::{Result, fail};
use crate::simd::F64x2;

/// A sparse filter bank, which stores only the weights that are not 0. A bin lies in two triangles at most.
pub struct FilterBank {
    /// Each filter's first bin, and its weights from there on.
    triangles: Vec<(usize, Vec<f64>)>,
}

impl FilterBank {
    /// Filter `i` rises from `corners[i]` to 1 at the next corner, and falls to 0 at the one after. `bins` are the
    /// frequencies of the FFT's bins, in the same unit. With `unit_area` (Slaney's norm), each triangle is scaled to an
    /// area of 1.
    pub fn new(corners: &[f64], bins: &[f64], unit_area: bool) -> Result<Self> {
        if !corners.is_sorted_by(|low, high| low < high) {
            fail!(InvalidArgument, "`n_mels` is {}, too many for so narrow a range of frequencies", corners.len() - 2);
        }
        let triangle = |corners: &[f64]| {
            let (left, peak, right) = (corners[0], corners[1], corners[2]);
            let (first, end) = (bins.partition_point(|&bin| bin <= left), bins.partition_point(|&bin| bin < right));
            let height = if unit_area { 2.0 / (right - left) } else { 1.0 };
            let weight = |bin: &f64| height * ((bin - left) / (peak - left)).min((right - bin) / (right - peak));
            (first, bins[first..end].iter().map(weight).collect())
        };
        Ok(Self { triangles: corners.windows(3).map(triangle).collect() })
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// Writes each filter's weighted sum of `spectrum`.
    pub fn apply(&self, spectrum: &[F64x2], into: &mut [F64x2]) {
        for ((first, weights), sum) in self.triangles.iter().zip(into) {
            let terms = spectrum[*first..].iter().zip(weights);
            *sum = terms.fold(F64x2::splat(0.0), |sum, (&bin, &weight)| sum + bin * F64x2::splat(weight));
        }
    }
}
