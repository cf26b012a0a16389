//! Failing early: a percentile fit whose sketches could outgrow the limit is refused at its first batch.

use super::options::StatelessScaler;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::tensor::TensorRef;

/// The entries budgeted for one sketch of any number of values, and for one of 8-bit values.
const SKETCH_ENTRIES: usize = 4096;
const SKETCH_ENTRIES_8_BIT: usize = 256;
/// A `partial_fit` batch with up to this many samples may be the whole dataset, as in a median of a few frames.
const FEW_SAMPLES: usize = 256;

impl StatelessScaler {
    /// Requires room for this many `batches` of the size of the first, or with `None` for any number.
    pub fn check_capacity(&self, first: &TensorRef, batches: Option<usize>) -> Result<()> {
        self.check_room_for(first, |samples| batches.map(|batches| batches.saturating_mul(samples)))
    }

    /// The same for a `partial_fit` batch. Unless it has few samples, any number more are assumed to follow.
    pub fn check_partial_capacity(&self, batch: &TensorRef) -> Result<()> {
        self.check_room_for(batch, |samples| (samples <= FEW_SAMPLES).then_some(samples))
    }

    /// `total` estimates the samples of the whole fit from those of the batch. `None` is unbounded.
    fn check_room_for(&self, batch: &TensorRef, total: impl Fn(usize) -> Option<usize>) -> Result<()> {
        if !self.has_state() || !self.uses_percentiles() {
            return Ok(());
        }
        let features = self.statistics_dims(batch.dims)?.iter().product::<usize>().max(1);
        let budget = if batch.dtype.size() == 1 { SKETCH_ENTRIES_8_BIT } else { SKETCH_ENTRIES };
        let (each, limit) = (total(batch.count() / features).unwrap_or(budget).min(budget), limits::STATISTICS);
        if features.saturating_mul(each) > limit {
            fail!(
                TooLarge,
                "percentiles of {features} features keep up to {each} values each, past the limit of {limit} in all; \
                 fit at most {} features at a time, or give `fit` a list of batches with at most {} samples in all",
                limit / each,
                limit / features
            );
        }
        Ok(())
    }
}
