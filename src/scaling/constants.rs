//! Normalising by a given mean and standard deviation for each channel.

use ndarray::{Array, ArrayRef, Dimension};

use super::statistics::{AxisSet, Reader, Rescaler, Traversal, Workspace};
use crate::base::array::{Element, mapped_array};
use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::normalize::{ChannelNormalize, Normalize, PerChannel, check_constants};
use crate::base::tensor::{DType, TensorRef};
use crate::kernel::affine::Affine;

/// The channel axis of both `[C, H, W]` and `[B, C, H, W]`.
const DEFAULT_AXIS: isize = -3;

/// The constants of [`normalize`] and [`denormalize`]. A spec's [`Normalize`] converts into them.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalizeOptions {
    /// By default it is 1/255, except that it is 1 when [`normalize`] is given other elements than `u8`.
    pub scale: Option<f64>,
    /// 0 by default.
    pub mean: PerChannel,
    /// 1 by default. It may be negative, but not 0.
    pub std: PerChannel,
    /// The channel axis, counted from the end if it is negative. By default it is -3.
    pub axis: Option<isize>,
}

impl Default for NormalizeOptions {
    fn default() -> Self {
        Self { scale: None, mean: 0.0.into(), std: 1.0.into(), axis: None }
    }
}

impl From<Normalize> for NormalizeOptions {
    fn from(Normalize { scale, mean, std }: Normalize) -> Self {
        Self { scale: Some(scale), mean, std, axis: None }
    }
}

/// `(tensor * scale - mean) / std`. From `u8` it gives the same bits as a preprocessor and as torchvision.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{NormalizeOptions, normalize};
///
/// let options = NormalizeOptions { mean: [0.0, 0.5].into(), std: 0.5.into(), axis: Some(0), scale: None };
/// assert_eq!(normalize(&array![[0_u8, 255], [0, 255]], &options)?, array![[0.0, 2.0], [-1.0, 1.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn normalize<T: Element, D: Dimension>(
    tensor: &ArrayRef<T, D>,
    options: &NormalizeOptions,
) -> Result<Array<f32, D>> {
    mapped_array("tensor", tensor, |input, output| normalize_into(input, options, output, &mut Scratch::default()))
}

/// `(tensor * std + mean) / scale`, neither clamped nor rounded.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{NormalizeOptions, denormalize};
///
/// let options = NormalizeOptions { mean: 0.5.into(), std: 0.5.into(), ..NormalizeOptions::default() };
/// assert_eq!(denormalize(&array![-1.0, 1.0], &options)?, array![0.0, 255.0]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn denormalize<T: Element, D: Dimension>(
    tensor: &ArrayRef<T, D>,
    options: &NormalizeOptions,
) -> Result<Array<f32, D>> {
    mapped_array("tensor", tensor, |input, output| denormalize_into(input, options, output, &mut Scratch::default()))
}

/// [`normalize`](crate::normalize) into an output of float32.
pub fn normalize_into(
    tensor: &TensorRef,
    options: &NormalizeOptions,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    apply(tensor, options, false, output, scratch)
}

/// [`denormalize`](crate::denormalize) into an output of float32.
pub fn denormalize_into(
    tensor: &TensorRef,
    options: &NormalizeOptions,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    apply(tensor, options, true, output, scratch)
}

/// How many numbers `mean` and `std` must hold to have one for each channel along [`NormalizeOptions::axis`].
pub fn channel_count(tensor: &TensorRef, axis: Option<isize>) -> Result<usize> {
    let channels = tensor.dims[channel_axis(tensor, axis)?];
    if channels > limits::SCALED_CHANNELS {
        fail!(TooLarge, "{} has {channels} channels, past the limit of {}", tensor.name, limits::SCALED_CHANNELS);
    }
    Ok(channels)
}

fn channel_axis(tensor: &TensorRef, axis: Option<isize>) -> Result<usize> {
    AxisSet::resolve("options.axis", axis.unwrap_or(DEFAULT_AXIS), tensor.dims)
}

fn apply(
    tensor: &TensorRef,
    options: &NormalizeOptions,
    inverse: bool,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let NormalizeOptions { scale, ref mean, ref std, axis } = *options;
    let is_u8 = tensor.dtype == DType::Uint8;
    let scale = scale.unwrap_or(if is_u8 || inverse { 1.0 / 255.0 } else { 1.0 });
    // Constants that all channels share need no channel axis, so they suit a tensor of any rank.
    let (reduced, channels) = if mean.0.len() == 1 && std.0.len() == 1 {
        axis.map(|axis| channel_axis(tensor, Some(axis))).transpose()?;
        (AxisSet::ALL, 1)
    } else {
        (AxisSet::ALL.without(channel_axis(tensor, axis)?), channel_count(tensor, axis)?)
    };
    check_constants(scale, mean, std, channels).map_err(|error| error.within(&"options"))?;
    tensor.check_float32_output(output)?;

    let traversal = Traversal::new(tensor.dims, reduced);
    let space = &mut Workspace::new(&traversal, scratch)?;
    let (mut reader, mut rescaler) = (Reader::new(tensor, None, space), Rescaler::new(space));
    if is_u8 && !inverse {
        let normalize = |channel| ChannelNormalize::new(scale, mean.get(channel), std.get(channel));
        traversal.blocks().for_each(|block| rescaler.normalize_u8(&block, &normalize, &mut reader, output));
        return Ok(());
    }
    let affine = |channel: usize| {
        let (center, std) = (mean.get(channel) / scale, std.get(channel));
        if inverse {
            Affine { center: 0.0, gain: std / scale, offset: center }
        } else {
            Affine { center, gain: scale / std, offset: 0.0 }
        }
    };
    rescaler.rescale_all(&affine, &mut reader, output);
    Ok(())
}
