//! The files that Python exports.

use tensorprep::Export;
use wasm_bindgen::prelude::*;

use crate::js::{Field, Result, Unknown};

/// Runs a file's probes, and gives the largest difference from Python's values.
#[wasm_bindgen(js_name = verifyExport)]
pub fn verify_export(file: &Unknown) -> Result<f64> {
    Ok(Field::new("file", file)?.read::<Export>()?.verify()?)
}
