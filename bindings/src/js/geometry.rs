//! Sizes and rectangles, in both directions.

use tensorprep::{Rect, Size, limits};
use wasm_bindgen::prelude::*;

use super::field::{Field, Kind};
use super::record::{Record, ToJs};
use super::thrown::Result;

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

/// A size from the members `width` and `height` of some object, each from 1 to `limit`.
pub fn read_sides(width: &Field, height: &Field, limit: usize) -> Result<Size> {
    Ok(Size::new(width.count(1, limit)?, height.count(1, limit)?))
}

/// A size whose sides are from 1 to `limit`. Other keys are ignored.
pub fn read_size(size: &Field, limit: usize) -> Result<Size> {
    let [width, height] = &*size.members(&["width", "height"])?;
    read_sides(width, height, limit)
}

/// The same, or one number for a square.
pub fn read_square_or_size(size: &Field, limit: usize) -> Result<Size> {
    if size.kind() == Kind::Object { read_size(size, limit) } else { size.count(1, limit).map(Size::square) }
}

/// A rectangle whose sides are from 1 to `limit`. Other keys are ignored.
pub fn read_rect(rect: &Field, limit: usize) -> Result<Rect> {
    let size = read_size(rect, limit)?;
    let [x, y] = &*rect.members(&["x", "y"])?;
    Ok(Rect { x: x.count(0, limits::BYTES)?, y: y.count(0, limits::BYTES)?, ..size.rect() })
}

impl ToJs for Size {
    fn to_js(&self) -> JsValue {
        Record::new().with("width", &self.width).with("height", &self.height).into()
    }
}

impl ToJs for Rect {
    fn to_js(&self) -> JsValue {
        let corner = Record::new().with("x", &self.x).with("y", &self.y);
        corner.with("width", &self.width).with("height", &self.height).into()
    }
}
