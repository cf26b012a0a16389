//! Picture files.

use js_sys::Uint8Array;
use tensorprep::stream::{self, Buffer, DecodeMode, FileFormat, Input};
use tensorprep::{Named, Rect};
use wasm_bindgen::prelude::*;

use crate::js::{Bytes, Record, Result, ToJs};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The RGBA pixels of a file, as they are stored. */
export interface FileDescription { width: number; height: number; format: string; turns: number; flip: boolean }
/** The tensor that `readPlanes` writes. */
export interface PlanesInfo { type: 'uint8' | 'uint16'; dims: number[]; palette?: Uint8Array<ArrayBuffer> }
";

/// Whether a file that begins with these bytes is in one of our formats.
#[wasm_bindgen(js_name = canDecode)]
pub fn can_decode(file: &Bytes) -> bool {
    let mut start = vec![0; file.byte_len().min(FileFormat::SIGNATURE_BYTES)];
    file.read(0, &mut start);
    FileFormat::of(&start).is_some()
}

/// A file that is being decoded. Each method that returns a boolean does one step, and says whether it has finished.
#[wasm_bindgen]
pub struct ImageDecoder(stream::ImageDecoder<'static>);

#[wasm_bindgen]
impl ImageDecoder {
    /// Reads the header of the file that errors call `name`.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, file: Bytes, as_stored: bool) -> Result<Self> {
        let mode = if as_stored { DecodeMode::Stored } else { DecodeMode::Rgb };
        Ok(Self(stream::ImageDecoder::open(name, file, mode)?))
    }

    /// What `readRgba` gives.
    #[wasm_bindgen(unchecked_return_type = "FileDescription")]
    pub fn description(&self) -> JsValue {
        let (size, (turns, flip)) = (self.0.size(), self.0.orientation().turns_and_flip());
        let result = Record::new().with("width", &size.width).with("height", &size.height);
        let result = result.with("format", &if self.0.has_alpha() { "rgba" } else { "rgbx" });
        result.with("turns", &usize::from(turns)).with("flip", &flip).into()
    }

    /// Writes a stored rectangle.
    #[wasm_bindgen(js_name = readRgba)]
    pub fn read_rgba(&mut self, x: usize, y: usize, width: usize, height: usize, mut output: Bytes) -> Result<bool> {
        Ok(self.0.read_rgba(Rect { x, y, width, height }, &mut output)?)
    }

    /// Refuses a file that is cut off in the rows that were not read.
    #[wasm_bindgen(js_name = checkRest)]
    pub fn check_rest(&mut self) -> Result<bool> {
        Ok(self.0.check_rest()?)
    }

    /// What `readPlanes` gives.
    #[wasm_bindgen(js_name = planesInfo, unchecked_return_type = "PlanesInfo")]
    pub fn planes_info(&self) -> JsValue {
        let palette = self.0.palette().map(|colors| JsValue::from(Uint8Array::from(colors.as_flattened())));
        let result = Record::new().with("type", &self.0.dtype().name()).with("dims", &self.0.dims().as_slice().to_js());
        result.with_optional("palette", palette).into()
    }

    /// Writes the upright picture.
    #[wasm_bindgen(js_name = readPlanes)]
    pub fn read_planes(&mut self, mut output: Bytes) -> Result<bool> {
        Ok(self.0.read_planes(&mut output)?)
    }
}
