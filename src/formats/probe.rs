//! Checking a result against the one that Python made of the same generated input.
//!
//! `python/src/tensorprep/_probes.py` records what is read here. Files hold such records, so neither the noise nor the
//! positions may ever change.

use std::ops::Range;

use ndarray::{Array, ArrayRef, Dimension, IntoDimension};

use crate::base::array::{Element, new_array, with_tensor};
use crate::base::buffer::{Buffer, Input};
use crate::base::checks::{Rule, check_length};
use crate::base::error::{Number, Result, fail};
use crate::base::tensor::{Dims, TensorRef};

/// How many elements are read at a time.
const CHUNK: usize = 256;

/// What a Python pipeline made of one input of noise, in under a kilobyte.
///
/// ```
/// use tensorprep::{Probe, Tolerance, ndarray::array};
///
/// let tolerance = Tolerance { largest: 0.5, mean: 0.5 };
/// let probe = Probe { seed: 1, dims: vec![2], values: vec![7.0], means: vec![7.0], tolerance };
/// assert_eq!(probe.compare(&array![7.25_f32, 7.25])?, 0.25);
/// assert!(probe.compare(&array![8.0_f32, 8.0]).is_err());
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// It gives the input, by [`probe_noise`], and the positions of `values`.
    pub seed: u32,
    /// The dims of Python's result.
    pub dims: Vec<usize>,
    /// Some of its elements.
    pub values: Vec<f64>,
    /// The means of this many contiguous runs of about equal length, which together cover the flattened result.
    pub means: Vec<f64>,
    /// How far from `values` and `means` a result may be.
    pub tolerance: Tolerance,
}

/// How far a result may be from a [`Probe`], in the units of its elements.
///
/// ```
/// // Rare ties may round the other way.
/// let levels = tensorprep::Tolerance { largest: 1.0, mean: 0.02 };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The largest absolute error of one value.
    pub largest: f64,
    /// The largest mean absolute error of the values. It also bounds the error of each run's mean.
    pub mean: f64,
}

impl Probe {
    /// Gives the largest difference among the values. Past the tolerance, the error says where and by how much.
    pub fn compare<T: Element, D: Dimension>(&self, tensor: &ArrayRef<T, D>) -> Result<f64> {
        with_tensor("tensor", tensor, |tensor| self.compare_streamed(tensor, self.tolerance))
    }

    /// The same for a tensor that is read in pieces, and any tolerance.
    pub(super) fn compare_streamed(&self, tensor: &TensorRef, tolerance: Tolerance) -> Result<f64> {
        self.check_dims(tensor.dims)?;
        let (count, runs) = (tensor.count(), self.means.len());
        check_length("means", runs, 1, count)?;
        Rule::NOT_NEGATIVE.check(&"tolerance", tolerance.largest + tolerance.mean)?;
        let largest = self.compare_values(tensor, tolerance)?;
        let start = |run: usize| (run as u64 * count as u64 / runs as u64) as usize;
        for (run, &expected) in self.means.iter().enumerate() {
            let comparison = Comparison::in_run(tensor, start(run)..start(run + 1), expected);
            // In a short run, a single value that is within its own bound can move the mean by more.
            if comparison.difference > tolerance.mean + tolerance.largest / comparison.run.len() as f64 {
                return comparison.refuse(&self.dims);
            }
        }
        Ok(largest)
    }

    pub(super) fn check_dims(&self, dims: &[usize]) -> Result<()> {
        if dims != self.dims {
            fail!(Unsupported, "the dims are {}, but Python's are {}", Dims(dims), Dims(&self.dims));
        }
        Ok(())
    }

    fn compare_values(&self, tensor: &TensorRef, tolerance: Tolerance) -> Result<f64> {
        let (mut worst, mut total) = (Comparison::default(), 0.0);
        for (index, &expected) in self.values.iter().enumerate() {
            let place = hash(!self.seed, index) as usize % tensor.count();
            let comparison = Comparison::in_run(tensor, place..place + 1, expected);
            total += comparison.difference;
            if comparison.difference > worst.difference {
                worst = comparison;
            }
        }
        if worst.difference > tolerance.largest || total > tolerance.mean * self.values.len() as f64 {
            return worst.refuse(&self.dims);
        }
        Ok(worst.difference)
    }
}

/// The mean of a run of elements, which may be just one, beside Python's.
#[derive(Default)]
struct Comparison {
    run: Range<usize>,
    mean: f64,
    expected: f64,
    /// Infinite for a NaN, which no comparison would catch.
    difference: f64,
}

impl Comparison {
    fn in_run(tensor: &TensorRef, run: Range<usize>, expected: f64) -> Self {
        let (mut chunk, mut sum) = ([0.0; CHUNK], 0.0);
        for start in run.clone().step_by(CHUNK) {
            let chunk = &mut chunk[..CHUNK.min(run.end - start)];
            tensor.read(start, chunk);
            sum += chunk.iter().sum::<f64>();
        }
        let mean = sum / run.len() as f64;
        Self { run, mean, expected, difference: (mean - expected).abs().min(f64::INFINITY) }
    }

    fn refuse(&self, dims: &[usize]) -> Result<f64> {
        let (mut place, mut rest) = (dims.to_vec(), self.run.start);
        for len in place.iter_mut().rev() {
            (*len, rest) = (rest % *len, rest / *len);
        }
        let what = match self.run.len() {
            1 => format_args!("the value at"),
            _ => format_args!("the mean of a run of values from"),
        };
        let (ours, python, difference) = (Number(self.mean), Number(self.expected), Number(self.difference));
        fail!(Unsupported, "{what} {} is {ours}, but Python's is {python}: a difference of {difference}", Dims(&place))
    }
}

/// The input of a [`Probe`]: the `[H, W, 3]` bytes of a picture, or the bytes of little-endian 16-bit samples.
///
/// ```
/// let picture = tensorprep::probe_noise(1, [480, 640, 3])?;
/// assert_eq!(picture.dim(), (480, 640, 3));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn probe_noise<D: Dimension>(seed: u32, shape: impl IntoDimension<Dim = D>) -> Result<Array<u8, D>> {
    let mut array = new_array(shape)?;
    Noise { seed, bytes: array.len() }.read(0, array.as_slice_mut().unwrap_or_default());
    Ok(array)
}

/// The bytes of [`probe_noise`], computed as they are read.
pub struct Noise {
    pub seed: u32,
    pub bytes: usize,
}

impl Buffer for Noise {
    fn byte_len(&self) -> usize {
        self.bytes
    }
}

impl Input for Noise {
    fn read(&self, offset: usize, into: &mut [u8]) {
        for (byte, index) in into.iter_mut().zip(offset..) {
            *byte = (hash(self.seed, index) >> 24) as u8;
        }
    }
}

/// An integer hash of the seed and the index. It is stateless, so that NumPy can vectorise it.
fn hash(seed: u32, index: usize) -> u32 {
    let x = (index as u32).wrapping_add(seed.wrapping_mul(0x9e37_79b9));
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}
