//! A dataset's statistics, owned or borrowed.

use bytemuck::cast_slice_mut;

use crate::base::buffer::{Input, check_byte_len};
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::base::memory::zeroed;
use crate::base::tensor::{Dims, TensorRef};
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{SketchEntry, SketchReader};
use crate::scaling::state_entry::StateEntry;
use crate::scaling::statistics::AxisSet;

/// The fitted state of a scaler. [`Scaler::with_fit`](crate::Scaler::with_fit) restores it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The data's dims, with 1 for each reduced axis.
    pub dims: Vec<usize>,
    /// False if it came from a state dict, which has no sample counts. Each count is then 1, and it cannot be extended.
    pub counted: bool,
    /// One for each position in `dims`, in row-major order.
    pub summaries: Vec<Summary>,
    /// For a `counted` percentile or robust scaler, the quantile sketches of all features, concatenated. The counts in
    /// each sketch add up to its summary's. Otherwise it is empty.
    pub sketches: Vec<SketchEntry>,
}

/// A borrowed [`Fit`], whose summaries and sketches stay in the caller's buffers.
#[derive(Clone, Copy)]
pub struct FitRef<'a> {
    pub(crate) dims: &'a [usize],
    pub(crate) counted: bool,
    summaries: &'a dyn Input,
    sketches: &'a dyn Input,
}

impl<'a> FitRef<'a> {
    /// Takes the fields of a [`Fit`], with the summaries and the sketches as raw bytes.
    pub fn new(dims: &'a [usize], counted: bool, summaries: &'a dyn Input, sketches: &'a dyn Input) -> Result<Self> {
        check_byte_len("summaries", summaries, StateEntry::count("fit", dims)? * size_of::<Summary>())?;
        Ok(Self { dims, counted, summaries, sketches })
    }

    pub(crate) fn summaries(&self) -> Result<Vec<Summary>> {
        let mut summaries = zeroed(self.dims.iter().product())?;
        self.read(0, &mut summaries);
        Ok(summaries)
    }

    pub(crate) fn sketches(&self) -> Result<Vec<SketchEntry>> {
        let mut sketches = zeroed(self.sketches.byte_len() / size_of::<SketchEntry>())?;
        self.sketches.read(0, cast_slice_mut(&mut sketches));
        Ok(sketches)
    }

    /// The summaries, or an error if one has a count of 0.
    pub(super) fn complete_summaries(&self) -> Result<Vec<Summary>> {
        let summaries = self.summaries()?;
        match summaries.iter().position(|summary| summary.count == 0.0) {
            Some(index) => Err(self.only_nodata(index)),
            None => Ok(summaries),
        }
    }

    /// Reads summaries from the one at `start`.
    pub(super) fn read(&self, start: usize, into: &mut [Summary]) {
        self.summaries.read(start * size_of::<Summary>(), cast_slice_mut(into));
    }

    /// The axes of `tensor` that the statistics are broadcast along, given the `broadcast` axes of the fit's own dims.
    ///
    /// As in torch, the shapes are right-aligned, and a missing axis has a length of 1.
    pub(super) fn broadcast_over(&self, tensor: &TensorRef, broadcast: AxisSet) -> Result<AxisSet> {
        let mut along = AxisSet::ALL;
        for (from_end, (own_axis, &len)) in self.dims.iter().enumerate().rev().enumerate() {
            let axis = tensor.dims.len().checked_sub(from_end + 1);
            if !broadcast.has(own_axis) {
                if axis.map_or(1, |axis| tensor.dims[axis]) != len {
                    return Err(self.disagrees_with(tensor.name, tensor.dims));
                }
                along = axis.map_or(along, |axis| along.without(axis));
            }
        }
        Ok(along)
    }

    pub(super) fn check_counted(&self) -> Result<()> {
        if !self.counted {
            fail!(
                InvalidArgument,
                "a fit from a state dict or from given statistics has no count, so it cannot be extended or merged"
            );
        }
        Ok(())
    }

    /// The error for using a statistic whose count is 0.
    pub(super) fn only_nodata(&self, index: usize) -> Error {
        let dims = Dims(self.dims);
        Error::new(
            ErrorKind::NotFitted,
            format_args!("statistic {index} of {dims} is not fitted: it has seen only nodata"),
        )
    }

    /// The error for a tensor, or another fit, of the wrong shape.
    pub(super) fn disagrees_with(&self, name: &str, dims: &[usize]) -> Error {
        let (given, fitted) = (Dims(dims), Dims(self.dims));
        Error::new(
            ErrorKind::InvalidArgument,
            format_args!("{name} has dims {given}, which disagree with the fitted statistics of dims {fitted}"),
        )
    }
}

/// The sketches of a fit, in the order of its summaries. Without a fit they are all empty.
pub(super) fn sketches_of(fit: Option<FitRef>) -> SketchReader {
    const NONE: &[SketchEntry] = &[];
    SketchReader::new(fit.map_or(&NONE, |fit| fit.sketches))
}

pub(super) fn fitted(fit: Option<FitRef>) -> Result<FitRef> {
    let Some(fit) = fit else {
        fail!(NotFitted, "this Scaler is not fitted; call `fit`, `partial_fit` or `load_state_dict` first");
    };
    Ok(fit)
}
