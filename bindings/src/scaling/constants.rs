//! `normalize` and `denormalize`.

use tensorprep::NormalizeOptions;
use tensorprep::stream::{self, channel_count};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Kind, Result, Unknown, with_scratch};

/// Makes the float32 result of `normalize`, or with `inverse` that of `denormalize`.
#[wasm_bindgen]
pub fn normalize(tensor: &Borrowed, options: &Unknown, inverse: bool, allocate: &Allocate) -> Result<()> {
    let (tensor, options) = (tensor.read()?, Field::new("options", options)?);
    let [scale, mean, std, axis] = &*options.members(&["scale", "mean", "std", "axis"])?;
    let axis = axis.optional(Field::axis)?;
    let is_list = |field: &Field| matches!(field.kind(), Kind::List(len) if len != 1);
    let channels = if is_list(mean) || is_list(std) { channel_count(&tensor.view()?, axis)? } else { 1 };
    let options = NormalizeOptions {
        scale: scale.optional(Field::number)?,
        mean: mean.per_channel_or(0.0, channels)?,
        std: std.per_channel_or(1.0, channels)?,
        axis,
    };
    let (tensor, apply) = (tensor.view()?, if inverse { stream::denormalize } else { stream::normalize });
    let mut output = allocate.result_of(tensor.dims())?;
    Ok(with_scratch(|scratch| apply(&tensor, &options, &mut output, scratch))?)
}
