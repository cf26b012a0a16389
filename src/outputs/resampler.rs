//! A resize or a warp of the last two axes of a tensor, checked and ready to be written.

use ndarray::{Array, ArrayRef, Dimension};

use super::job::Job;
use super::separable::Separable;
use super::warped::Warped;
use crate::base::array::{Element, shaped_array, with_tensor};
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::Result;
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, TensorRef};

/// [`interpolate`](crate::interpolate), [`map_to_source`](crate::map_to_source) or
/// [`map_from_source`](crate::map_from_source), for a tensor that is read and written in pieces.
///
/// ```
/// use tensorprep::stream::{DType, Resampler, Scratch, Store, TensorRef};
/// use tensorprep::{InterpolateOptions, Size};
///
/// // Two classes, each of one row of two logits.
/// let logits = vec![1.0_f32, 0.0, 0.0, 1.0];
/// let logits = TensorRef::new("logits", DType::Float32, &[2, 1, 2], &logits)?;
/// let resampler = Resampler::interpolate(&logits, Size::new(4, 1), &InterpolateOptions::default(), Store::Argmax)?;
/// let mut labels = vec![0_u16; resampler.dims().iter().product()];
/// resampler.write(&mut labels, &mut Scratch::default())?;
/// assert_eq!(labels, [0, 0, 1, 1]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct Resampler<'a> {
    pub(crate) job: Job<'a>,
    pub(crate) method: Method,
}

/// An axis-aligned resize, or an affine or perspective warp.
pub(crate) enum Method {
    Separable(Separable),
    Warped(Warped),
}

impl Resampler<'_> {
    /// The result's dims.
    pub fn dims(&self) -> &[usize] {
        &self.job.dims
    }

    /// The result's element type.
    pub fn dtype(&self) -> DType {
        self.job.store.dtype()
    }

    /// Writes every element of the result.
    pub fn write(&self, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        check_byte_len("output", output, self.job.plane_start(self.job.planes()) * self.job.store.dtype().size())?;
        match &self.method {
            Method::Separable(separable) => separable.run(&self.job, output, scratch),
            Method::Warped(warped) => warped.run(&self.job, output, scratch),
        }
    }
}

impl std::fmt::Debug for Resampler<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resampler").field("dims", &self.dims()).field("store", &self.job.store).finish_non_exhaustive()
    }
}

/// Runs the resampler that `prepare` makes for `tensor`, into a new array. `E` must have as many axes as the result.
pub(super) fn resampled<T: Element, D: Dimension, U: Element, E: Dimension>(
    tensor: &ArrayRef<T, D>,
    prepare: impl for<'a> FnOnce(&TensorRef<'a>) -> Result<Resampler<'a>>,
) -> Result<Array<U, E>> {
    with_tensor("tensor", tensor, |tensor| {
        let resampler = prepare(tensor)?;
        shaped_array(resampler.dims(), |output| resampler.write(output, &mut Scratch::default()))
    })
}
