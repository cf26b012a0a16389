//! Normalising a batch.

use super::layer::{Channel, Layer, Mode};
use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::memory::Scratch;
use crate::base::tensor::{Dims, TensorRef};
use crate::kernel::affine::Affine;
use crate::kernel::moments::SummaryKind;
use crate::scaling::statistics::{AxisSet, Reader, Rescaler, Summarizer, Traversal, Workspace, fail_non_finite};
#[cfg(feature = "frames")]
use crate::{base::normalize::Normalize, frames::Spec, scaling::fuse};

impl Layer {
    /// Normalises `x` into an output of float32. Training updates the running statistics.
    pub fn forward(&mut self, x: &TensorRef, mode: Mode, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let traversal = self.traversal(x, mode)?;
        x.check_float32_output(output)?;
        let space = &mut Workspace::new(&traversal, scratch)?;
        let mut reader = Reader::new(x, None, space);
        // Every channel is checked before any is written, so a refused batch is intact even if it is its own output.
        let effective = self.effective_channels(mode, &mut reader, space)?;
        Rescaler::new(space).rescale_all(&|index| self.affine(&effective[index]), &mut reader, output);
        if mode == Mode::Train {
            self.batches = self.batches.saturating_add(1);
            let momentum = self.options.momentum.unwrap_or(1.0 / self.batches as f64);
            // The running variance is the unbiased one.
            let count = (x.count() / self.channels.len()) as f64;
            let variance_weight = momentum * count / (count - 1.0);
            for (running, batch) in self.channels.iter_mut().zip(&effective) {
                running.running_mean = running.running_mean * (1.0 - momentum) + batch.running_mean * momentum;
                running.running_var = running.running_var * (1.0 - momentum) + batch.running_var * variance_weight;
            }
        }
        Ok(())
    }

    /// The one normalisation that equals that of `fed_by` followed by this layer in evaluation.
    #[cfg(feature = "frames")]
    pub fn to_normalize(&self, fed_by: &Spec) -> Result<Normalize> {
        fuse::check_fed_by(fed_by)?;
        let (needed, given) = (self.channels.len(), fed_by.color.channels());
        if given != needed {
            fail!(InvalidArgument, "`fed_by` must give {needed} channels, but gives {given}");
        }
        fuse::fuse(fed_by, &|index| self.affine(&self.channels[index]))
    }

    /// Checks the dims of `x`, and groups its elements by channel.
    pub(super) fn traversal(&self, x: &TensorRef, mode: Mode) -> Result<Traversal> {
        let (name, dims, channels) = (x.name, Dims(x.dims), self.channels.len());
        if !matches!(*x.dims, [given, _, _] | [_, given, _, _] if given == channels) {
            let rule = "[C, H, W] or [B, C, H, W]";
            fail!(InvalidArgument, "{name}.dims must be {rule} with {channels} channels, but are {dims}");
        }
        if mode == Mode::Train && x.count() <= channels {
            fail!(InvalidArgument, "training needs more than one value per channel, but {name}.dims are {dims}");
        }
        Ok(Traversal::new(x.dims, AxisSet::ALL.without(x.dims.len() - 3)))
    }

    /// The parameters to normalise a batch by. In training, its own mean and biased variance replace the running ones.
    pub(super) fn effective_channels(
        &self,
        mode: Mode,
        batch: &mut Reader,
        space: &mut Workspace,
    ) -> Result<Vec<Channel>> {
        let mut channels = self.copy_of_channels()?;
        if mode == Mode::Train {
            let mut summarizer = Summarizer::new(SummaryKind::Moments, space);
            for block in space.traversal.blocks() {
                let summaries = summarizer.summarize(&block, batch);
                for (channel, summary) in channels[block.groups.clone()].iter_mut().zip(summaries) {
                    [channel.running_mean, channel.running_var] = summary.stats;
                    // The unbiased variance is up to twice this one, and must be finite too.
                    if !summary.is_finite() || channel.running_var > f64::MAX / 2.0 {
                        fail_non_finite(&block, space.traversal, batch)?;
                    }
                }
            }
        }
        Ok(channels)
    }

    /// The transform of a channel to zero mean and unit variance.
    pub(super) fn standardize(&self, channel: &Channel) -> Affine {
        Affine::standard(channel.running_mean, (channel.running_var + self.options.eps).sqrt())
    }

    /// The same, followed by its weight and bias.
    pub(super) fn affine(&self, channel: &Channel) -> Affine {
        let Affine { center, gain, .. } = self.standardize(channel);
        Affine { center, gain: gain * channel.weight, offset: channel.bias }
    }
}
