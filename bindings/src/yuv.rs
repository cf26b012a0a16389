//! The frames of video files.

use tensorprep::limits;
use tensorprep::stream::yuv_to_rgba_into;
use wasm_bindgen::prelude::*;

use crate::js::{Bytes, Field, Result, Unknown, read_picture};

/// Converts `rect` of the frame that `source` describes and that errors call `name`.
#[wasm_bindgen(js_name = yuvToRgba)]
pub fn yuv_to_rgba(
    name: &str,
    source: &Unknown,
    siting: &Unknown,
    rect: &Unknown,
    input: &Bytes,
    mut output: Bytes,
) -> Result<()> {
    let (picture, siting) = (read_picture(&Field::new(name, source)?)?, Field::new("siting", siting)?);
    let rect = Field::new("rect", rect)?.rect(limits::SIDE)?;
    Ok(yuv_to_rgba_into(&picture, siting.choice_or_default()?, rect, input, &mut output)?)
}
