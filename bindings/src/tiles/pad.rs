//! `padTo`.

use tensorprep::stream::{DType, Padding};
use tensorprep::{PadOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Result, Unknown, read_square_or_size, with_scratch};

/// Reads a value to pad with, which is 0 by default.
pub fn read_pad_value(value: &Field, dtype: DType) -> tensorprep::Result<f64> {
    value.number_or(0.0).map_err(|_| value.must_be(&format_args!("a number that {dtype} can hold")))
}

/// Pads a mask of `image`, or without one the image itself.
#[wasm_bindgen(js_name = padTensor)]
pub fn pad_tensor(
    image: &Borrowed,
    mask: Option<Borrowed>,
    size: &Unknown,
    options: &Unknown,
    allocate: &Allocate,
) -> Result<()> {
    let (image, mask) = (image.read()?, mask.map(|mask| mask.read()).transpose()?);
    let (size, options) =
        (read_square_or_size(&Field::new("size", size)?, limits::TILE_SIDE)?, Field::new("options", options)?);
    let [image_value, mask_value, mode] = &*options.members(&["imageValue", "maskValue", "mode"])?;
    let (image, mask) = (image.view()?, mask.as_ref().map(|mask| mask.view()).transpose()?);
    let options = PadOptions {
        mode: mode.choice_or_default()?,
        image_value: read_pad_value(image_value, image.dtype())?,
        mask_value: mask.map_or(Ok(0.0), |mask| read_pad_value(mask_value, mask.dtype()))?,
    };
    let image = Padding::of_image(&image, size, &options)?;
    let padding = match mask {
        Some(mask) => image.of_its_mask(&mask, &options)?,
        None => image,
    };
    let mut output = allocate.result_of(&padding.dims())?;
    Ok(with_scratch(|scratch| padding.write(&mut output, scratch))?)
}
