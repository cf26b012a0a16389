//! Mel-frequency cepstral coefficients: the discrete cosine transform of logarithmic bands.

use std::array::from_fn;
use std::f64::consts::PI;

use bytemuck::cast_slice;

use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::simd::F32x4;

/// The orthonormal DCT-II of the bands.
///
/// ```
/// use tensorprep::{AudioPreprocessor, AudioSpec, Decibels, MelOptions, Mfcc, ndarray::Array1};
///
/// // librosa.feature.mfcc(y=y, sr=22050)
/// let (mel, decibels) = (Some(MelOptions::librosa()), Some(Decibels::librosa(2.0)));
/// let mut prep = AudioPreprocessor::new(AudioSpec { mel, decibels, mfcc: Some(Mfcc::librosa()), ..AudioSpec::at(22_050) })?;
/// assert_eq!(prep.run(&Array1::<f32>::zeros(22_050), 22_050)?.tensor.shape(), [1, 20, 44]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mfcc {
    /// How many coefficients to keep.
    pub n_mfcc: usize,
    /// Above 0, coefficient `n` is multiplied by `1 + lifter / 2 * sin(π n / lifter)`. As in librosa, `n` counts from 1,
    /// but after `fbank` it counts from 0, as in Kaldi.
    pub lifter: f64,
}

impl Mfcc {
    /// torchaudio's defaults.
    pub fn torchaudio() -> Self {
        Self { n_mfcc: 40, lifter: 0.0 }
    }

    /// librosa's defaults.
    pub fn librosa() -> Self {
        Self { n_mfcc: 20, lifter: 0.0 }
    }

    /// The defaults of `torchaudio.compliance.kaldi.mfcc`.
    pub fn kaldi() -> Self {
        Self { n_mfcc: 13, lifter: 22.0 }
    }
}

/// Coefficients that are computed together, in four vectors.
const GROUP: usize = 16;

pub struct Dct {
    bands: usize,
    coefficients: usize,
    /// For each group of coefficients, the weights of each band.
    weights: Vec<[F32x4; GROUP / 4]>,
}

impl Dct {
    pub fn new(Mfcc { n_mfcc, lifter }: Mfcc, bands: usize, is_kaldi: bool) -> Result<Self> {
        check_count(&"n_mfcc", n_mfcc, 1, limits::MELS)?;
        if n_mfcc > bands {
            fail!(InvalidArgument, "`n_mfcc` must be at most the number of bands, {bands}, but is {n_mfcc}");
        }
        Rule::NOT_NEGATIVE.check(&"lifter", lifter)?;
        let scale = |n: usize| {
            let place = (n + usize::from(!is_kaldi)) as f64;
            let lift = if lifter > 0.0 { 1.0 + lifter / 2.0 * f64::sin(PI * place / lifter) } else { 1.0 };
            lift * (if n == 0 { 1.0 } else { 2.0 } / bands as f64).sqrt()
        };
        let mut weights = zeroed::<[F32x4; GROUP / 4]>(n_mfcc.div_ceil(GROUP) * bands)?;
        for (group, weights) in weights.chunks_mut(bands).enumerate() {
            let scales: [f64; GROUP] = from_fn(|lane| scale(group * GROUP + lane));
            for (band, weights) in weights.iter_mut().enumerate() {
                let cosine = |n: usize| f64::cos(PI * (band as f64 + 0.5) * n as f64 / bands as f64);
                let lanes: [f32; GROUP] = from_fn(|lane| (scales[lane] * cosine(group * GROUP + lane)) as f32);
                *weights = bytemuck::cast(lanes);
            }
        }
        Ok(Self { bands, coefficients: n_mfcc, weights })
    }

    /// Replaces rows of bands by the shorter rows of their coefficients, which end up at the start of `rows`.
    pub fn apply(&self, rows: &mut [f32]) {
        let mut result = [[F32x4::splat(0.0); GROUP / 4]; limits::MELS / GROUP];
        for step in 0..rows.len() / self.bands {
            let row = &rows[step * self.bands..][..self.bands];
            for (sums, weights) in result.iter_mut().zip(self.weights.chunks(self.bands)) {
                *sums = row.iter().zip(weights).fold([F32x4::splat(0.0); 4], |[a, b, c, d], (&band, w)| {
                    let band = F32x4::splat(band);
                    [a + band * w[0], b + band * w[1], c + band * w[2], d + band * w[3]]
                });
            }
            let coefficients = &cast_slice(&result)[..self.coefficients];
            rows[step * self.coefficients..][..self.coefficients].copy_from_slice(coefficients);
        }
    }
}
