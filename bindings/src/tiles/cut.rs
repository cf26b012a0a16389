//! Rasters, and tiles cut from them.

use tensorprep::stream::{BandPick, Content, Cut, DType, RasterShape, Window};
use tensorprep::{Named, TileOptions, limits};
use wasm_bindgen::prelude::*;

use super::pad::read_pad_value;
use crate::js::with_scratch;
use crate::js::{Borrowed, Bytes, CheckedRect, CheckedSize, Field, Record, Result, ToJs, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface RasterShape extends Size { bands: number }
export interface TileValues { scale: number; nodata?: number; imageValue: number; maskValue: number; maskType: string }
/**
 * One raster's channels of a tile. `picks` pairs each of its bands that is used with the tile's channel for it. Only a
 * mask has a `maskType`.
 */
export interface Cut {
  window: Rect; raster: Size; bands: number; picks: { band: number; channel: number }[];
  scale: number; nodata?: number; maskType?: string; fill: number;
}
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Cut")]
    pub type JsCut;
    #[wasm_bindgen(method, getter)]
    fn window(this: &JsCut) -> CheckedRect;
    #[wasm_bindgen(method, getter)]
    fn raster(this: &JsCut) -> CheckedSize;
    #[wasm_bindgen(method, getter)]
    fn bands(this: &JsCut) -> usize;
    #[wasm_bindgen(method, getter)]
    fn picks(this: &JsCut) -> js_sys::Array;
    #[wasm_bindgen(method, getter)]
    fn scale(this: &JsCut) -> f64;
    #[wasm_bindgen(method, getter)]
    fn nodata(this: &JsCut) -> Unknown;
    #[wasm_bindgen(method, getter, js_name = maskType)]
    fn mask_type(this: &JsCut) -> Unknown;
    #[wasm_bindgen(method, getter)]
    fn fill(this: &JsCut) -> f64;

    type JsPick;
    #[wasm_bindgen(method, getter)]
    fn band(this: &JsPick) -> usize;
    #[wasm_bindgen(method, getter)]
    fn channel(this: &JsPick) -> usize;
}

impl ToJs for RasterShape {
    fn to_js(&self) -> JsValue {
        let size = Record::new().with("width", &self.size().width).with("height", &self.size().height);
        size.with("bands", &self.bands()).into()
    }
}

fn read_shape(name: &str, raster: &Unknown) -> tensorprep::Result<RasterShape> {
    let raster = Field::new(name, raster)?;
    let (size, [bands]) = (raster.size(limits::RASTER_SIDE)?, &*raster.members(&["bands"])?);
    RasterShape::new(bands.count(1, limits::BANDS)?, size)
}

/// The shape of a raster that errors call `name`.
#[wasm_bindgen(js_name = rasterShape, unchecked_return_type = "RasterShape")]
pub fn raster_shape(name: &str, raster: &Unknown) -> Result<JsValue> {
    Ok(read_shape(name, raster)?.to_js())
}

/// The shape of a tensor of `[C, H, W]` or `[H, W]`.
#[wasm_bindgen(js_name = tensorShape, unchecked_return_type = "RasterShape")]
pub fn tensor_shape(tensor: &Borrowed) -> Result<JsValue> {
    let tensor = tensor.read()?;
    let tensor = tensor.view()?;
    let shape = RasterShape::of(&tensor)?;
    tensor.check_channels_first()?;
    Ok(shape.to_js())
}

/// A copy of a window that lies inside a raster.
#[wasm_bindgen(js_name = checkRead, unchecked_return_type = "Rect")]
pub fn check_read(raster: &Unknown, window: &Unknown) -> Result<JsValue> {
    let (shape, window) = (read_shape("raster", raster)?, Field::new("window", window)?.rect(limits::BYTES)?);
    shape.check_read(window)?;
    Ok(window.to_js())
}

/// Requires the `pixels` that a raster returned to have this many `bands`, and the size of the window.
#[wasm_bindgen(js_name = checkPixels)]
pub fn check_pixels(pixels: &Borrowed, bands: usize, window: &CheckedSize) -> Result<()> {
    Ok(RasterShape::new(bands, window.into())?.check_tensor(&pixels.read()?.view()?)?)
}

/// The options of a dataset that decide its values, with the defaults filled in.
#[wasm_bindgen(js_name = tileValues, unchecked_return_type = "TileValues")]
pub fn tile_values(options: &Unknown) -> Result<JsValue> {
    let options = Field::new("options", options)?;
    let [scale, nodata, image_value, mask_value, mask_type] =
        &*options.members(&["scale", "nodata", "imageValue", "maskValue", "maskType"])?;
    let mask_type = mask_type.choice_or(DType::Float32)?;
    let read = TileOptions {
        scale: scale.number_or(TileOptions::default().scale)?,
        nodata: nodata.optional(Field::number)?,
        image_value: read_pad_value(image_value, DType::Float32)?,
        mask_value: read_pad_value(mask_value, mask_type)?,
    };
    read.check(mask_type)?;
    let image = Record::new().with("scale", &read.scale).with_optional("nodata", read.nodata);
    let values = image.with("imageValue", &read.image_value).with("maskValue", &read.mask_value);
    Ok(values.with("maskType", &mask_type.name()).into())
}

/// Writes one raster's channels of a tile, from the `pixels` that it gave.
#[wasm_bindgen(js_name = cutTile)]
pub fn cut_tile(cut: &JsCut, pixels: &Borrowed, mut tile: Bytes) -> Result<()> {
    let (window, pixels) = (Window::new(&"window", (&cut.window()).into(), (&cut.raster()).into())?, pixels.read()?);
    let mut picks = Vec::new();
    for pick in cut.picks().iter().map(JsPick::unchecked_from_js) {
        picks.push(BandPick { band: pick.band(), channel: pick.channel() });
    }
    let content = match Field::new("maskType", &cut.mask_type())?.optional(Field::choice)? {
        Some(dtype) => Content::Mask(dtype),
        None => Content::Image { scale: cut.scale(), nodata: cut.nodata().as_f64() },
    };
    let cut = Cut { window, bands: cut.bands(), picks: &picks, content, fill: cut.fill() };
    let pixels = pixels.view()?;
    Ok(with_scratch(|scratch| cut.write(&pixels, &mut tile, scratch))?)
}
