//! Scaling tensors, undoing it, and handing it to the fused pass.

use super::fit::{State, fitted};
use super::options::{NormType, Scaler, Statistic};
use crate::buffer::{Output, Scratch};
use crate::data::{Number, Value};
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::kernel::linear::Linear;
use crate::kernel::moments::{Measure, Summary};
use crate::pipeline::{Layout, Spec};
use crate::statistics::{AxisSet, Gatherer, Precision, Reader, Rescaler, Tiling, Workspace, fold};
use crate::tensor::{Dims, Tensor};

impl Scaler {
    /// Scales `tensor` into `output`, which holds as many float32 elements. With `inverse`, undoes that.
    pub fn transform(
        &self,
        state: Option<&State>,
        tensor: &Tensor,
        inverse: bool,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (reduced, state) = match self.statistic {
            _ if self.passes_through() => (AxisSet::ALL, None),
            Some(Statistic::Instance) if inverse => {
                fail!(InvalidArgument, "options.statistic must be 'dataset' for inverse, but is 'instance'");
            }
            Some(Statistic::Instance) => (self.reduced(&tensor.dims)?, None),
            _ => {
                let state = fitted(state)?;
                (state.broadcast_over(tensor, self.broadcast_axes(&state.dims)?)?, Some(state))
            }
        };
        let tiling = Tiling::new(&tensor.dims, reduced);
        let space = &mut Workspace::new(&tiling, scratch)?;
        let (mut reader, mut rescaler) = (Reader::new(tensor, self.nodata, space), Rescaler::new(space));
        if self.passes_through() {
            rescaler.rescale_all(&|_| Linear::IDENTITY, Precision::Fast, &mut reader, output);
            return Ok(());
        }

        // Rounding twice could take the greatest value past 1.
        let precision = if self.measure() == Measure::Extremes { Precision::Full } else { Precision::Fast };
        let (mut gatherer, stored) = (Gatherer::new(self.measure(), space), space.per_group());
        if let (Some(state), Some(_)) = (state, self.nodata) {
            check_covered(state, &tiling, &mut gatherer, &mut reader, stored)?;
        }
        for block in tiling.blocks() {
            let stored = &mut stored[..block.groups.len()];
            let summaries = match state {
                Some(state) => {
                    state.read(block.groups.start, stored);
                    stored
                }
                None => gatherer.gather(&block, &mut reader),
            };
            for (map, summary) in rescaler.maps(&block).iter_mut().zip(summaries) {
                *map = self.map(summary, inverse);
            }
            rescaler.rescale(&block, precision, &mut reader, output);
        }
        Ok(())
    }

    /// The `normalize` that equals that of `spec` followed by this scaler.
    pub fn to_normalize(&self, state: Option<&State>, spec: &Spec) -> Result<Value> {
        if self.passes_through() {
            return fold(spec, &|_| Linear::IDENTITY);
        }
        if !self.has_state() {
            fail!(InvalidArgument, "options.statistic must be 'dataset' for toNormalize, but is 'instance'");
        }
        let (state, channels) = (fitted(state)?, spec.channels());
        let summaries = state.complete()?;
        let from_end = if spec.layout == Layout::Nchw { 2 } else { 0 };
        let per_channel = summaries.len() == channels && state.dims.iter().rev().nth(from_end) == Some(&channels);
        if summaries.len() > 1 && !per_channel {
            let (dims, needed) = (Dims(&state.dims), spec.dims(1, Size { width: 1, height: 1 }));
            fail!(
                InvalidArgument,
                "statistics must be per channel, of dims {} for fedBy, but have dims {dims}",
                Dims(&needed)
            );
        }
        if let Some(nodata) = self.nodata {
            for channel in 0..channels {
                if (-0.5..=255.5).contains(&spec.normalize.affine(channel).undo(nodata as f32)) {
                    let nodata = Number(nodata);
                    fail!(
                        Unsupported,
                        "options.nodata is {nodata}, which fedBy can produce and a normalize cannot pass through"
                    );
                }
            }
        }
        fold(spec, &|channel| self.map(&summaries[channel % summaries.len()], false))
    }

    #[inline(always)]
    fn map(&self, summary: &Summary, inverse: bool) -> Linear {
        let Summary { count, figures: [center, second] } = *summary;
        let spread = match self.normtype {
            _ if !summary.is_finite() => f64::NAN,
            Some(NormType::MinMax) => second - center + self.eps,
            // Python's instance deviation is unbiased, and its dataset deviation is not.
            Some(NormType::Standard) if self.statistic == Some(Statistic::Instance) && count > 1.0 => {
                (second * count / (count - 1.0)).sqrt() + self.eps
            }
            Some(NormType::Standard) => second.sqrt() + self.eps,
            _ => 1.0,
        };
        if inverse { Linear { center: 0.0, gain: spread, offset: center } } else { Linear::standard(center, spread) }
    }
}

/// Requires that wherever the fit saw only nodata, the tensor has only nodata too. Nothing has been written yet.
fn check_covered(
    state: &State,
    tiling: &Tiling,
    gatherer: &mut Gatherer,
    reader: &mut Reader,
    stored: &mut [Summary],
) -> Result<()> {
    for block in tiling.blocks() {
        let stored = &mut stored[..block.groups.len()];
        state.read(block.groups.start, stored);
        if stored.iter().any(|summary| summary.count == 0.0) {
            let mut pairs = stored.iter().zip(gatherer.gather(&block, reader));
            if let Some(index) = pairs.position(|(fitted, given)| fitted.count == 0.0 && given.count > 0.0) {
                state.unfitted(block.groups.start + index)?;
            }
        }
    }
    Ok(())
}
