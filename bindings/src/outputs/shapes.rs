//! Outlining a mask, and painting it.

use bytemuck::cast_slice;
use js_sys::{Float32Array, Float64Array, Int32Array, Uint32Array};
use tensorprep::stream::{PaintedMask, Shapes, zeroed};
use tensorprep::{Paint, ShapeOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Kind, Record, Result, Unknown, fail};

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
    let (color, palette) = (color.optional(read_color)?, palette.optional(read_palette)?);
    let paint = match (color, &palette) {
        (Some(_), Some(_)) => fail!(InvalidArgument, "options must have a color or a palette, but not both"),
        (_, Some(palette)) => Paint::Palette(palette),
        (color, None) => Paint::Color(color.unwrap_or([u8::MAX; 4])),
    };
    let painted = PaintedMask::new(&mask.view()?, paint)?;
    Ok(painted.write(&mut allocate.result_of(&painted.dims())?)?)
}

fn read_color(color: &Field) -> tensorprep::Result<[u8; 4]> {
    let Kind::List(len @ (3 | 4)) = color.kind() else { return Err(color.must_be(&"[r, g, b] or [r, g, b, a]")) };
    let mut rgba = [u8::MAX; 4];
    read_levels(color, &mut rgba[..len]).map(|()| rgba)
}

fn read_palette(palette: &Field) -> tensorprep::Result<Vec<[u8; 4]>> {
    let len = palette.len(4 * limits::CLASSES)?;
    if len == 0 || !len.is_multiple_of(4) {
        return Err(palette.must_be(&"a flat list of r, g, b and a for each label"));
    }
    let mut colors = zeroed::<[u8; 4]>(len / 4)?;
    read_levels(palette, colors.as_flattened_mut()).map(|()| colors)
}

fn read_levels(list: &Field, levels: &mut [u8]) -> tensorprep::Result<()> {
    for (index, level) in levels.iter_mut().enumerate() {
        *level = list.item(index)?.integer(0, u8::MAX.into())? as u8;
    }
    Ok(())
}
