//! Mappings, and what is made from them.

use js_sys::Float64Array;
use tensorprep::stream::{PixelMask, records_to_source, zeroed};
use tensorprep::{Mapping, ToSourceOptions, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Field, Record, Result, ToJs, Unknown, read_rect, read_size};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Mapping {
  scaleX: number; scaleY: number; offsetX: number; offsetY: number; source: Size; size: Size; content: Rect;
}
";

const KEYS: [&str; 7] = ["scaleX", "scaleY", "offsetX", "offsetY", "source", "size", "content"];

fn read_mapping(mapping: &Field) -> Result<Mapping> {
    let [scale_x, scale_y, offset_x, offset_y, source, size, content] = &*mapping.members(&KEYS)?;
    Ok(Mapping {
        scale_x: scale_x.number()?,
        scale_y: scale_y.number()?,
        offset_x: offset_x.number()?,
        offset_y: offset_y.number()?,
        source: read_size(source, limits::SIDE)?,
        size: read_size(size, limits::SIDE)?,
        content: read_rect(content, limits::BYTES)?,
    })
}

impl ToJs for Mapping {
    fn to_js(&self) -> JsValue {
        let Self { scale_x, scale_y, offset_x, offset_y, source, size, content } = self;
        let values: [&dyn ToJs; 7] = [scale_x, scale_y, offset_x, offset_y, source, size, content];
        KEYS.iter().zip(values).fold(Record::new(), |record, (key, value)| record.with(key, value)).into()
    }
}

/// Maps points or boxes back to the source.
#[wasm_bindgen(js_name = toSource)]
pub fn to_source(mapping: &Unknown, coords: &Unknown, options: &Unknown) -> Result<Float64Array> {
    let (mapping, options) = (read_mapping(&Field::new("mapping", mapping)?)?, Field::new("options", options)?);
    let [format, stride, clip] = &*options.options(&["format", "stride", "clip"])?;
    let options = ToSourceOptions { format: format.choice_or_default()?, clip: clip.flag_or(true)? };
    let stride = stride.count_or(options.format.numbers(), options.format.numbers(), limits::BYTES)?;
    let coords = Field::new("coords", coords)?;
    let mut records = zeroed(coords.len(limits::NUMBERS)?)?;
    coords.numbers(&mut records)?;
    records_to_source(&mapping, &mut records, stride, &options)?;
    Ok(Float64Array::from(&records[..]))
}

/// Makes the int64 mask of a batch.
#[wasm_bindgen(js_name = pixelMask)]
pub fn pixel_mask(mappings: &Unknown, allocate: &Allocate) -> Result<()> {
    let mappings = Field::new("mappings", mappings)?.items(limits::BATCH, read_mapping)?;
    let mask = PixelMask::new(&mappings)?;
    Ok(mask.write(&mut allocate.result_of(&mask.dims())?)?)
}
