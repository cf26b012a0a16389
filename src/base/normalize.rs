//! Normalising by constants: `(value * scale - mean) / std`.

use crate::base::checks::Rule;
use crate::base::error::{Result, fail};

/// One number for all channels, or one for each in the order of the output's channels.
///
/// ```
/// use tensorprep::PerChannel;
///
/// assert_eq!(PerChannel::from(0.5), PerChannel(vec![0.5]));
/// assert_eq!(PerChannel::from([0.1, 0.2, 0.3]), PerChannel(vec![0.1, 0.2, 0.3]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PerChannel(pub Vec<f64>);

impl From<f64> for PerChannel {
    fn from(value: f64) -> Self {
        Self(vec![value])
    }
}

impl<const N: usize> From<[f64; N]> for PerChannel {
    fn from(values: [f64; N]) -> Self {
        Self(values.into())
    }
}

impl PerChannel {
    /// Requires the right number of values, each of which follows `rule`.
    pub(crate) fn check(&self, name: &str, channels: usize, rule: &Rule) -> Result<()> {
        match self.0[..] {
            [value] => rule.check(&name, value),
            _ if self.0.len() == channels => {
                self.0.iter().enumerate().try_for_each(|(i, &value)| rule.check(&format_args!("{name}[{i}]"), value))
            }
            _ => fail!(InvalidArgument, "`{name}` must hold 1 number or {channels}, but holds {}", self.0.len()),
        }
    }

    /// A channel's number, once [`Self::check`] has passed.
    pub(crate) fn get(&self, channel: usize) -> f64 {
        self.0[channel % self.0.len()]
    }
}

/// `(value * scale - mean) / std`. The default maps pixel values from 0..255 to 0..1.
///
/// ```
/// use tensorprep::Normalize;
///
/// let minus_one_to_one = Normalize { mean: 0.5.into(), std: 0.5.into(), ..Normalize::default() };
/// assert_eq!(minus_one_to_one.scale, 1.0 / 255.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Normalize {
    /// Never 0.
    pub scale: f64,
    /// Subtracted after scaling.
    pub mean: PerChannel,
    /// It may be negative, but not 0.
    pub std: PerChannel,
}

impl Default for Normalize {
    fn default() -> Self {
        Self { scale: 1.0 / 255.0, mean: 0.0.into(), std: 1.0.into() }
    }
}

impl Normalize {
    /// ImageNet's mean and standard deviation, for RGB.
    pub fn imagenet() -> Self {
        Self { scale: 1.0 / 255.0, mean: [0.485, 0.456, 0.406].into(), std: [0.229, 0.224, 0.225].into() }
    }

    /// Errors give its fields the prefix `name`.
    pub(crate) fn check(&self, name: &str, channels: usize) -> Result<()> {
        check_constants(self.scale, &self.mean, &self.std, channels).map_err(|error| error.within(&name))
    }

    pub(crate) fn of_channel(&self, channel: usize) -> ChannelNormalize {
        ChannelNormalize::new(self.scale, self.mean.get(channel), self.std.get(channel))
    }
}

pub(crate) fn check_constants(scale: f64, mean: &PerChannel, std: &PerChannel, channels: usize) -> Result<()> {
    Rule::DIVISOR.check(&"scale", scale)?;
    mean.check("mean", channels, &Rule::FINITE)?;
    std.check("std", channels, &Rule::DIVISOR)
}

/// `(value / divisor - mean) / std` for one channel, in float32.
///
/// These are torchvision's operations in its order. Folding them into one multiplication would change the last bits,
/// and a small `std` magnifies those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChannelNormalize {
    pub divisor: f32,
    pub mean: f32,
    pub std: f32,
}

impl ChannelNormalize {
    pub const IDENTITY: Self = Self { divisor: 1.0, mean: 0.0, std: 1.0 };

    pub fn new(scale: f64, mean: f64, std: f64) -> Self {
        Self { divisor: (1.0 / scale) as f32, mean: mean as f32, std: std as f32 }
    }

    /// The inverse: the pixel value that normalises to `value`.
    pub fn undo(self, value: f32) -> f32 {
        (value * self.std + self.mean) * self.divisor
    }
}
