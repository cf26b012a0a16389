//! Outlining a mask, and painting it.

use bytemuck::cast_slice;
use js_sys::{Float32Array, Float64Array, Int32Array, Uint32Array};
use tensorprep::ShapeOptions;
use tensorprep::stream::{PaintedMask, Shapes};
use wasm_bindgen::prelude::*;

use super::colors::Colors;
use crate::js::{Allocate, Borrowed, Field, Record, Result, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Shapes {
  points: Int32Array; spans: Uint32Array; quads: Float32Array; areas: Float64Array; scores: Float64Array;
}
";

/// The shapes of a map as flat lists, since an object for each is far quicker to make in JavaScript.
#[wasm_bindgen(js_name = findShapes, unchecked_return_type = "Shapes")]
pub fn find_shapes(map: &Borrowed, options: &Unknown) -> Result<JsValue> {
    let (map, options, default) = (map.read()?, Field::new("options", options)?, ShapeOptions::default());
    let [above, min_area, expand, dilate, round] =
        &*options.options(&["above", "minArea", "expand", "dilate", "round"])?;
    let options = ShapeOptions {
        above: above.number_or(default.above)?,
        min_area: min_area.number_or(default.min_area)?,
        expand: expand.number_or(default.expand)?,
        dilate: dilate.flag_or(default.dilate)?,
        round: round.flag_or(default.round)?,
    };
    let shapes = Shapes::find(&map.view()?, &options)?;
    Ok(Record::new()
        .with("points", &JsValue::from(Int32Array::from(cast_slice(&shapes.points))))
        .with("spans", &JsValue::from(Uint32Array::from(cast_slice(&shapes.spans))))
        .with("quads", &JsValue::from(Float32Array::from(cast_slice(&shapes.quads))))
        .with("areas", &JsValue::from(Float64Array::from(&shapes.areas[..])))
        .with("scores", &JsValue::from(Float64Array::from(&shapes.scores[..])))
        .into())
}

/// Paints a mask as RGBA.
#[wasm_bindgen(js_name = maskToRgba)]
pub fn mask_to_rgba(mask: &Borrowed, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (mask, options) = (mask.read()?, Field::new("options", options)?);
    let [color, palette] = &*options.options(&["color", "palette"])?;
    let colors = Colors::read(color, palette)?;
    let painted = PaintedMask::new(&mask.view()?, colors.paint())?;
    Ok(painted.write(&mut allocate.result_of(&painted.dims())?)?)
}
