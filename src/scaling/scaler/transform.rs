//! `transform`, its inverse, and folding a scaler into a spec.

use super::cache::CoefficientCache;
use super::fit::{FitRef, fitted};
use super::options::{StatelessScaler, Statistic};
use crate::base::buffer::{InputOutput, Output};
use crate::base::error::{Result, fail};
use crate::base::memory::Scratch;
use crate::base::tensor::TensorRef;
use crate::kernel::affine::{Affine, SpecialValues};
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::Sketcher;
use crate::scaling::statistics::{AxisSet, Precision, Reader, Rescaler, Summarizer, Traversal, Workspace};
#[cfg(feature = "frames")]
use crate::{
    base::error::Number,
    base::geometry::Size,
    base::normalize::Normalize,
    base::tensor::Dims,
    frames::{Layout, Spec},
    scaling::fuse::{check_fed_by, fuse},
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
        self.apply(fit, None, tensor, false, output, scratch)
    }

    /// Undoes [`Self::transform`].
    pub fn inverse(
        &self,
        fit: Option<FitRef>,
        tensor: &TensorRef,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.apply(fit, None, tensor, true, output, scratch)
    }

    /// [`Self::transform`] or [`Self::inverse`], for a caller that uses one fit many times.
    ///
    /// `cache` keeps the fit's affine coefficients between calls. It starts as [`FitRef::cache_bytes`] zeros, and is
    /// valid for one scaler, fit and direction.
    pub fn apply(
        &self,
        fit: Option<FitRef>,
        cache: Option<&mut dyn InputOutput>,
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
                (self.broadcast_axes_of(fit, tensor)?, Some(fit))
            }
        };
        tensor.check_float32_output(output)?;
        let traversal = Traversal::new(tensor.dims, reduced);
        let space = &mut Workspace::new(&traversal, scratch)?;
        let (raw, scaled) = (self.options.nodata, self.scaled_nodata());
        let (input_nodata, reserved) = if inverse { (scaled, raw) } else { (raw, scaled) };
        let (mut reader, mut rescaler) = (Reader::new(tensor, input_nodata, space), Rescaler::new(space));
        rescaler.special = SpecialValues { nodata: reader.nodata(), reserved, ..SpecialValues::NONE };
        if !inverse {
            (rescaler.special.fill, rescaler.special.bounds) = (self.options.fill, self.clip_range());
        }
        if self.passes_through() {
            rescaler.rescale_all(&|_| Affine::IDENTITY, &mut reader, output);
            return Ok(());
        }

        // In float32 a min-max scaler would round twice, which could take the greatest value past 1.
        let precision = if self.scales_to_range() { Precision::Full } else { Precision::Fast };
        let prefers_f32 = rescaler.prefers_f32(precision, &reader);
        let coefficient_size = if prefers_f32 { size_of::<f32>() } else { size_of::<f64>() };
        let mut cache =
            cache.zip(fit).map(|(bytes, fit)| CoefficientCache::new(bytes, fit, coefficient_size)).transpose()?;
        let (mut summarizer, stored) = (Summarizer::new(self.summary_kind(), space), space.per_group());
        if let (Some(fit), Some(_)) = (fit, self.options.nodata) {
            check_groups_fitted(fit, &traversal, &mut summarizer, &mut reader, stored)?;
        }
        let is_cached = cache.as_ref().is_some_and(CoefficientCache::is_complete);
        let mut sketcher = Sketcher::new(&traversal, traversal.blocks().next().map_or(1, |block| block.groups.len()));
        for block in traversal.blocks() {
            if let Some(cache) = cache.as_ref().filter(|_| is_cached) {
                cache.restore(&block, rescaler.coefficient_bytes(prefers_f32));
                rescaler.rescale(&block, prefers_f32, &mut reader, output);
                continue;
            }
            let stored = &mut stored[..block.groups.len()];
            let summaries = match fit {
                Some(fit) => {
                    fit.read(block.groups.start, stored);
                    stored
                }
                None if self.uses_percentiles() => {
                    let sketches = sketcher.sketch(&block, &mut reader, vec![Vec::new(); stored.len()])?;
                    stored.iter_mut().zip(sketches).for_each(|(summary, sketch)| *summary = self.summary_of(&sketch));
                    stored
                }
                None => summarizer.summarize(&block, &mut reader),
            };
            self.coefficients(summaries, inverse, rescaler.wide.per_group());
            let is_narrowed = prefers_f32 && rescaler.narrow(&block);
            // The cache holds one precision only, so a block that falls back to f64 leaves it incomplete.
            cache = cache.filter(|_| is_narrowed == prefers_f32);
            if let Some(cache) = &mut cache {
                cache.save(&block, rescaler.coefficient_bytes(is_narrowed));
            }
            rescaler.rescale(&block, is_narrowed, &mut reader, output);
        }
        Ok(())
    }

    /// The one normalisation that equals that of `fed_by` followed by this scaler, whose statistics are per channel.
    #[cfg(feature = "frames")]
    pub fn to_normalize(&self, fit: Option<FitRef>, fed_by: &Spec) -> Result<Normalize> {
        check_fed_by(fed_by)?;
        if self.passes_through() {
            return fuse(fed_by, &|_| Affine::IDENTITY);
        }
        if !self.has_state() {
            fail!(InvalidArgument, "`options.statistic` must be 'dataset' for `to_normalize`, but is 'instance'");
        }
        if self.clip_range().is_some() {
            fail!(Unsupported, "`options.clip` must be false for `to_normalize`, since a normalize cannot clip");
        }
        let (fit, channels) = (fitted(fit)?, fed_by.color.channels());
        let (summaries, needed) = (fit.complete_summaries()?, fed_by.dims(1, Size::square(1)));
        let from_end = if fed_by.layout == Layout::Nchw { 2 } else { 0 };
        let kept = match self.options.along {
            Some(_) => Some(self.statistics_dims(&needed)?[0]),
            None => fit.dims.iter().rev().nth(from_end).copied(),
        };
        if summaries.len() > 1 && (summaries.len() != channels || kept != Some(channels)) {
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
        fuse(fed_by, &|channel| self.affine(summaries[channel % summaries.len()]))
    }

    /// The axes of `tensor` that a fit's statistics are broadcast along.
    fn broadcast_axes_of(&self, fit: FitRef, tensor: &TensorRef) -> Result<AxisSet> {
        if self.options.along.is_none() {
            return fit.broadcast_over(tensor, self.broadcast_axes(fit.dims)?);
        }
        match self.statistics_dims(tensor.dims)? {
            _ if fit.dims == [1] => Ok(AxisSet::ALL),
            dims if dims == fit.dims => self.reduced(tensor.dims),
            _ => Err(fit.disagrees_with(tensor.name, tensor.dims)),
        }
    }
}

/// Refuses a tensor with valid values in a group where the fit saw only nodata. It runs before anything is written, so
/// that a refusal leaves the output as it was.
fn check_groups_fitted(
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
