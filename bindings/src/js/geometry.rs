//! Sizes and rectangles, to and from JavaScript.

use tensorprep::formats::{Field, Kind, ToJson};
use tensorprep::{Rect, Result, Size};
use wasm_bindgen::prelude::*;

use super::record::ToJs;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Size { width: number; height: number }
export interface Rect extends Size { x: number; y: number }
";

#[wasm_bindgen]
extern "C" {
    /// A size that an earlier call gave or checked.
    #[wasm_bindgen(typescript_type = "Size")]
    pub type CheckedSize;
    #[wasm_bindgen(method, getter)]
    fn width(this: &CheckedSize) -> usize;
    #[wasm_bindgen(method, getter)]
    fn height(this: &CheckedSize) -> usize;

    /// The same for a rectangle.
    #[wasm_bindgen(typescript_type = "Rect", extends = CheckedSize)]
    pub type CheckedRect;
    #[wasm_bindgen(method, getter)]
    fn x(this: &CheckedRect) -> usize;
    #[wasm_bindgen(method, getter)]
    fn y(this: &CheckedRect) -> usize;
}

impl From<&CheckedSize> for Size {
    fn from(size: &CheckedSize) -> Self {
        Self::new(size.width(), size.height())
    }
}

impl From<&CheckedRect> for Rect {
    fn from(rect: &CheckedRect) -> Self {
        Self::new(rect.x(), rect.y(), rect.width(), rect.height())
    }
}

impl ToJs for Size {
    fn to_js(&self) -> JsValue {
        self.to_json().to_js()
    }
}

impl ToJs for Rect {
    fn to_js(&self) -> JsValue {
        self.to_json().to_js()
    }
}

/// A size whose sides are from 1 to `limit`, or one number for a square.
pub fn read_square_or_size(size: &Field, limit: usize) -> Result<Size> {
    if size.kind() == Kind::Object { size.size(limit) } else { size.count(1, limit).map(Size::square) }
}
