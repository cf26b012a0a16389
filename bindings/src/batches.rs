//! Batches.

use js_sys::Uint32Array;
use tensorprep::limits;
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Field, Result, ToJs, Unknown};

/// `torch.randperm`, for a length that errors call `name`.
#[wasm_bindgen(unchecked_return_type = "Uint32Array<ArrayBuffer>")]
pub fn randperm(name: &str, length: &Unknown, seed: u32) -> Result<Uint32Array> {
    let order = tensorprep::randperm(Field::new(name, length)?.count(0, limits::NUMBERS)?, seed)?;
    Ok(Uint32Array::from(bytemuck::cast_slice::<_, u32>(&order)))
}

/// Checks a tensor's dims against its bytes, and gives them.
#[wasm_bindgen(js_name = checkDims, unchecked_return_type = "number[]")]
pub fn check_dims(tensor: &Borrowed) -> Result<JsValue> {
    Ok(tensor.read()?.view()?.dims().to_js())
}
