//! Model-specific steps, on RGB bytes.

use tensorprep::PoseCrop;
use tensorprep::stream::{self, Rgb};
use wasm_bindgen::prelude::*;

use crate::js::{Bytes, Field, Result, ToJs, Unknown};

fn read_rgb<'a>(bytes: &'a Bytes, size: &Unknown) -> tensorprep::Result<Rgb<'a>> {
    Rgb::new(bytes, Field::new("picture", size)?.picture_size()?)
}

/// Writes grey bytes or, with a `scale`, three planes of grey floats.
#[wasm_bindgen]
pub fn gray(bytes: &Bytes, size: &Unknown, scale: Option<f64>, mut output: Bytes) -> Result<()> {
    let picture = read_rgb(bytes, size)?;
    Ok(match scale {
        Some(scale) => stream::float_gray_into(picture, scale, &mut output),
        None => stream::byte_gray_into(picture, &mut output),
    }?)
}

/// The rectangle inside a page's blank margins.
#[wasm_bindgen(js_name = inkBounds, unchecked_return_type = "Rect")]
pub fn ink_bounds(bytes: &Bytes, size: &Unknown, luma: &Unknown) -> Result<JsValue> {
    Ok(stream::ink_bounds_of(read_rgb(bytes, size)?, Field::new("luma", luma)?.choice()?).to_js())
}

/// Writes the RGB crop around the box that errors call `name`.
#[wasm_bindgen(js_name = poseCrop, unchecked_return_type = "Mapping")]
pub fn pose_crop(
    bytes: &Bytes,
    size: &Unknown,
    name: &str,
    person: &Unknown,
    crop: &Unknown,
    normalize_factor: f64,
    mut output: Bytes,
) -> Result<JsValue> {
    let picture = read_rgb(bytes, size)?;
    let (person, size) = (Field::new(name, person)?, Field::new("size", crop)?.picture_size()?);
    Ok(stream::pose_crop_into(picture, &person, person.array()?, PoseCrop { size, normalize_factor }, &mut output)?
        .to_js())
}
