//! Delta features: the derivatives of each band over time.

use crate::audio::spectrum::MelLibrary;
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::simd::F32x4;
use crate::simd::slices::zip_in_place;

/// Derivatives that are appended as more bands: the first, and with an `order` of 2 then the second.
///
/// They are those of `librosa.feature.delta` if the spectrogram is like librosa's. Otherwise they are
/// `torchaudio.functional.compute_deltas`, applied again for the second.
///
/// ```
/// use tensorprep::{AudioPreprocessor, AudioSpec, Deltas, FbankOptions, ndarray::Array1};
///
/// let (fbank, deltas) = (Some(FbankOptions::default()), Some(Deltas::of_order(2)));
/// let mut prep = AudioPreprocessor::new(AudioSpec { fbank, deltas, ..AudioSpec::at(16_000) })?;
/// assert_eq!(prep.run(&Array1::<f32>::zeros(16_000), 16_000)?.tensor.shape(), [1, 98, 3 * 23]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deltas {
    /// 1 or 2.
    pub order: usize,
    /// The steps that one derivative is computed from. By default torchaudio's 5, or librosa's 9.
    pub width: Option<usize>,
    /// Whether the result is only the derivative of this order, as after torchaudio's `ComputeDeltas`.
    pub only: bool,
}

impl Deltas {
    /// The library's default width, appended to the bands.
    pub fn of_order(order: usize) -> Self {
        Self { order, width: None, only: false }
    }
}

pub struct DeltaFilter {
    like: MelLibrary,
    bands: usize,
    /// The steps on each side of the one that a kernel is for.
    radius: usize,
    /// One for each order.
    kernels: Vec<Vec<f32>>,
    only: bool,
}

impl DeltaFilter {
    pub fn new(Deltas { order, width, only }: Deltas, like: MelLibrary, bands: usize) -> Result<Self> {
        if !(1..=2).contains(&order) {
            fail!(InvalidArgument, "`order` must be 1 or 2, but is {order}");
        }
        let is_librosa = like == MelLibrary::Librosa;
        let width = width.unwrap_or(if is_librosa { 9 } else { 5 });
        check_count(&"width", width, 3, limits::DELTA_WIDTH)?;
        if is_librosa && width.is_multiple_of(2) {
            fail!(InvalidArgument, "`width` must be odd for librosa, but is {width}");
        }
        // These are Savitzky-Golay filters: the derivatives of the line, or the parabola, that fits the steps best.
        let radius = (width - 1) / 2;
        let offsets = || (0..=2 * radius).map(|tap| tap as f64 - radius as f64);
        let kernel = |polynomial: &dyn Fn(f64) -> f64, derivative: f64| -> Vec<f32> {
            let norm: f64 = offsets().map(|offset| polynomial(offset).powi(2)).sum();
            offsets().map(|offset| (derivative * polynomial(offset) / norm) as f32).collect()
        };
        let (slope, mean_square) = (kernel(&|x| x, 1.0), (radius * (radius + 1)) as f64 / 3.0);
        let second = if is_librosa { kernel(&|x| x * x - mean_square, 2.0) } else { slope.clone() };
        Ok(Self { like, bands, radius, kernels: [slope, second].into_iter().take(order).collect(), only })
    }

    /// The length of a row with all its deltas.
    pub fn full_width(&self) -> usize {
        self.bands * (1 + self.kernels.len())
    }

    /// The length of a row of the result.
    pub fn width(&self) -> usize {
        if self.only { self.bands } else { self.full_width() }
    }

    /// How many steps to either side can affect a step's deltas.
    pub fn reach(&self) -> u64 {
        2 * self.radius as u64
    }

    /// The fewest steps that the library accepts.
    pub fn min_steps(&self) -> u64 {
        if self.like == MelLibrary::Librosa { self.reach() + 1 } else { 1 }
    }

    /// How many of the first `steps` have deltas that no later step can change.
    pub fn settled_count(&self, steps: u64) -> u64 {
        let passes = if self.like == MelLibrary::Librosa { 1 } else { self.kernels.len() };
        if steps < self.min_steps() { 0 } else { steps.saturating_sub((passes * self.radius) as u64) }
    }

    /// `rows` starts with rows of bands, and has room for them with all their deltas. It ends up starting with the result.
    pub fn apply(&self, rows: &mut [f32]) {
        let (&Self { bands, radius, .. }, width) = (self, self.full_width());
        let steps = rows.len() / width;
        (0..steps).rev().for_each(|step| rows.copy_within(step * bands..(step + 1) * bands, step * width));
        for (order, kernel) in self.kernels.iter().enumerate() {
            for step in 0..steps {
                // At the ends torchaudio repeats the last step. librosa moves the whole kernel inside.
                let (source_column, center) = match self.like {
                    MelLibrary::Torchaudio => (order * bands, step),
                    MelLibrary::Librosa => (0, step.min(steps.saturating_sub(radius + 1)).max(radius)),
                };
                let target = step * width + (order + 1) * bands;
                rows[target..][..bands].fill(0.0);
                for (tap, &weight) in kernel.iter().enumerate() {
                    let source = (center + tap).saturating_sub(radius).min(steps - 1) * width + source_column;
                    let [sums, terms] = rows
                        .get_disjoint_mut([target..target + bands, source..source + bands])
                        .expect("they are different columns");
                    zip_in_place(sums, terms, |sum, term| sum + term * F32x4::splat(weight));
                }
            }
        }
        if self.only {
            (1..=steps).for_each(|end| rows.copy_within(end * width - bands..end * width, (end - 1) * bands));
        }
    }
}
