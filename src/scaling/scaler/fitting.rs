//! Incremental fitting: adding a batch, or merging another scaler's fit.

use super::fit::{Fit, FitRef, sketches_of};
use super::options::StatelessScaler;
use crate::base::error::{Result, fail};
use crate::base::memory::{Scratch, zeroed};
use crate::base::tensor::TensorRef;
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{self, SketchStore, Sketcher, store_sketch};
use crate::scaling::state_entry::StateEntry;
use crate::scaling::statistics::{Reader, Summarizer, Traversal, Workspace, fail_non_finite};

impl StatelessScaler {
    /// `fit` updated with `batch`, or `None` if the batch has no valid value. The new sketches are written to `store`.
    ///
    /// `nodata` is the batch's own, such as a raster's. It is skipped, and so is the scaler's.
    pub fn extend(
        &self,
        fit: Option<FitRef>,
        batch: &TensorRef,
        nodata: Option<f64>,
        store: &mut dyn SketchStore,
        scratch: &mut Scratch,
    ) -> Result<Option<Fit>> {
        if !self.has_state() {
            return Ok(None);
        }
        fit.as_ref().map_or(Ok(()), FitRef::check_counted)?;
        let dims = self.statistics_dims(batch.dims)?;
        let mut summaries = match fit {
            Some(fit) if fit.dims != dims => return Err(fit.disagrees_with(batch.name, batch.dims)),
            Some(fit) => fit.summaries()?,
            None if dims.contains(&0) => return Ok(None),
            None => zeroed(StateEntry::count(batch.name, &dims)?)?,
        };
        let traversal = Traversal::new(batch.dims, self.reduced(batch.dims)?);
        let space = &mut Workspace::new(&traversal, scratch)?;
        let mut reader = Reader::new(batch, self.options.nodata, space).with_nodata(nodata);
        let mut summarizer = Summarizer::new(self.summary_kind(), space);
        let mut sketcher = Sketcher::new(&traversal, summaries.len());
        let (mut earlier, mut grew) = (sketches_of(fit), false);
        for block in traversal.blocks() {
            let summaries = &mut summaries[block.groups.clone()];
            if self.uses_percentiles() {
                let sketches = summaries.iter().map(|summary| earlier.read(summary.count)).collect::<Result<_>>()?;
                for (summary, sketch) in summaries.iter_mut().zip(sketcher.sketch(&block, &mut reader, sketches)?) {
                    let before = std::mem::replace(summary, self.summary_of(&sketch));
                    grew |= summary.count > before.count;
                    store_sketch(store, &sketch)?;
                }
            } else {
                for (summary, &more) in summaries.iter_mut().zip(summarizer.summarize(&block, &mut reader)) {
                    summary.merge(more, self.summary_kind());
                    grew |= more.count > 0.0;
                }
            }
            if !summaries.iter().all(Summary::is_finite) {
                fail_non_finite(&block, &traversal, &mut reader)?;
            }
        }
        Ok(grew.then_some(Fit { dims, counted: true, summaries, sketches: Vec::new() }))
    }

    /// `fit` merged with another scaler's, or `None` if that one is not fitted. The new sketches are written to
    /// `store`.
    pub fn merge(
        &self,
        fit: Option<FitRef>,
        other: &Self,
        theirs: Option<FitRef>,
        store: &mut dyn SketchStore,
    ) -> Result<Option<Fit>> {
        if let Some(option) = self.mismatched_option(other, theirs)? {
            fail!(InvalidArgument, "`other` must have the same `options.{option}` as this Scaler, but it differs");
        }
        fit.as_ref().map_or(Ok(()), FitRef::check_counted)?;
        let (mut our_sketches, mut their_sketches) = (sketches_of(fit), sketches_of(theirs));
        let Some(theirs) = theirs else { return Ok(None) };
        theirs.check_counted()?;
        let more = theirs.summaries()?;
        let mut summaries = match fit {
            Some(fit) if fit.dims != theirs.dims => return Err(fit.disagrees_with("other", theirs.dims)),
            Some(fit) => fit.summaries()?,
            None => zeroed(more.len())?,
        };
        for (summary, &theirs) in summaries.iter_mut().zip(&more) {
            let mut both = theirs;
            if self.uses_percentiles() {
                let (ours, theirs) = (our_sketches.read(summary.count)?, their_sketches.read(theirs.count)?);
                let sketch = percentiles::merge(&ours, &theirs, more.len())?;
                both = self.summary_of(&sketch);
                store_sketch(store, &sketch)?;
            } else {
                both.merge(*summary, self.summary_kind());
            }
            if !both.is_finite() || both.count.is_infinite() {
                fail!(InvalidArgument, "the merged statistics must be finite, but they overflow float64");
            }
            *summary = both;
        }
        Ok(Some(Fit { dims: theirs.dims.into(), counted: true, summaries, sketches: Vec::new() }))
    }

    /// The first option that makes another scaler's statistics incompatible with ours.
    fn mismatched_option(&self, other: &Self, their_fit: Option<FitRef>) -> Result<Option<&str>> {
        let (ours, theirs) = (&self.options, &other.options);
        let both_nan = ours.nodata.is_some_and(f64::is_nan) && theirs.nodata.is_some_and(f64::is_nan);
        let same_axes = match their_fit {
            _ if ours.along.is_some() || theirs.along.is_some() => ours.along == theirs.along,
            Some(fit) if fit.counted => self.reduced(fit.dims)? == other.reduced(fit.dims)?,
            _ => true,
        };
        let options = [
            ("statistic", ours.statistic == theirs.statistic),
            ("normtype", ours.normtype == theirs.normtype),
            ("nodata", ours.nodata == theirs.nodata || both_nan),
            ("axes", same_axes),
        ];
        Ok(options.iter().find(|(_, same)| !same).map(|(option, _)| *option))
    }
}
