//! How a dataset's statistics grow: by a batch, or by those of another scaler.

use super::fit::{Fit, FitRef, sketches_of};
use super::options::StatelessScaler;
use crate::error::{Result, fail};
use crate::kernel::moments::Summary;
use crate::memory::{Scratch, zeroed};
use crate::scaling::percentiles::{self, MarkStore, Sketcher, store_sketch};
use crate::scaling::state_entry::StateEntry;
use crate::scaling::statistics::{Reader, Summarizer, Traversal, Workspace, not_finite};
use crate::tensor::TensorRef;

impl StatelessScaler {
    /// The statistics of `fit` and `batch` together, or none if the batch has nothing to add. Their marks go to `marks`.
    ///
    /// `nodata` is the batch's own, such as a raster's. It is left out as the scaler's is.
    pub fn extend(
        &self,
        fit: Option<FitRef>,
        batch: &TensorRef,
        nodata: Option<f64>,
        marks: &mut dyn MarkStore,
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
        let mut summarizer = Summarizer::new(self.measure(), space);
        let mut sketcher = Sketcher::new(&traversal, summaries.len());
        let (mut earlier, mut grew) = (sketches_of(fit), false);
        for block in traversal.blocks() {
            let summaries = &mut summaries[block.groups.clone()];
            if self.uses_percentiles() {
                let sketches = summaries.iter().map(|summary| earlier.read(summary.count)).collect::<Result<_>>()?;
                for (summary, sketch) in summaries.iter_mut().zip(sketcher.sketch(&block, &mut reader, sketches)?) {
                    let before = std::mem::replace(summary, self.summary_of(&sketch));
                    grew |= summary.count > before.count;
                    store_sketch(marks, &sketch)?;
                }
            } else {
                for (summary, &more) in summaries.iter_mut().zip(summarizer.summarize(&block, &mut reader)) {
                    summary.merge(more, self.measure());
                    grew |= more.count > 0.0;
                }
            }
            if !summaries.iter().all(Summary::is_finite) {
                not_finite(&block, &traversal, &mut reader)?;
            }
        }
        Ok(grew.then_some(Fit { dims, counted: true, summaries, marks: Vec::new() }))
    }

    /// The statistics of `fit` and of another scaler's together, or none if that one has nothing to add. Their marks go
    /// to `marks`.
    pub fn merge(
        &self,
        fit: Option<FitRef>,
        other: &Self,
        theirs: Option<FitRef>,
        marks: &mut dyn MarkStore,
    ) -> Result<Option<Fit>> {
        if let Some(option) = self.option_unlike(other, theirs)? {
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
                store_sketch(marks, &sketch)?;
            } else {
                both.merge(*summary, self.measure());
            }
            if !both.is_finite() || both.count.is_infinite() {
                fail!(InvalidArgument, "the merged statistics must be finite, but they overflow float64");
            }
            *summary = both;
        }
        Ok(Some(Fit { dims: theirs.dims.into(), counted: true, summaries, marks: Vec::new() }))
    }

    /// The first option that would have made another scaler's statistics come out differently here.
    fn option_unlike(&self, other: &Self, their_fit: Option<FitRef>) -> Result<Option<&str>> {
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
