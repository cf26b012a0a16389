//! Frames and images.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::ImageData;

use super::SCRATCH;
use super::buffer::{check_lengths, tensor};
use super::data::field;
use crate::buffer::zeroed;
use crate::data::Value;
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::pipeline::{self, Mapping, Preview, Request, Spec, Target};

/// Checks a spec, and tells what the caller needs to know about it.
#[wasm_bindgen(js_name = checkSpec)]
pub fn check_spec(spec: JsValue) -> Result<JsValue> {
    let spec = Spec::read(&field("spec", spec))?;
    Ok(Value::object([("type", spec.dtype.name().into()), ("padsToBatch", spec.pads_to_batch().into())]).into())
}

/// See [`Size::check_picture`].
#[wasm_bindgen(js_name = checkPictureSize)]
pub fn check_picture_size(name: &str, width: usize, height: usize) -> Result<()> {
    Size { width, height }.check_picture(&name)
}

/// The same for the size that the `start` of a file declares. A file that declares none passes.
#[wasm_bindgen(js_name = checkFileSize)]
pub fn check_file_size(name: &str, start: &Uint8Array) -> Result<()> {
    let mut bytes = zeroed(start.length() as usize)?;
    start.copy_to(&mut bytes);
    Size::of_file(&bytes).map_or(Ok(()), |size| size.check_picture(&name))
}

/// A spec compiled for one shape of input.
#[wasm_bindgen]
pub struct Plan(pipeline::Plan);

#[wasm_bindgen]
impl Plan {
    /// Plans for the picture that `source` describes and that errors call `name`.
    #[wasm_bindgen(constructor)]
    pub fn new(spec: JsValue, name: &str, source: JsValue, framing: JsValue) -> Result<Self> {
        let request = Request::read(&field(name, source), &field("", framing))?;
        Ok(Self(pipeline::Plan::new(&Spec::read(&field("spec", spec))?, &request)?))
    }

    /// See [`pipeline::Plan::describe`].
    pub fn describe(&self) -> JsValue {
        self.0.describe().into()
    }

    /// Runs the pass, writing from element `start`.
    pub fn run(&self, input: &Uint8Array, mut output: Uint8Array, start: usize) -> Result<()> {
        check_lengths(input, self.0.storage().bytes, &output, self.0.output_bytes(start))?;
        SCRATCH.with_borrow_mut(|scratch| self.0.run(input, &mut output, Target { start, gap: 0 }, scratch))
    }
}

/// See [`pipeline::program`].
#[wasm_bindgen(js_name = gpuProgram)]
pub fn gpu_program(spec: JsValue, source: JsValue, framing: JsValue) -> Result<JsValue> {
    let request = Request::read(&field("source", source), &field("", framing))?;
    Ok(pipeline::program(&Spec::read(&field("spec", spec))?, &request)?.into())
}

/// See [`pipeline::to_source`].
#[wasm_bindgen(js_name = toSource)]
pub fn to_source(mapping: JsValue, coords: JsValue, options: JsValue) -> Result<JsValue> {
    let (mapping, coords, options) = (field("mapping", mapping), field("coords", coords), field("options", options));
    Ok(Value::Floats(pipeline::to_source(&mapping, &coords, &options)?).into())
}

/// The dims of the mask for `mappings`. If `mask` is given, the ones are written to it too.
#[wasm_bindgen(js_name = pixelMask)]
pub fn pixel_mask(mappings: JsValue, mask: Option<Uint8Array>) -> Result<JsValue> {
    let (mappings, dims) = Mapping::read_batch(&field("mappings", mappings))?;
    if let Some(mut mask) = mask {
        mappings.iter().enumerate().for_each(|(index, mapping)| mapping.mark(index, &mut mask));
    }
    Ok(Value::list(dims).into())
}

#[wasm_bindgen]
extern "C" {
    /// `ImageData` for its pixels in place; `web_sys` only offers a copy of them.
    type Image;

    #[wasm_bindgen(method, getter)]
    fn data(this: &Image) -> Uint8Array;
}

/// See [`Preview`].
#[wasm_bindgen(js_name = toImageData)]
pub fn to_image_data(header: JsValue, bytes: &Uint8Array, spec: JsValue, options: JsValue) -> Result<ImageData> {
    let tensor = tensor("tensor", header, bytes)?;
    let preview = Preview::new(&tensor, Spec::read(&field("spec", spec))?, &field("options", options))?;
    let Ok(image) = ImageData::new_with_sw(preview.size.width as u32, preview.size.height as u32) else {
        fail!(Unsupported, "toImageData needs a browser that can make a {} ImageData", preview.size);
    };
    preview.write(&mut image.unchecked_ref::<Image>().data());
    Ok(image)
}
