//! A dataset's statistics, owned or borrowed.

use bytemuck::cast_slice_mut;

use crate::buffer::{Input, check_holds};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::kernel::moments::Summary;
use crate::memory::zeroed;
use crate::scaling::percentiles::{Mark, SketchReader};
use crate::scaling::state_entry::StateEntry;
use crate::scaling::statistics::AxisSet;
use crate::tensor::{Dims, TensorRef};

/// All that a scaler has learnt of a dataset. [`Scaler::with_fit`](crate::Scaler::with_fit) takes it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The data's dims, with 1 for each reduced axis.
    pub dims: Vec<usize>,
    /// False if it came from a state dict, which has no counts. Each count is then 1, and it cannot be added to.
    pub counted: bool,
    /// One for each position in `dims`, in row-major order.
    pub summaries: Vec<Summary>,
    /// For a percentile or a robust scaler that is `counted`: the marks of each summary in turn, whose counts add up to
    /// its own. Otherwise it is empty.
    pub marks: Vec<Mark>,
}

/// A [`Fit`] whose summaries and marks stay where the caller keeps them.
#[derive(Clone, Copy)]
pub struct FitRef<'a> {
    pub(super) dims: &'a [usize],
    pub(super) counted: bool,
    summaries: &'a dyn Input,
    marks: &'a dyn Input,
}

impl<'a> FitRef<'a> {
    /// Takes the fields of a [`Fit`], with the summaries and the marks as their bytes.
    pub fn new(dims: &'a [usize], counted: bool, summaries: &'a dyn Input, marks: &'a dyn Input) -> Result<Self> {
        check_holds("summaries", summaries, StateEntry::count("fit", dims)? * size_of::<Summary>())?;
        Ok(Self { dims, counted, summaries, marks })
    }

    /// See [`Fit::dims`].
    pub fn dims(&self) -> &'a [usize] {
        self.dims
    }

    /// See [`Fit::counted`].
    pub fn is_counted(&self) -> bool {
        self.counted
    }

    /// A copy of all the summaries.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        let mut summaries = zeroed(self.dims.iter().product())?;
        self.read(0, &mut summaries);
        Ok(summaries)
    }

    /// A copy of all the marks.
    pub fn marks(&self) -> Result<Vec<Mark>> {
        let mut marks = zeroed(self.marks.byte_len() / size_of::<Mark>())?;
        self.marks.read(0, cast_slice_mut(&mut marks));
        Ok(marks)
    }

    /// The summaries, provided that each has seen a value.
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

    /// The axes of `tensor` that each statistic is repeated along, given those among the fit's own dims.
    ///
    /// As in torch, the two shapes are lined up at their last axes, and an axis that either lacks has a length of 1.
    pub(super) fn broadcast_over(&self, tensor: &TensorRef, repeated: AxisSet) -> Result<AxisSet> {
        let mut along = AxisSet::ALL;
        for (from_end, (own_axis, &len)) in self.dims.iter().enumerate().rev().enumerate() {
            let axis = tensor.dims.len().checked_sub(from_end + 1);
            if !repeated.has(own_axis) {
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

    /// The error for needing a statistic that no value has gone into.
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
    const NONE: &[Mark] = &[];
    SketchReader::new(fit.map_or(&NONE, |fit| fit.marks))
}

/// Requires a fit.
pub(super) fn fitted(fit: Option<FitRef>) -> Result<FitRef> {
    let Some(fit) = fit else {
        fail!(NotFitted, "this Scaler is not fitted; call `fit`, `partial_fit` or `load_state_dict` first");
    };
    Ok(fit)
}
