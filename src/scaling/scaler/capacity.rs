//! Refusing a fit of percentiles at its first batch, where it would pass the limit only after much work.

use super::options::StatelessScaler;
use crate::error::{Result, fail};
use crate::limits;
use crate::tensor::TensorRef;

/// The marks to allow for in the sketch of any number of values, and of any number of bytes.
const MARKS: usize = 4096;
const MARKS_OF_BYTES: usize = 256;
/// A batch on its own with up to this many samples may be all that there is, as in a median of a few frames.
const FEW_SAMPLES: usize = 256;

impl StatelessScaler {
    /// Requires room for this many `batches` like the first, or for any number of them.
    pub fn check_capacity(&self, first: &TensorRef, batches: Option<usize>) -> Result<()> {
        self.check_room_for(first, |samples| batches.map(|batches| batches.saturating_mul(samples)))
    }

    /// The same for a batch that is added on its own. Unless its samples are few, any number more may follow.
    pub fn check_partial_capacity(&self, batch: &TensorRef) -> Result<()> {
        self.check_room_for(batch, |samples| (samples <= FEW_SAMPLES).then_some(samples))
    }

    /// `total` gives all the samples of the fit, if they are known, from those of the batch.
    fn check_room_for(&self, batch: &TensorRef, total: impl Fn(usize) -> Option<usize>) -> Result<()> {
        if !self.has_state() || !self.uses_percentiles() {
            return Ok(());
        }
        let features = self.statistics_dims(batch.dims)?.iter().product::<usize>().max(1);
        let most = if batch.dtype.size() == 1 { MARKS_OF_BYTES } else { MARKS };
        let (each, limit) = (total(batch.count() / features).unwrap_or(most).min(most), limits::STATISTICS);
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
