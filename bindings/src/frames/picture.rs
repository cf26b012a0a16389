//! The size of a picture, and the part of a frame to copy.

use tensorprep::stream::Storage;
use tensorprep::{Plane, Size};
use wasm_bindgen::prelude::*;

use crate::js::{Field, Record, Result, ToJs, Unknown, read_picture};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The part of a frame that a plan reads, as the options of `VideoFrame.copyTo`, and its length. */
export interface CopyPlan { rect: Rect; layout: { offset: number; stride: number }[]; bytes: number }
";

/// Refuses a picture of this size if it is past the limits.
#[wasm_bindgen(js_name = checkPictureSize)]
pub fn check_picture_size(name: &str, width: usize, height: usize) -> Result<()> {
    // Whether a picture can be empty is for its decoder to say.
    Ok(Size::new(width.max(1), height.max(1)).check_picture(&name)?)
}

/// The upright size of the picture that `source` describes and that errors call `name`.
#[wasm_bindgen(js_name = shownSize, unchecked_return_type = "Size")]
pub fn shown_size(name: &str, source: &Unknown) -> Result<JsValue> {
    Ok(read_picture(&Field::new(name, source)?)?.display_size().to_js())
}

impl ToJs for Plane {
    fn to_js(&self) -> JsValue {
        Record::new().with("offset", &self.offset).with("stride", &self.stride).into()
    }
}

/// A `CopyPlan`.
impl ToJs for Storage {
    fn to_js(&self) -> JsValue {
        Record::new().with("rect", &self.rect).with("layout", &self.planes()).with("bytes", &self.bytes).into()
    }
}
