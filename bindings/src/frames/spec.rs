//! Specs.

use tensorprep::{Named, Normalize, Spec};
use wasm_bindgen::prelude::*;

use crate::js::{Field, Record, Result, ToJs, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface SpecInfo { type: 'float32' | 'float16' | 'uint8'; layout: 'nchw' | 'nhwc'; padsToBatch: boolean }
export interface Normalize { scale: number; mean: number[]; std: number[] }
";

/// Checks a spec, and tells what the caller needs to know about it.
#[wasm_bindgen(js_name = checkSpec, unchecked_return_type = "SpecInfo")]
pub fn check_spec(spec: &Unknown) -> Result<JsValue> {
    let spec = read_spec("spec", spec)?;
    let info = Record::new().with("type", &spec.dtype.name()).with("layout", &spec.layout.name());
    Ok(info.with("padsToBatch", &spec.pads_to_batch()).into())
}

/// Reads and checks a spec that errors call `name`.
pub fn read_spec(name: &str, spec: &Unknown) -> tensorprep::Result<Spec> {
    Field::new(name, spec)?.read()
}

/// Its `mean` and `std` are always lists, unlike in a spec's JSON.
impl ToJs for Normalize {
    fn to_js(&self) -> JsValue {
        Record::new().with("scale", &self.scale).with("mean", &&*self.mean.0).with("std", &&*self.std.0).into()
    }
}
