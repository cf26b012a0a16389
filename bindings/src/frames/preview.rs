//! A tensor back to RGBA.

use tensorprep::stream::Preview;
use wasm_bindgen::prelude::*;

use super::spec::read_spec;
use crate::js::{Allocate, Borrowed, Field, Result, Unknown};

/// Makes `[H, W, 4]` of one picture in a tensor.
#[wasm_bindgen(js_name = toRgba)]
pub fn to_rgba(tensor: &Borrowed, spec: &Unknown, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (tensor, (spec, _), options) = (tensor.read()?, read_spec("spec", spec)?, Field::new("options", options)?);
    let [index] = &*options.options(&["index"])?;
    let index = index.optional(|index| index.integer(0, u32::MAX.into()))?.unwrap_or(0);
    let preview = Preview::new(&tensor.view()?, &spec, index as usize).map_err(|error| options.blame(error))?;
    Ok(preview.write(&mut allocate.result_of(&preview.dims())?)?)
}
