//! `Stitcher`, whose strips are TypeScript's to keep.

use js_sys::Array;
use tensorprep::stream::{InputOutput, Mosaic};
use tensorprep::{Blend, Named, StitcherOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Bytes, CheckedSize, Field, Record, Result, Thrown, Unknown};
use crate::js::{read_rect, read_size, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** See `Mosaic` in the crate, which says what a strip holds. */
export interface Mosaic extends Size { channels: number; blend: string; stripRows: number }
/** A stitcher's strips, by index. The rows above `flushed` have been released. */
export interface Strips {
  readonly flushed: number;
  /** How many strips there would be if all those from `first` up to `end` were made. */
  countWith(first: number, end: number): number;
  /** The bytes of those strips, each made if it is missing. */
  bytesOf(first: number, end: number): Uint8Array[];
}
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Mosaic", extends = CheckedSize)]
    pub type HeldMosaic;
    #[wasm_bindgen(method, getter)]
    fn channels(this: &HeldMosaic) -> usize;
    #[wasm_bindgen(method, getter)]
    fn blend(this: &HeldMosaic) -> String;

    #[wasm_bindgen(typescript_type = "Strips")]
    pub type Strips;
    #[wasm_bindgen(method, getter)]
    fn flushed(this: &Strips) -> usize;
    #[wasm_bindgen(method, js_name = countWith)]
    fn count_with(this: &Strips, first: usize, end: usize) -> usize;
    #[wasm_bindgen(method, catch, js_name = bytesOf)]
    fn bytes_of(this: &Strips, first: usize, end: usize) -> std::result::Result<Array, JsValue>;
}

/// Checks the arguments of a stitcher.
#[wasm_bindgen(js_name = mosaicNew, unchecked_return_type = "Mosaic")]
pub fn mosaic_new(size: &Unknown, channels: &Unknown, blend: &Unknown) -> Result<JsValue> {
    let size = read_size(&Field::new("size", size)?, limits::RASTER_SIDE)?;
    let channels = Field::new("options.channels", channels)?.count(1, limits::BANDS)?;
    let blend: Blend = Field::new("options.blend", blend)?.choice_or_default()?;
    let [_, strip_rows, _] = Mosaic::new(size, StitcherOptions { channels, blend })?.strip_dims();
    let mosaic = Record::new().with("width", &size.width).with("height", &size.height).with("channels", &channels);
    Ok(mosaic.with("blend", &blend.name()).with("stripRows", &strip_rows).into())
}

/// Blends a tile in. No strip is made for a tile that is refused.
#[wasm_bindgen]
pub fn stitch(held: &HeldMosaic, strips: &Strips, window: &Unknown, tile: &Borrowed) -> Result<()> {
    let options = StitcherOptions { channels: held.channels(), blend: Blend::named(&held.blend()).unwrap_or_default() };
    let mosaic = Mosaic::new((&**held).into(), options)?;
    let (window, tile) = (read_rect(&Field::new("window", window)?, limits::TILE_SIDE)?, tile.read()?);
    let tile = tile.view()?;
    let under = mosaic.strips_under(window, &tile, strips.flushed())?;
    mosaic.check_held(strips.count_with(under.start, under.end))?;

    let strips = strips.bytes_of(under.start, under.end).map_err(Thrown::passed_on)?;
    let mut strips: Vec<_> = strips.iter().map(Bytes::unchecked_from_js).collect();
    let mut strips: Vec<_> = strips.iter_mut().map(|strip| strip as &mut dyn InputOutput).collect();
    Ok(with_scratch(|scratch| mosaic.blend(window, &tile, &mut strips, scratch))?)
}
