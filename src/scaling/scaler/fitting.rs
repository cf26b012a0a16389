//! How a dataset's statistics grow: by a batch, or by those of another scaler.

use super::fit::{Fit, FitRef};
use super::options::StatelessScaler;
use crate::error::{Result, fail};
use crate::kernel::moments::Summary;
use crate::memory::{Scratch, zeroed};
use crate::scaling::percentiles::{self, Sketcher, next_sketch};
use crate::scaling::state_entry::StateEntry;
use crate::scaling::statistics::{Reader, Summarizer, Traversal, Workspace, not_finite};
use crate::tensor::TensorRef;

impl StatelessScaler {
    /// The statistics of `fit` and `batch` together, or none if the batch has nothing to add.
    pub fn extend(&self, fit: Option<FitRef>, batch: &TensorRef, scratch: &mut Scratch) -> Result<Option<Fit>> {
        if !self.has_state() {
            return Ok(None);
        }
        fit.as_ref().map_or(Ok(()), FitRef::check_counted)?;
        let dims = self.statistics_dims(batch.dims)?;
        let (summaries, earlier) = match fit {
            Some(fit) if fit.dims != dims => return Err(fit.disagrees_with(batch.name, batch.dims)),
            Some(fit) => (fit.summaries()?, fit.marks()?),
            None if dims.contains(&0) => return Ok(None),
            None => (zeroed(StateEntry::count(batch.name, &dims)?)?, Vec::new()),
        };
        let mut fit = Fit { dims, counted: true, summaries, marks: Vec::new() };
        let traversal = Traversal::new(batch.dims, self.reduced(batch.dims)?);
        let space = &mut Workspace::new(&traversal, scratch)?;
        let mut reader = Reader::new(batch, self.options.nodata, space);
        let mut summarizer = Summarizer::new(self.measure(), space);
        let mut sketcher = Sketcher::new(&traversal, fit.summaries.len());
        let (mut earlier, mut grew) = (&earlier[..], false);
        for block in traversal.blocks() {
            if self.uses_percentiles() {
                let earlier = &mut |group: usize| next_sketch(&mut earlier, fit.summaries[group].count);
                for (group, sketch) in block.groups.clone().zip(sketcher.sketch(&block, &mut reader, earlier)?) {
                    let summary = self.summary_of(&sketch);
                    grew |= summary.count > fit.summaries[group].count;
                    fit.summaries[group] = summary;
                    fit.push_sketch(&sketch)?;
                }
            } else {
                for (group, &more) in block.groups.clone().zip(summarizer.summarize(&block, &mut reader)) {
                    fit.summaries[group].merge(more, self.measure());
                    grew |= more.count > 0.0;
                }
            }
            if !fit.summaries[block.groups.clone()].iter().all(Summary::is_finite) {
                not_finite(&block, &traversal, &mut reader)?;
            }
        }
        Ok(grew.then_some(fit))
    }

    /// The statistics of `fit` and of another scaler's together, or none if that one has nothing to add.
    pub fn merge(&self, fit: Option<FitRef>, other: &Self, theirs: Option<FitRef>) -> Result<Option<Fit>> {
        if let Some(option) = self.option_unlike(other, theirs)? {
            fail!(InvalidArgument, "`other` must have the same `options.{option}` as this Scaler, but it differs");
        }
        fit.as_ref().map_or(Ok(()), FitRef::check_counted)?;
        let Some(theirs) = theirs else { return Ok(None) };
        theirs.check_counted()?;
        let (more, their_marks) = (theirs.summaries()?, theirs.marks()?);
        let (summaries, our_marks) = match fit {
            Some(fit) if fit.dims != theirs.dims => return Err(fit.disagrees_with("other", theirs.dims)),
            Some(fit) => (fit.summaries()?, fit.marks()?),
            None => (zeroed(more.len())?, Vec::new()),
        };
        let mut fit = Fit { dims: theirs.dims.into(), counted: true, summaries, marks: Vec::new() };
        let (mut our_marks, mut their_marks) = (&our_marks[..], &their_marks[..]);
        for (group, &theirs) in more.iter().enumerate() {
            let (ours, mut both) = (fit.summaries[group], theirs);
            if self.uses_percentiles() {
                let (ours, theirs) =
                    (next_sketch(&mut our_marks, ours.count), next_sketch(&mut their_marks, theirs.count));
                let sketch = percentiles::merge(ours, theirs, more.len())?;
                both = self.summary_of(&sketch);
                fit.push_sketch(&sketch)?;
            } else {
                both.merge(ours, self.measure());
            }
            if !both.is_finite() || both.count.is_infinite() {
                fail!(InvalidArgument, "the merged statistics must be finite, but they overflow float64");
            }
            fit.summaries[group] = both;
        }
        Ok(Some(fit))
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
