//! Normalising a batch.

use super::BatchNorm;
use crate::buffer::{Output, Scratch};
use crate::data::Value;
use crate::error::{Result, fail};
use crate::kernel::linear::Linear;
use crate::kernel::moments::Measure;
use crate::pipeline::Spec;
use crate::statistics::{AxisSet, Gatherer, Precision, Reader, Rescaler, Tiling, Workspace, fold, not_finite};
use crate::tensor::{Dims, Tensor};

impl BatchNorm {
    /// Normalises `x` into `output`, which holds as many float32 elements. Training moves the running statistics.
    pub fn forward(
        &mut self,
        x: &Tensor,
        training: bool,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let tiling = self.tiling(x, training)?;
        let space = &mut Workspace::new(&tiling, scratch)?;
        let mut reader = Reader::new(x, None, space);
        // Every channel is checked before any is written, so a refused batch is intact even when it is its own `out`.
        let applied = self.as_applied(training, &mut reader, space)?;
        Rescaler::new(space).rescale_all(&|channel| applied.map(channel), Precision::Fast, &mut reader, output);
        if training {
            let count = (x.count() / self.channels.len()) as f64;
            let share = self.momentum.next_share();
            let shares = [share, share * count / (count - 1.0)];
            for (running, batch) in self.channels.iter_mut().zip(&applied.channels) {
                running.moments = [0, 1].map(|i| running.moments[i] * (1.0 - share) + batch.moments[i] * shares[i]);
            }
        }
        Ok(())
    }

    /// The `normalize` that equals that of `spec` followed by this layer in evaluation.
    pub fn to_normalize(&self, spec: &Spec) -> Result<Value> {
        if spec.channels() != self.channels.len() {
            fail!(InvalidArgument, "fedBy must give {} channels, but gives {}", self.channels.len(), spec.channels());
        }
        fold(spec, &|channel| self.map(channel))
    }

    /// Checks the dims of `x`, and groups its elements by channel.
    #[inline(never)]
    pub(super) fn tiling(&self, x: &Tensor, training: bool) -> Result<Tiling> {
        let (dims, channels) = (Dims(&x.dims), self.channels.len());
        if !matches!(*x.dims, [given, _, _] | [_, given, _, _] if given == channels) {
            fail!(InvalidArgument, "x.dims must be [C, H, W] or [B, C, H, W] with {channels} channels, but are {dims}");
        }
        if training && x.count() <= channels {
            fail!(InvalidArgument, "training needs more than one value per channel, but x.dims are {dims}");
        }
        Ok(Tiling::new(&x.dims, AxisSet::ALL.without(x.dims.len() - 3)))
    }

    /// The layer with the moments that it normalises by: in training, the batch's own in place of the running ones.
    #[inline(never)]
    pub(super) fn as_applied(&self, training: bool, batch: &mut Reader, space: &mut Workspace) -> Result<Self> {
        let mut applied = self.clone();
        if training {
            let mut gatherer = Gatherer::new(Measure::Moments, space);
            for block in space.tiling.blocks() {
                let summaries = gatherer.gather(&block, batch);
                for (channel, summary) in applied.channels[block.groups.clone()].iter_mut().zip(summaries) {
                    // The running variance is unbiased, which makes it up to twice this one.
                    if !summary.is_finite() || summary.figures[1] > f64::MAX / 2.0 {
                        not_finite(&block, space.tiling, batch)?;
                    }
                    channel.moments = summary.figures;
                }
            }
        }
        Ok(applied)
    }

    /// The map of a channel to a mean of 0 and a variance of 1.
    #[inline(never)]
    pub(super) fn standardise(&self, channel: usize) -> Linear {
        let [mean, variance] = self.channels[channel].moments;
        Linear::standard(mean, (variance + self.eps).sqrt())
    }

    /// The same, followed by its weight and bias.
    #[inline(never)]
    pub(super) fn map(&self, channel: usize) -> Linear {
        let (Linear { center, gain, .. }, channel) = (self.standardise(channel), &self.channels[channel]);
        Linear { center, gain: gain * channel.weight, offset: channel.bias }
    }
}
