//! How a dataset's statistics grow: by a batch, or by those of another scaler.

use super::fit::{Fit, FitRef};
use super::options::StatelessScaler;
use crate::error::{Result, fail};
use crate::memory::{Scratch, zeroed};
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
        let reduced = self.reduced(batch.dims)?;
        let dims = reduced.reduce(batch.dims);
        let mut summaries = match fit {
            Some(fit) if fit.dims != dims => return Err(fit.disagrees_with(batch.name, batch.dims)),
            Some(fit) => fit.summaries()?,
            None if dims.contains(&0) => return Ok(None),
            None => zeroed(StateEntry::count(batch.name, &dims)?)?,
        };
        let (traversal, measure) = (Traversal::new(batch.dims, reduced), self.measure());
        let space = &mut Workspace::new(&traversal, scratch)?;
        let (mut reader, mut summarizer) =
            (Reader::new(batch, self.options.nodata, space), Summarizer::new(measure, space));
        let mut grew = false;
        for block in traversal.blocks() {
            let more = summarizer.summarize(&block, &mut reader);
            for (summary, &more) in summaries[block.groups.clone()].iter_mut().zip(more) {
                summary.merge(more, measure);
                grew |= more.count > 0.0;
                if !summary.is_finite() {
                    not_finite(&block, &traversal, &mut reader)?;
                }
            }
        }
        Ok(grew.then_some(Fit { dims, counted: true, summaries }))
    }

    /// The statistics of `fit` and of another scaler's together, or none if that one has nothing to add.
    pub fn merge(&self, fit: Option<FitRef>, other: &Self, theirs: Option<FitRef>) -> Result<Option<Fit>> {
        if let Some(option) = self.option_unlike(other, theirs)? {
            fail!(InvalidArgument, "`other` must have the same `options.{option}` as this Scaler, but it differs");
        }
        fit.as_ref().map_or(Ok(()), FitRef::check_counted)?;
        let Some(theirs) = theirs else { return Ok(None) };
        theirs.check_counted()?;
        let mut summaries = theirs.summaries()?;
        if let Some(fit) = fit {
            if fit.dims != theirs.dims {
                return Err(fit.disagrees_with("other", theirs.dims));
            }
            for (summary, &ours) in summaries.iter_mut().zip(&fit.summaries()?) {
                summary.merge(ours, self.measure());
                if !summary.is_finite() || summary.count.is_infinite() {
                    fail!(InvalidArgument, "the merged statistics must be finite, but they overflow float64");
                }
            }
        }
        Ok(Some(Fit { dims: theirs.dims.into(), counted: true, summaries }))
    }

    /// The first option that would have made another scaler's statistics come out differently here.
    fn option_unlike(&self, other: &Self, their_fit: Option<FitRef>) -> Result<Option<&str>> {
        let (ours, theirs) = (&self.options, &other.options);
        let both_nan = ours.nodata.is_some_and(f64::is_nan) && theirs.nodata.is_some_and(f64::is_nan);
        let same_axes = match their_fit {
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
