//! Resizing the last two axes of a tensor.

use ndarray::{Array, ArrayRef, Dimension};

use super::job::Job;
use super::resampler::{Method, Resampler, resampled};
use super::separable::Separable;
use super::sink::Store;
use crate::base::array::Element;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::tensor::TensorRef;
use crate::kernel::weights::{Axis, Convention, Filter, Library, Table, float_tables};

/// How [`interpolate`] resizes. The default is `F.interpolate(tensor, size, mode="bilinear")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InterpolateOptions {
    /// [`Library::TorchF32`], or [`Library::OpenCvF32`]. All work is in floats, so [`Library::OpenCv`] is the same.
    pub like: Library,
    /// Nearest, nearest-exact, bilinear, bicubic or area.
    pub filter: Filter,
    /// For torch's bilinear and bicubic filters: whether the kernel widens when downscaling, to prevent aliasing.
    pub antialias: bool,
    /// For the same: whether the centres of the corner samples stay in place, rather than their outer edges.
    pub align_corners: bool,
}

impl Default for InterpolateOptions {
    fn default() -> Self {
        Self { like: Library::TorchF32, filter: Filter::Bilinear, antialias: false, align_corners: false }
    }
}

impl InterpolateOptions {
    /// Refuses combinations that the libraries do not support.
    pub(crate) fn convention(&self) -> Result<Convention> {
        let Self { like, filter, antialias, align_corners } = *self;
        if !matches!(like, Library::TorchF32 | Library::OpenCv | Library::OpenCvF32) {
            fail!(InvalidArgument, "`options.like` must be 'torch-f32', 'opencv' or 'opencv-f32', but is '{like}'");
        }
        let is_smooth = matches!(filter, Filter::Bilinear | Filter::Bicubic);
        if !(is_smooth || filter.is_nearest() || filter == Filter::Area) {
            let filters = "'nearest', 'nearest-exact', 'bilinear', 'bicubic', 'area'";
            fail!(InvalidArgument, "`options.filter` must be one of {filters}, but is '{filter}'");
        }
        if (antialias || align_corners) && !(is_smooth && like == Library::TorchF32) {
            let option = if antialias { "antialias" } else { "align_corners" };
            let rule = "is only for 'bilinear' and 'bicubic' of 'torch-f32'";
            fail!(InvalidArgument, "`options.{option}` {rule}, not for '{filter}' of '{like}'");
        }
        Ok(Convention { library: like, filter, antialias, align_corners })
    }
}

/// Resizes the last two axes of a tensor.
///
/// The result has any element type `U`. The nearest filters copy elements, and the others work in float32. For an
/// integer `U`, results are rounded and saturated.
///
/// ```
/// use tensorprep::ndarray::{Array2, array};
/// use tensorprep::{InterpolateOptions, Size, interpolate};
///
/// let wider: Array2<f32> = interpolate(&array![[0_u8, 8]], Size::new(4, 1), &InterpolateOptions::default())?;
/// assert_eq!(wider, array![[0.0, 2.0, 6.0, 8.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn interpolate<U: Element, T: Element, D: Dimension>(
    tensor: &ArrayRef<T, D>,
    size: Size,
    options: &InterpolateOptions,
) -> Result<Array<U, D>> {
    resampled(tensor, |tensor| Resampler::interpolate(tensor, size, options, Store::Values(U::DTYPE)))
}

impl<'a> Resampler<'a> {
    /// Prepares an [`interpolate`].
    pub fn interpolate(tensor: &TensorRef<'a>, size: Size, options: &InterpolateOptions, store: Store) -> Result<Self> {
        let convention = options.convention()?;
        size.check(&"size", limits::SIDE)?;
        let job = Job::new(tensor, size.rect(), options.filter, store, 0.0)?;
        let tables = float_tables(convention, &Axis::of(job.input, size, size.rect()));
        Self::separable(job, tables)
    }

    /// Prepares a resize by the given horizontal and vertical weight `tables`, which must read only inside the tensor.
    pub(crate) fn by_tables(tensor: &TensorRef<'a>, tables: [Table; 2], filter: Filter, store: Store) -> Result<Self> {
        let size = Size::new(tables[0].windows.len(), tables[1].windows.len());
        Self::separable(Job::new(tensor, size.rect(), filter, store, 0.0)?, tables)
    }

    fn separable(job: Job<'a>, tables: [Table; 2]) -> Result<Self> {
        let method = Method::Separable(Separable::new(&job, tables, [0; 2], job.output)?);
        Ok(Self { job, method })
    }
}
