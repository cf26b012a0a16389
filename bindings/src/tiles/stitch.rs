//! `Stitcher`, whose strips stay in JavaScript's memory.

use std::borrow::BorrowMut;
use std::ops::Range;

use js_sys::{Float32Array, Map};
use tensorprep::stream::{DType, FloatBuffer, Mosaic, StripStore};
use tensorprep::{Blend, InterpolateOptions, Named, Rect, StitcherOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Bytes, CheckedSize, Field, Record, Result, Unknown, with_scratch};
use crate::outputs::{read_filter, read_reduce};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The checked arguments of a stitcher, and the state that `StripStore` in the crate describes. */
export interface Mosaic extends Size {
  channels: number; blend: string; strips: Map<number, Uint8Array>; flushedRows: number;
}
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Mosaic", extends = CheckedSize)]
    pub type JsMosaic;
    #[wasm_bindgen(method, getter)]
    fn channels(this: &JsMosaic) -> usize;
    #[wasm_bindgen(method, getter)]
    fn blend(this: &JsMosaic) -> String;
    #[wasm_bindgen(method, getter)]
    fn strips(this: &JsMosaic) -> Map;
    #[wasm_bindgen(method, getter, js_name = flushedRows)]
    fn flushed_rows(this: &JsMosaic) -> usize;
    #[wasm_bindgen(method, setter, js_name = flushedRows)]
    fn set_flushed_rows(this: &JsMosaic, rows: usize);
}

impl JsMosaic {
    fn read<'a>(&'a self, allocate: &'a Allocate) -> Result<(Mosaic, JsStrips<'a>)> {
        let blend = Blend::named(&self.blend()).unwrap_or_default();
        let mosaic = Mosaic::new((&**self).into(), StitcherOptions { channels: self.channels(), blend })?;
        Ok((mosaic, JsStrips { owner: self, by_index: self.strips(), allocate }))
    }
}

struct JsStrips<'a> {
    owner: &'a JsMosaic,
    by_index: Map,
    allocate: &'a Allocate,
}

impl StripStore for JsStrips<'_> {
    type Buffer = Bytes;

    fn allocate(&mut self, dims: &[usize]) -> tensorprep::Result<Bytes> {
        self.allocate.typed_result_of(dims, DType::Float32)
    }

    fn count(&self) -> usize {
        self.by_index.size() as usize
    }

    fn get(&mut self, index: usize) -> Option<impl BorrowMut<Bytes>> {
        let strip = self.by_index.get(&index.into());
        (!strip.is_undefined()).then(|| strip.unchecked_into::<Bytes>())
    }

    fn insert(&mut self, index: usize, strip: Bytes) {
        self.by_index.set(&index.into(), &strip);
    }

    fn remove(&mut self, index: usize) {
        self.by_index.delete(&index.into());
    }

    fn flushed_rows(&self) -> usize {
        self.owner.flushed_rows()
    }

    fn set_flushed_rows(&mut self, rows: usize) {
        self.owner.set_flushed_rows(rows);
    }
}

/// Both work on JavaScript's arrays directly. Through wasm memory, each float would be copied twice.
impl FloatBuffer for Bytes {
    fn fill_nan(&mut self, range: Range<usize>) {
        let (offset, len) = (self.byte_offset() + bytes_in(range.start), range.len() as u32);
        Float32Array::new_with_byte_offset_and_length(&self.buffer(), offset, len).fill(f32::NAN, 0, len);
    }

    fn copy_from(&mut self, offset: usize, source: &Self, range: Range<usize>) {
        self.set(&source.subarray(bytes_in(range.start), bytes_in(range.end)), bytes_in(offset));
    }
}

fn bytes_in(floats: usize) -> u32 {
    (floats * size_of::<f32>()) as u32
}

fn read_window(window: &Unknown) -> tensorprep::Result<Rect> {
    Field::new("window", window)?.rect(limits::TILE_SIDE)
}

/// Checks the arguments of a stitcher, and makes its empty state.
#[wasm_bindgen(js_name = mosaicNew, unchecked_return_type = "Mosaic")]
pub fn mosaic_new(size: &Unknown, channels: &Unknown, blend: &Unknown) -> Result<JsValue> {
    let size = Field::new("size", size)?.size(limits::RASTER_SIDE)?;
    let channels = Field::new("options.channels", channels)?.count(1, limits::BANDS)?;
    let blend: Blend = Field::new("options.blend", blend)?.choice_or_default()?;
    Mosaic::new(size, StitcherOptions { channels, blend })?;
    let mosaic = Record::new().with("width", &size.width).with("height", &size.height).with("channels", &channels);
    let mosaic = mosaic.with("blend", &blend.name()).with("strips", &JsValue::from(Map::new()));
    Ok(mosaic.with("flushedRows", &0_usize).into())
}

/// Blends a tile in. `allocate` makes the new strips.
#[wasm_bindgen(js_name = mosaicAdd)]
pub fn mosaic_add(
    mosaic: &JsMosaic,
    window: &Unknown,
    tile: &Borrowed,
    padded: bool,
    allocate: &Allocate,
) -> Result<()> {
    let (window, tile, (mosaic, mut strips)) = (read_window(window)?, tile.read()?, mosaic.read(allocate)?);
    Ok(with_scratch(|scratch| mosaic.add(&mut strips, window, &tile.view()?, padded, scratch))?)
}

/// The same for a tile that is first resized to its window, in a buffer from `allocate_tile`.
#[wasm_bindgen(js_name = mosaicAddResized)]
pub fn mosaic_add_resized(
    mosaic: &JsMosaic,
    window: &Unknown,
    tile: &Borrowed,
    options: &Unknown,
    allocate: &Allocate,
    allocate_tile: &Allocate,
) -> Result<()> {
    let (window, tile, (mosaic, mut strips)) = (read_window(window)?, tile.read()?, mosaic.read(allocate)?);
    let options = Field::new("options", options)?;
    let [filter, align_corners] = &*options.members(&["filter", "alignCorners"])?;
    if !filter.is_given() {
        return Err(filter.must_be(&"given with options.alignCorners").into());
    }
    let options = InterpolateOptions {
        filter: read_filter(filter)?,
        align_corners: align_corners.flag_or(false)?,
        ..InterpolateOptions::default()
    };
    let allocate_tile = |dims: &[usize], dtype| allocate_tile.typed_result_of(dims, dtype);
    Ok(with_scratch(|scratch| {
        mosaic.add_resized(&mut strips, window, &tile.view()?, &options, allocate_tile, scratch)
    })?)
}

/// Flushes the rows above `y` into the result of `allocate`. Returns the first of those rows.
#[wasm_bindgen(js_name = mosaicFlush)]
pub fn mosaic_flush(mosaic: &JsMosaic, y: &Unknown, reduce: &Unknown, allocate: &Allocate) -> Result<usize> {
    let (mosaic, mut strips) = mosaic.read(allocate)?;
    let y = Field::new("y", y)?.integer(0, mosaic.size().height as i64)? as usize;
    let allocate = |dims: &[usize], dtype| allocate.typed_result_of(dims, dtype);
    let flushed = match Field::new("options.reduce", reduce)?.optional(read_reduce)? {
        Some(reduce) => with_scratch(|scratch| mosaic.flush_reduced(&mut strips, y, reduce, allocate, scratch)),
        None => mosaic.flush(&mut strips, y),
    };
    Ok(flushed?.y)
}
