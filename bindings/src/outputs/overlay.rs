//! The plan for painting a model's output on the GPU.

use js_sys::Int32Array;
use tensorprep::stream::{DType, OverlayProgram};
use wasm_bindgen::prelude::*;

use super::colors::Colors;
use super::mapping::read_mapping;
use super::maps::read_map_options;
use crate::js::{Field, Record, Result, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface OverlayProgram {
  size: Size; tensorBytes: number; words: Int32Array<ArrayBuffer>; mayBeBinary: boolean;
}
";

/// `mapToSource` and then `maskToRgba`, as data for the shader.
#[wasm_bindgen(js_name = overlayProgram, unchecked_return_type = "OverlayProgram")]
pub fn overlay_program(mapping: &Unknown, output: &Unknown, options: &Unknown) -> Result<JsValue> {
    let mapping = read_mapping(&Field::new("mapping", mapping)?)?;
    let (output, options) = (Field::new("output", output)?, Field::new("options", options)?);
    let [dtype, dims] = &*output.members(&["type", "dims"])?;
    let (dtype, dims) = (dtype.choice_or(DType::Float32)?, dims.dims()?);
    let [filter, align_corners, fill, reduce, color, palette] =
        &*options.options(&["filter", "alignCorners", "fill", "reduce", "color", "palette"])?;
    let (options, store) = read_map_options([filter, align_corners, fill, reduce], dtype)?;
    let program = OverlayProgram::new(&mapping, dtype, &dims, &options, store, Colors::read(color, palette)?.paint())?;
    Ok(Record::new()
        .with("size", &program.size)
        .with("tensorBytes", &program.tensor_bytes)
        .with("words", &JsValue::from(Int32Array::from(&program.words[..])))
        .with("mayBeBinary", &program.may_be_binary)
        .into())
}
