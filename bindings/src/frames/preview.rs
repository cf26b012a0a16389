//! A tensor back to RGBA.

use tensorprep::stream::Preview;
use wasm_bindgen::prelude::*;

use super::spec::read_spec;
use crate::js::{Allocate, Borrowed, Field, Result, Unknown};

/// The crate knows how many pictures there are, and so refuses an index that is too high.
fn read_index(index: &Field) -> tensorprep::Result<usize> {
    index.count(0, usize::MAX).map_err(|_| index.must_be(&"the index of one of the tensor's pictures"))
}

/// Makes `[H, W, 4]` of one picture in a tensor.
#[wasm_bindgen(js_name = toRgba)]
pub fn to_rgba(tensor: &Borrowed, spec: &Unknown, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (tensor, spec, options) = (tensor.read()?, read_spec("spec", spec)?, Field::new("options", options)?);
    let [index] = &*options.options(&["index"])?;
    let index = index.optional(read_index)?.unwrap_or(0);
    let preview = Preview::new(&tensor.view()?, &spec, index).map_err(|error| options.prefix_path(error))?;
    Ok(preview.write(&mut allocate.result_of(&preview.dims())?)?)
}
