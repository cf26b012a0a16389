//! Dataset statistics, and how they grow.

use bytemuck::cast_slice_mut;

use super::options::{Scaler, same_number};
use crate::buffer::{Input, Scratch, zeroed};
use crate::data::Value;
use crate::error::{Result, fail};
use crate::kernel::moments::Summary;
use crate::statistics::{AxisSet, Gatherer, Reader, Table, Tiling, Workspace, not_finite};
use crate::tensor::{Dims, Tensor};

/// Dataset statistics that stay where the caller keeps them.
pub struct State<'a> {
    /// The data's dims, with 1 for each reduced axis.
    pub dims: Vec<usize>,
    /// False if they came from a state dict, which has no counts. Each count is then 1.
    pub counted: bool,
    /// A [`Summary`] for each position in `dims`.
    pub summaries: &'a dyn Input,
}

/// New dataset statistics, with the fields of a [`State`].
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "they are documented on State")]
pub struct Fit {
    pub dims: Vec<usize>,
    pub counted: bool,
    pub summaries: Vec<Summary>,
}

impl From<Fit> for Value {
    #[inline(never)]
    fn from(fit: Fit) -> Self {
        let summaries = Self::Floats(bytemuck::cast_vec(fit.summaries));
        Self::object([("dims", dims_value(&fit.dims)), ("counted", fit.counted.into()), ("summaries", summaries)])
    }
}

/// Dims as a list.
#[inline(never)]
pub(super) fn dims_value(dims: &[usize]) -> Value {
    Value::list(dims.iter().copied())
}

impl State<'_> {
    /// Reads summaries from the one at `start`.
    pub(super) fn read(&self, start: usize, into: &mut [Summary]) {
        self.summaries.read(start * size_of::<Summary>(), cast_slice_mut(into));
    }

    /// Reads them all.
    #[inline(never)]
    pub(super) fn whole(&self) -> Result<Vec<Summary>> {
        let mut summaries = zeroed(self.dims.iter().product())?;
        self.read(0, &mut summaries);
        Ok(summaries)
    }

    /// Reads them all, provided that each has seen a value.
    #[inline(never)]
    pub(super) fn complete(&self) -> Result<Vec<Summary>> {
        let summaries = self.whole()?;
        if let Some(index) = summaries.iter().position(|summary| summary.count == 0.0) {
            self.unfitted(index)?;
        }
        Ok(summaries)
    }

    #[cold]
    pub(super) fn unfitted(&self, index: usize) -> Result<()> {
        fail!(NotFitted, "statistic {index} of {} is not fitted: it has seen only nodata", Dims(&self.dims))
    }

    /// Requires that `dims`, which errors call `name`, reduce to those of the fit.
    #[inline(never)]
    pub(super) fn check_dims(&self, name: &str, dims: &[usize], reduced: AxisSet) -> Result<()> {
        if reduced.reduce(dims) == self.dims { Ok(()) } else { self.disagree(name, dims) }
    }

    /// The axes of `tensor` that each statistic is repeated along, given those of the fit's own dims.
    ///
    /// As in torch, the two shapes are lined up at their last axes, and an axis that either lacks has a length of 1.
    pub(super) fn broadcast_over(&self, tensor: &Tensor, repeated: AxisSet) -> Result<AxisSet> {
        let mut along = AxisSet::ALL;
        for (from_end, (own_axis, &len)) in self.dims.iter().enumerate().rev().enumerate() {
            let axis = tensor.dims.len().checked_sub(from_end + 1);
            if !repeated.has(own_axis) {
                if axis.map_or(1, |axis| tensor.dims[axis]) != len {
                    self.disagree(tensor.name, &tensor.dims)?;
                }
                along = axis.map_or(along, |axis| along.without(axis));
            }
        }
        Ok(along)
    }

    #[cold]
    fn disagree(&self, name: &str, dims: &[usize]) -> Result<()> {
        let (given, fitted) = (Dims(dims), Dims(&self.dims));
        fail!(InvalidArgument, "{name} has dims {given}, which disagree with the fitted statistics of dims {fitted}")
    }

    #[inline(never)]
    fn check_counted(&self) -> Result<()> {
        if !self.counted {
            fail!(InvalidArgument, "a fit from a state dict has no count, so it cannot be extended or merged");
        }
        Ok(())
    }
}

/// Requires a fit.
#[inline(never)]
pub(super) fn fitted<'s, 'a>(state: Option<&'s State<'a>>) -> Result<&'s State<'a>> {
    let Some(state) = state else {
        fail!(NotFitted, "this Scaler is not fitted; call fit, partialFit or loadStateDict first");
    };
    Ok(state)
}

impl Scaler {
    /// The statistics of `state` and `batch` together, or none if the batch has nothing to add.
    pub fn extend(&self, state: Option<&State>, batch: &Tensor, scratch: &mut Scratch) -> Result<Option<Fit>> {
        if !self.has_state() {
            return Ok(None);
        }
        state.map_or(Ok(()), State::check_counted)?;
        let reduced = self.reduced(&batch.dims)?;
        let dims = reduced.reduce(&batch.dims);
        let mut summaries = match state {
            Some(state) => state.check_dims(batch.name, &batch.dims, reduced).and_then(|()| state.whole())?,
            None => zeroed(Table::count(&batch.name, &dims)?)?,
        };
        let (tiling, measure) = (Tiling::new(&batch.dims, reduced), self.measure());
        let space = &mut Workspace::new(&tiling, scratch)?;
        let (mut reader, mut gatherer) = (Reader::new(batch, self.nodata, space), Gatherer::new(measure, space));
        let mut grew = false;
        for block in tiling.blocks() {
            let more = gatherer.gather(&block, &mut reader);
            for (summary, &more) in summaries[block.groups.clone()].iter_mut().zip(more) {
                summary.merge(more, measure);
                grew |= more.count > 0.0;
                if !summary.is_finite() {
                    not_finite(&block, &tiling, &mut reader)?;
                }
            }
        }
        Ok(grew.then_some(Fit { dims, counted: true, summaries }))
    }

    /// The statistics of `state` and of another scaler's together, or none if that one has nothing to add.
    pub fn merge(&self, state: Option<&State>, other: &Self, theirs: Option<&State>) -> Result<Option<Fit>> {
        let same_nodata = match (self.nodata, other.nodata) {
            (Some(a), Some(b)) => same_number(a, b),
            (a, b) => a == b,
        };
        let same_axes = match theirs {
            Some(theirs) if theirs.counted => self.reduced(&theirs.dims)? == other.reduced(&theirs.dims)?,
            _ => true,
        };
        let (same_statistic, same_normtype) = (self.statistic == other.statistic, self.normtype == other.normtype);
        let options =
            [("statistic", same_statistic), ("normtype", same_normtype), ("nodata", same_nodata), ("axes", same_axes)];
        if let Some((option, _)) = options.iter().find(|(_, same)| !same) {
            fail!(InvalidArgument, "other must have the same options.{option} as this Scaler, but it differs");
        }
        state.map_or(Ok(()), State::check_counted)?;
        let Some(theirs) = theirs else { return Ok(None) };
        theirs.check_counted()?;
        let mut summaries = theirs.whole()?;
        if let Some(state) = state {
            state.check_dims("other", &theirs.dims, AxisSet::default())?;
            for (summary, &ours) in summaries.iter_mut().zip(&state.whole()?) {
                summary.merge(ours, self.measure());
                if !summary.is_finite() || summary.count.is_infinite() {
                    fail!(InvalidArgument, "the merged statistics must be finite, but they overflow float64");
                }
            }
        }
        Ok(Some(Fit { dims: theirs.dims.clone(), counted: true, summaries }))
    }
}
