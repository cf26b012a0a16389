//! Batches, and the seeds that shuffle and augment them.

use js_sys::Uint32Array;
use tensorprep::{Error, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Field, Result, ToJs, Unknown};

/// A seed for when the option that errors call `name` is left out.
#[wasm_bindgen(js_name = randomSeed)]
pub fn random_seed(name: &str) -> Result<u32> {
    let explain = |error: Error| Error::new(error.kind(), format_args!("{name} is needed where crypto is missing"));
    Ok(tensorprep::random_seed().map_err(explain)?)
}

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
