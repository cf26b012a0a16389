//! `Stitcher`, whose strips are TypeScript's to keep.

use js_sys::Array;
use tensorprep::stream::{InputOutput, Mosaic, Reduction};
use tensorprep::{Blend, InterpolateOptions, Named, Rect, StitcherOptions, limits};
use wasm_bindgen::prelude::*;

use crate::frames::{read_filter, read_reduce};
use crate::js::{Allocate, Borrowed, Bytes, CheckedSize, Field, Record, Result, Thrown, Unknown};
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
  /** The bytes of one strip, if a tile has fallen on it. */
  find(index: number): Uint8Array | undefined;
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
    #[wasm_bindgen(method)]
    fn find(this: &Strips, index: usize) -> Option<Bytes>;
}

impl HeldMosaic {
    fn read(&self) -> Result<Mosaic> {
        let blend = Blend::named(&self.blend()).unwrap_or_default();
        Ok(Mosaic::new((&**self).into(), StitcherOptions { channels: self.channels(), blend })?)
    }
}

fn read_window(window: &Unknown) -> Result<Rect> {
    read_rect(&Field::new("window", window)?, limits::TILE_SIDE)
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
pub fn stitch(held: &HeldMosaic, strips: &Strips, window: &Unknown, tile: &Borrowed, padded: bool) -> Result<()> {
    let (mosaic, window, tile) = (held.read()?, read_window(window)?, tile.read()?);
    let tile = tile.view()?;
    if !padded {
        mosaic.check_unpadded(window, &tile)?;
    }
    let under = mosaic.strips_under(window, &tile, strips.flushed())?;
    mosaic.check_held(strips.count_with(under.start, under.end))?;

    let strips = strips.bytes_of(under.start, under.end).map_err(Thrown::passed_on)?;
    let mut strips: Vec<_> = strips.iter().map(Bytes::unchecked_from_js).collect();
    let mut strips: Vec<_> = strips.iter_mut().map(|strip| strip as &mut dyn InputOutput).collect();
    Ok(with_scratch(|scratch| mosaic.blend(window, &tile, &mut strips, scratch))?)
}

/// Resizes a tile to its window.
#[wasm_bindgen(js_name = resizeTile)]
pub fn resize_tile(
    held: &HeldMosaic,
    window: &Unknown,
    tile: &Borrowed,
    options: &Unknown,
    allocate: &Allocate,
) -> Result<()> {
    let (mosaic, window, tile) = (held.read()?, read_window(window)?, tile.read()?);
    let options = Field::new("options", options)?;
    let [filter, align_corners] = &*options.members(&["filter", "alignCorners"])?;
    if !filter.is_given() {
        return Err(filter.must_be(&"given with options.alignCorners"));
    }
    let options = InterpolateOptions {
        filter: read_filter(filter)?,
        align_corners: align_corners.flag_or(false)?,
        ..InterpolateOptions::default()
    };
    let resizer = mosaic.resizer(window, &tile.view()?, &options)?;
    let mut output = allocate.typed_result_of(resizer.dims(), resizer.dtype())?;
    Ok(with_scratch(|scratch| resizer.write(&mut output, scratch))?)
}

/// Makes labels of the rows that have not been flushed, up to row `bottom`.
#[wasm_bindgen(js_name = reduceRows)]
pub fn reduce_rows(
    held: &HeldMosaic,
    strips: &Strips,
    bottom: usize,
    reduce: &Unknown,
    allocate: &Allocate,
) -> Result<()> {
    let store = read_reduce(&Field::new("options.reduce", reduce)?)?;
    let reduction = Reduction::new(&held.read()?, strips.flushed()..bottom, store)?;
    let mut output = allocate.typed_result_of(reduction.dims(), store.dtype())?;
    for index in reduction.strips() {
        let strip = strips.find(index);
        with_scratch(|scratch| reduction.write(index, strip.as_ref().map(|strip| strip as _), &mut output, scratch))?;
    }
    Ok(())
}
