//! Rasters at another resolution. TypeScript keeps the settings, and reads the source.

use tensorprep::stream::ResampledRaster;
use tensorprep::{Rect, ResampleOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, CheckedRect, CheckedSize, Field, Result, ToJs, Unknown, with_scratch};
use crate::outputs::read_filter;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The arguments of `resampleRaster`, copied and with their defaults. */
export interface Resampling { source: Size; size: unknown; options: unknown }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Resampling")]
    pub type Resampling;
    #[wasm_bindgen(method, getter)]
    fn source(this: &Resampling) -> CheckedSize;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Resampling) -> Unknown;
    #[wasm_bindgen(method, getter)]
    fn options(this: &Resampling) -> Unknown;
}

impl Resampling {
    fn read(&self) -> Result<ResampledRaster> {
        let size = Field::new("size", &self.size())?.size(limits::RESIZED_SIDE)?;
        let options = Field::new("options", &self.options())?;
        let [filter, nodata] = &*options.options(&["filter", "nodata"])?;
        let options = ResampleOptions { filter: read_filter(filter)?, nodata: nodata.optional(Field::number)? };
        Ok(ResampledRaster::new((&self.source()).into(), size, &options)?)
    }
}

/// Checks the arguments of `resampleRaster`.
#[wasm_bindgen(js_name = checkResampling)]
pub fn check_resampling(resampling: &Resampling) -> Result<()> {
    resampling.read().map(drop)
}

/// Splits a window into parts that each need one read of the source.
#[wasm_bindgen(js_name = resampledParts, unchecked_return_type = "Rect[]")]
pub fn resampled_parts(resampling: &Resampling, window: &CheckedRect) -> Result<JsValue> {
    let parts = js_sys::Array::new();
    resampling.read()?.parts_of(window.into())?.for_each(|part| _ = parts.push(&part.to_js()));
    Ok(parts.into())
}

/// The pixels of the source that a part is made from.
#[wasm_bindgen(js_name = sourceOfPart, unchecked_return_type = "Rect")]
pub fn source_of_part(resampling: &Resampling, part: &CheckedRect) -> Result<JsValue> {
    Ok(resampling.read()?.source_of(part.into())?.to_js())
}

/// Resamples a part from the `pixels` of its source.
#[wasm_bindgen(js_name = resamplePart)]
pub fn resample_part(
    resampling: &Resampling,
    window: &CheckedRect,
    bands: usize,
    pixels: &Borrowed,
    allocate: &Allocate,
) -> Result<()> {
    let (raster, window) = (resampling.read()?, Rect::from(window));
    let pixels = pixels.read()?;
    let pixels = pixels.view()?;
    let mut output = allocate.typed_result_of(&[bands, window.height, window.width], raster.dtype(pixels.dtype()))?;
    Ok(with_scratch(|scratch| raster.write(window, bands, &pixels, &mut output, scratch))?)
}
