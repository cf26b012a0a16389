//! The layer's options and state, loading a state dict, and the SGD step.

use bytemuck::{Pod, Zeroable};

use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::scaling::state_entry::StateEntry;

/// The options of PyTorch's layer. A state dict holds neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchNormOptions {
    /// Added to the variance. 1e-5 by default.
    pub eps: f64,
    /// The weight of a training batch in the exponential moving average of the running statistics, from 0 to 1. It is
    /// 0.1 by default. `None` gives a cumulative average.
    pub momentum: Option<f64>,
}

impl Default for BatchNormOptions {
    fn default() -> Self {
        Self { eps: 1e-5, momentum: Some(0.1) }
    }
}

/// Which statistics a layer normalises by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The running ones.
    Eval,
    /// The batch's own, which then update the running ones.
    Train,
}

/// The state of one channel, under PyTorch's names.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the names are PyTorch's")]
pub struct Channel {
    pub weight: f64,
    pub bias: f64,
    pub running_mean: f64,
    pub running_var: f64,
}

impl Channel {
    const INITIAL: Self = Self { weight: 1.0, bias: 0.0, running_mean: 0.0, running_var: 1.0 };
}

/// A batch norm for streamed tensors. A call that fails leaves it as it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub(super) options: BatchNormOptions,
    pub(super) channels: Vec<Channel>,
    pub(super) batches: u64,
}

impl Layer {
    /// A layer in PyTorch's initial state.
    pub fn new(channels: usize, options: BatchNormOptions) -> Result<Self> {
        check_count(&"channels", channels, 1, limits::SCALED_CHANNELS)?;
        let mut channels = zeroed(channels)?;
        channels.fill(Channel::INITIAL);
        Self::from_parts(options, channels, 0)
    }

    /// Rebuilds a layer from [`Self::options`], [`Self::channels`] and [`Self::num_batches_tracked`].
    pub fn from_parts(options: BatchNormOptions, channels: Vec<Channel>, num_batches_tracked: u64) -> Result<Self> {
        check_count(&"channels", channels.len(), 1, limits::SCALED_CHANNELS)?;
        Rule::NOT_NEGATIVE.check(&"options.eps", options.eps)?;
        Rule::FRACTION.check(&"options.momentum", options.momentum.unwrap_or(0.0))?;
        Ok(Self { options, channels, batches: num_batches_tracked })
    }

    /// Its options.
    pub fn options(&self) -> BatchNormOptions {
        self.options
    }

    /// The state of each channel.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// How many batches it has trained on. Only a layer without a momentum depends on that.
    pub fn num_batches_tracked(&self) -> u64 {
        self.batches
    }

    /// Takes the entries of a state dict. A layer made with `affine=False` saves no `weight_and_bias`.
    pub fn load_state_dict(
        &mut self,
        weight_and_bias: Option<&[StateEntry; 2]>,
        [running_mean, running_var]: &[StateEntry; 2],
        num_batches_tracked: u64,
    ) -> Result<()> {
        let dims = [self.channels.len()];
        let affine = match weight_and_bias {
            Some([weight, bias]) => Some((weight.shaped(&dims)?, bias.shaped(&dims)?)),
            None => None,
        };
        let (means, variances) = (running_mean.shaped(&dims)?, running_var.shaped(&dims)?);
        running_var.check_not_negative()?;
        for (index, channel) in self.channels.iter_mut().enumerate() {
            *channel = Channel { running_mean: means[index], running_var: variances[index], ..Channel::INITIAL };
            if let Some((weights, biases)) = affine {
                (channel.weight, channel.bias) = (weights[index], biases[index]);
            }
        }
        self.batches = num_batches_tracked;
        Ok(())
    }

    /// Takes one step of SGD against the gradients of the weight and of the bias.
    pub fn step(&mut self, [weight, bias]: &[StateEntry; 2], learning_rate: f64) -> Result<()> {
        Rule::NOT_NEGATIVE.check(&"learning_rate", learning_rate)?;
        let dims = [self.channels.len()];
        let (weight_grad, bias_grad) = (weight.shaped(&dims)?, bias.shaped(&dims)?);
        let stepped = |name: &str, value: f64, gradient: f64| match value - learning_rate * gradient {
            value if value.is_finite() => Ok(value),
            value => fail!(InvalidArgument, "`{name}` must stay finite, but this step makes it {}", Number(value)),
        };
        let mut channels = self.copy_of_channels()?;
        for (index, channel) in channels.iter_mut().enumerate() {
            channel.weight = stepped("weight", channel.weight, weight_grad[index])?;
            channel.bias = stepped("bias", channel.bias, bias_grad[index])?;
        }
        self.channels = channels;
        Ok(())
    }

    pub(super) fn copy_of_channels(&self) -> Result<Vec<Channel>> {
        let mut copy = zeroed(self.channels.len())?;
        copy.copy_from_slice(&self.channels);
        Ok(copy)
    }
}
