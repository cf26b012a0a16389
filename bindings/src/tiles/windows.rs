//! Grid windows and random windows. There may be millions, so they cross the boundary as typed arrays.

use js_sys::Uint32Array;
use tensorprep::stream::{Grid, Input, Window, zeroed};
use tensorprep::{GridOptions, RandomWindowOptions, Rect, Size, limits};
use wasm_bindgen::prelude::*;

use crate::js::read_square_or_size;
use crate::js::{Bytes, CheckedRect, CheckedSize, Field, Record, Result, ToJs, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A window at every pair of a column and a row. Each of those is two numbers: its start and its length. */
export interface Grid { columns: Uint32Array; rows: Uint32Array }
/** Window `i` is at `x[i]` and `y[i]` on the raster `raster[i]`. */
export interface DrawnWindows { size: Size; raster: Uint32Array; x: Uint32Array; y: Uint32Array }
";

fn to_uint32_array(numbers: &[usize]) -> JsValue {
    Uint32Array::from(bytemuck::cast_slice::<_, u32>(numbers)).into()
}

fn read_raster_size(raster: &Field) -> tensorprep::Result<Size> {
    raster.size(limits::RASTER_SIDE)
}

/// Lays a grid over a raster.
#[wasm_bindgen(js_name = gridWindows, unchecked_return_type = "Grid")]
pub fn grid_windows(raster: &Unknown, options: &Unknown) -> Result<JsValue> {
    let (raster, options) = (read_raster_size(&Field::new("raster", raster)?)?, Field::new("options", options)?);
    let [size, stride, edge] = &*options.options(&["size", "stride", "edge"])?;
    let size = read_square_or_size(size, limits::TILE_SIDE)?;
    let stride = stride.optional(|stride| read_square_or_size(stride, limits::RASTER_SIDE))?.unwrap_or(size);
    let Grid { columns, rows } = Grid::new(raster, &GridOptions { size, stride, edge: edge.choice_or_default()? })?;
    Ok(Record::new()
        .with("columns", &to_uint32_array(columns.as_flattened()))
        .with("rows", &to_uint32_array(rows.as_flattened()))
        .into())
}

/// Draws independent windows.
#[wasm_bindgen(js_name = randomWindows, unchecked_return_type = "DrawnWindows")]
pub fn random_windows(rasters: &Unknown, size: &Unknown, count: &Unknown, seed: u32) -> Result<JsValue> {
    let size = read_square_or_size(&Field::new("options.size", size)?, limits::TILE_SIDE)?;
    let count = Field::new("options.count", count)?.count(0, limits::OBJECTS)?;
    let rasters = Field::new("rasters", rasters)?.items(limits::OBJECTS, read_raster_size)?;
    let (mut raster, mut x, mut y) = (zeroed(count)?, zeroed(count)?, zeroed(count)?);
    for (index, drawn) in tensorprep::random_windows(&rasters, &RandomWindowOptions { size, count, seed })?.enumerate()
    {
        (raster[index], x[index], y[index]) = (drawn.raster, drawn.window.x, drawn.window.y);
    }
    let windows = Record::new().with("size", &size).with("raster", &to_uint32_array(&raster));
    Ok(windows.with("x", &to_uint32_array(&x)).with("y", &to_uint32_array(&y)).into())
}

/// Checks a dataset's windows, each against the one of `scenes` that its `raster` names.
///
/// `records` has each window's `raster`, `x`, `y`, `width` and `height` as float64. Reading a million objects would take
/// seconds, so one of `windows` is only read to say what is wrong with it.
#[wasm_bindgen(js_name = checkWindows)]
pub fn check_windows(
    windows: &Unknown,
    records: &Bytes,
    #[wasm_bindgen(unchecked_param_type = "Size[]")] scenes: &js_sys::Array,
) -> Result<()> {
    let (windows, scene_count) = (Field::new("windows", windows)?, scenes.length() as usize);
    let size_of_scene = |scene: usize| Size::from(scenes.get(scene as u32).unchecked_ref::<CheckedSize>());
    let (count, mut chunk) = (windows.len(limits::OBJECTS)?, [[0.0_f64; 5]; 256]);
    for index in 0..count {
        if index % chunk.len() == 0 {
            let len = chunk.len().min(count - index);
            records.read(index * size_of_val(&chunk[0]), bytemuck::cast_slice_mut(&mut chunk[..len]));
        }
        let record = chunk[index % chunk.len()];
        let [scene, x, y, width, height] = record.map(|number| number as usize);
        let is_valid = record.iter().all(|&number| number as usize as f64 == number)
            && scene < scene_count
            && Window::new(&"", Rect { x, y, width, height }, size_of_scene(scene)).is_ok();
        if !is_valid {
            let window = windows.item(index)?;
            let [raster] = &*window.members(&["raster"])?;
            let scene = raster.optional(|raster| raster.integer(0, scene_count as i64 - 1))?.unwrap_or(0);
            Window::new(&window, window.rect(limits::TILE_SIDE)?, size_of_scene(scene as usize))?;
        }
    }
    Ok(())
}

/// A checked window, clipped to its raster.
#[wasm_bindgen(js_name = insideRaster, unchecked_return_type = "Rect")]
pub fn inside_raster(window: &CheckedRect, raster: &CheckedSize) -> Result<JsValue> {
    Ok(Window::new(&"window", window.into(), raster.into())?.inside().to_js())
}
