//! Scaling by a given mean and deviation for each channel.

use crate::buffer::{Output, Scratch};
use crate::data::{Field, Kind};
use crate::error::{Result, fail};
use crate::kernel::linear::Linear;
use crate::limits;
use crate::pipeline::Normalize;
use crate::statistics::{AxisSet, Precision, Reader, Rescaler, Tiling, Workspace};
use crate::tensor::{DType, Tensor};

/// Writes `(tensor * scale - mean) / std` to `output` as float32, or with `inverse` `(tensor * std + mean) / scale`.
///
/// Normalising uint8 gives the bits of the fused pass.
pub fn normalize(
    tensor: &Tensor,
    options: &Field,
    inverse: bool,
    output: &mut dyn Output,
    scratch: &mut Scratch,
) -> Result<()> {
    let levels = tensor.dtype == DType::Uint8;
    let (reduced, constants) = read(tensor, options, if levels || inverse { 1.0 / 255.0 } else { 1.0 })?;
    let tiling = Tiling::new(&tensor.dims, reduced);
    let space = &mut Workspace::new(&tiling, scratch)?;
    let (mut reader, mut rescaler) = (Reader::new(tensor, None, space), Rescaler::new(space));
    if levels && !inverse {
        for block in tiling.blocks() {
            rescaler.rescale_levels(&block, &|channel| constants.affine(channel), &mut reader, output);
        }
        return Ok(());
    }
    let map = |channel: usize| {
        let (center, std, scale) = (constants.mean[channel] / constants.scale, constants.std[channel], constants.scale);
        if inverse {
            Linear { center: 0.0, gain: std / scale, offset: center }
        } else {
            Linear { center, gain: scale / std, offset: 0.0 }
        }
    };
    rescaler.rescale_all(&map, Precision::Fast, &mut reader, output);
    Ok(())
}

fn read(tensor: &Tensor, options: &Field, default_scale: f64) -> Result<(AxisSet, Normalize)> {
    let rank = limits::RANK as i64;
    let axis = options.optional("axis", |axis| axis.integer(-rank, rank - 1))?;
    let is_list = |key| matches!(options.get(key).kind(), Kind::List(len) if *len != 1);
    let per_channel = is_list("mean") || is_list("std");
    let (mut reduced, mut channels) = (AxisSet::ALL, 1);
    // Constants that all channels share need no channel axis, so they suit a tensor of any rank.
    if per_channel || axis.is_some() {
        let axis = AxisSet::resolve("options.axis", axis.unwrap_or(-3), &tensor.dims)?;
        if per_channel {
            (reduced, channels) = (reduced.without(axis), tensor.dims[axis]);
        }
    }
    if channels > limits::SCALED_CHANNELS {
        fail!(TooLarge, "{} has {channels} channels, past the limit of {}", tensor.name, limits::SCALED_CHANNELS);
    }
    Ok((reduced, Normalize::read(options, channels, default_scale)?))
}
