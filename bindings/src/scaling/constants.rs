//! `normalize` and `denormalize`.

use tensorprep::stream::{self, channel_count};
use tensorprep::{NormalizeOptions, limits};
use wasm_bindgen::prelude::*;

use crate::frames::read_per_channel;
use crate::js::{Allocate, Borrowed, Field, Kind, Result, Unknown, with_scratch};

/// Reads an axis, which is counted from the end if it is negative.
pub fn read_axis(axis: &Field) -> Result<isize> {
    Ok(axis.integer(-(limits::RANK as i64), limits::RANK as i64 - 1)? as isize)
}

/// Makes the float32 result of `normalize`, or with `inverse` that of `denormalize`.
#[wasm_bindgen]
pub fn normalize(tensor: &Borrowed, options: &Unknown, inverse: bool, allocate: &Allocate) -> Result<()> {
    let (tensor, options) = (tensor.read()?, Field::new("options", options)?);
    let [scale, mean, std, axis] = &*options.members(&["scale", "mean", "std", "axis"])?;
    let axis = axis.optional(read_axis)?;
    let is_list = |field: &Field| matches!(field.kind(), Kind::List(len) if len != 1);
    let channels = if is_list(mean) || is_list(std) { channel_count(&tensor.view()?, axis)? } else { 1 };
    let options = NormalizeOptions {
        scale: scale.optional(Field::number)?,
        mean: read_per_channel(mean, channels, 0.0)?,
        std: read_per_channel(std, channels, 1.0)?,
        axis,
    };
    let (tensor, apply) = (tensor.view()?, if inverse { stream::denormalize } else { stream::normalize });
    let mut output = allocate.result_of(tensor.dims())?;
    Ok(with_scratch(|scratch| apply(&tensor, &options, &mut output, scratch))?)
}
