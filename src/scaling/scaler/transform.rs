//! Scaling tensors, undoing it, and handing it to the fused pass.

use super::fit::{FitRef, fitted};
use super::options::{NormType, StatelessScaler, Statistic};
use crate::buffer::Output;
use crate::error::{Result, fail};
use crate::kernel::linear::Linear;
use crate::kernel::moments::Summary;
use crate::memory::Scratch;
use crate::scaling::statistics::{AxisSet, Precision, Reader, Rescaler, Summarizer, Traversal, Workspace};
use crate::tensor::TensorRef;
#[cfg(feature = "frames")]
use crate::{
    error::Number,
    frames::{Layout, Spec},
    geometry::Size,
    normalize::Normalize,
    scaling::fuse::{check_fed_by, fuse},
    tensor::Dims,
};

impl StatelessScaler {
    /// Scales `tensor` into an output of float32.
    pub fn transform(
        &self,
        fit: Option<FitRef>,
        tensor: &TensorRef,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.apply(fit, tensor, false, output, scratch)
    }

    /// Undoes [`Self::transform`].
    pub fn inverse(
        &self,
        fit: Option<FitRef>,
        tensor: &TensorRef,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.apply(fit, tensor, true, output, scratch)
    }

    fn apply(
        &self,
        fit: Option<FitRef>,
        tensor: &TensorRef,
        inverse: bool,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (reduced, fit) = match self.options.statistic {
            _ if self.passes_through() => (AxisSet::ALL, None),
            Some(Statistic::Instance) if inverse => {
                fail!(InvalidArgument, "`options.statistic` must be 'dataset' for `inverse`, but is 'instance'");
            }
            Some(Statistic::Instance) => (self.reduced(tensor.dims)?, None),
            _ => {
                let fit = fitted(fit)?;
                (fit.broadcast_over(tensor, self.broadcast_axes(fit.dims)?)?, Some(fit))
            }
        };
        tensor.check_float32_output(output)?;
        let traversal = Traversal::new(tensor.dims, reduced);
        let space = &mut Workspace::new(&traversal, scratch)?;
        let (mut reader, mut rescaler) = (Reader::new(tensor, self.options.nodata, space), Rescaler::new(space));
        if self.passes_through() {
            rescaler.rescale_all(&|_| Linear::IDENTITY, Precision::Fast, &mut reader, output);
            return Ok(());
        }

        // In float32 a min-max scaler would round twice, which could take the greatest value past 1.
        let precision = if self.uses_extremes() { Precision::Full } else { Precision::Fast };
        let (mut summarizer, stored) = (Summarizer::new(self.measure(), space), space.per_group());
        if let (Some(fit), Some(_)) = (fit, self.options.nodata) {
            check_covered(fit, &traversal, &mut summarizer, &mut reader, stored)?;
        }
        for block in traversal.blocks() {
            let stored = &mut stored[..block.groups.len()];
            let summaries = match fit {
                Some(fit) => {
                    fit.read(block.groups.start, stored);
                    stored
                }
                None => summarizer.summarize(&block, &mut reader),
            };
            for (map, summary) in rescaler.maps(&block).iter_mut().zip(summaries) {
                *map = self.map(summary, inverse);
            }
            rescaler.rescale(&block, precision, &mut reader, output);
        }
        Ok(())
    }

    /// The one normalisation that equals that of `fed_by` followed by this scaler, whose statistics are per channel.
    #[cfg(feature = "frames")]
    pub fn to_normalize(&self, fit: Option<FitRef>, fed_by: &Spec) -> Result<Normalize> {
        check_fed_by(fed_by)?;
        if self.passes_through() {
            return fuse(fed_by, &|_| Linear::IDENTITY);
        }
        if !self.has_state() {
            fail!(InvalidArgument, "`options.statistic` must be 'dataset' for `to_normalize`, but is 'instance'");
        }
        let (fit, channels) = (fitted(fit)?, fed_by.color.channels());
        let summaries = fit.complete_summaries()?;
        let from_end = if fed_by.layout == Layout::Nchw { 2 } else { 0 };
        let per_channel = summaries.len() == channels && fit.dims.iter().rev().nth(from_end) == Some(&channels);
        if summaries.len() > 1 && !per_channel {
            let needed = fed_by.dims(1, Size::square(1));
            let (dims, needed) = (Dims(fit.dims), Dims(&needed));
            fail!(
                InvalidArgument,
                "statistics must be per channel, of dims {needed} for `fed_by`, but have dims {dims}"
            );
        }
        if let Some(nodata) = self.options.nodata {
            for channel in 0..channels {
                if (-0.5..=255.5).contains(&fed_by.normalize_of(channel).undo(nodata as f32)) {
                    let nodata = Number(nodata);
                    fail!(
                        Unsupported,
                        "`options.nodata` is {nodata}, which `fed_by` can produce and a normalize cannot pass through"
                    );
                }
            }
        }
        fuse(fed_by, &|channel| self.map(&summaries[channel % summaries.len()], false))
    }

    /// The map for the values that a summary stands for. With a statistic for each element, this is an inner loop.
    #[inline(always)]
    fn map(&self, summary: &Summary, inverse: bool) -> Linear {
        let Summary { count, mean_or_min: center, variance_or_max } = *summary;
        let spread = match self.options.normtype {
            _ if !summary.is_finite() => f64::NAN,
            Some(NormType::MinMax) => variance_or_max - center + self.options.eps,
            // Python's instance deviation is unbiased, and its dataset deviation is not.
            Some(NormType::Standard) if self.options.statistic == Some(Statistic::Instance) && count > 1.0 => {
                (variance_or_max * count / (count - 1.0)).sqrt() + self.options.eps
            }
            Some(NormType::Standard) => variance_or_max.sqrt() + self.options.eps,
            _ => 1.0,
        };
        if inverse { Linear { center: 0.0, gain: spread, offset: center } } else { Linear::standard(center, spread) }
    }
}

/// Requires that wherever the fit saw only nodata, the tensor has only nodata too.
/// It runs before anything is written, so that a refusal leaves the output as it was.
fn check_covered(
    fit: FitRef,
    traversal: &Traversal,
    summarizer: &mut Summarizer,
    reader: &mut Reader,
    stored: &mut [Summary],
) -> Result<()> {
    for block in traversal.blocks() {
        let stored = &mut stored[..block.groups.len()];
        fit.read(block.groups.start, stored);
        if stored.iter().any(|summary| summary.count == 0.0) {
            let mut pairs = stored.iter().zip(summarizer.summarize(&block, reader));
            if let Some(index) = pairs.position(|(fitted, given)| fitted.count == 0.0 && given.count > 0.0) {
                return Err(fit.only_nodata(block.groups.start + index));
            }
        }
    }
    Ok(())
}
