//! Mappings, and what is made from them.

use js_sys::Float64Array;
use tensorprep::stream::{PixelMask, records_from_source, records_of, records_to_source, zeroed};
use tensorprep::{Mapping, ToSourceOptions, Transform, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Kind, Record, Result, ToJs, Unknown, read_rect, read_size, refuse};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Mapping {
  scaleX: number; scaleY: number; offsetX: number; offsetY: number; source: Size; size: Size; content: Rect;
  transform?: number[];
}
";

const KEYS: [&str; 8] = ["scaleX", "scaleY", "offsetX", "offsetY", "source", "size", "content", "transform"];

pub fn read_mapping(mapping: &Field) -> Result<Mapping> {
    let [scale_x, scale_y, offset_x, offset_y, source, size, content, transform] = &*mapping.members(&KEYS)?;
    Ok(Mapping {
        scale_x: scale_x.number()?,
        scale_y: scale_y.number()?,
        offset_x: offset_x.number()?,
        offset_y: offset_y.number()?,
        source: read_size(source, limits::SIDE)?,
        size: read_size(size, limits::SIDE)?,
        content: read_rect(content, limits::BYTES)?,
        transform: transform.optional(read_transform)?,
    })
}

pub fn read_transform(transform: &Field) -> Result<Transform> {
    match transform.kind() {
        Kind::List(6) => transform.array().map(Transform::Affine),
        Kind::List(9) => transform.array().map(Transform::Perspective),
        _ => Err(transform.must_be(&"a flat array of 6 or 9 numbers")),
    }
}

/// Reads a list of coordinates.
fn read_numbers(name: &str, list: &Unknown) -> Result<Vec<f64>> {
    let list = Field::new(name, list)?;
    let mut numbers = zeroed(list.len(limits::NUMBERS)?)?;
    list.numbers(&mut numbers).map(|()| numbers)
}

impl ToJs for Mapping {
    fn to_js(&self) -> JsValue {
        let Self { scale_x, scale_y, offset_x, offset_y, source, size, content, transform } = self;
        let values: [&dyn ToJs; 7] = [scale_x, scale_y, offset_x, offset_y, source, size, content];
        let record = KEYS.iter().zip(values).fold(Record::new(), |record, (key, value)| record.with(key, value));
        record.with_optional("transform", transform.as_ref().map(Transform::numbers)).into()
    }
}

/// Maps points or boxes to the source, or from it. They are a `tensor`, or else a flat `list`.
#[wasm_bindgen(js_name = mapCoordinates)]
pub fn map_coordinates(
    mapping: &Unknown,
    tensor: Option<Borrowed>,
    list: &Unknown,
    options: &Unknown,
    to_source: bool,
) -> Result<Float64Array> {
    let (mapping, options) = (read_mapping(&Field::new("mapping", mapping)?)?, Field::new("options", options)?);
    let [format, stride, clip] = &*options.options(&["format", "stride", "clip"])?;
    let options = ToSourceOptions { format: format.choice_or_default()?, clip: clip.flag_or(true)? };
    let least = options.format.numbers();
    let stride = stride.optional(|stride| stride.count(least, limits::BYTES))?;
    let (mut records, stride) = match tensor {
        Some(tensor) => records_of(&tensor.read()?.view()?, options.format, stride)?,
        None => (read_numbers("coords", list)?, stride.unwrap_or(least)),
    };
    if stride > 3 && !format.is_given() {
        refuse!(
            InvalidArgument,
            "coords with a stride of {stride} need options.format: 'xyxy' or 'cxcywh' if each record starts with a \
             box, or 'xy' if it starts with one point"
        );
    }
    let map = if to_source { records_to_source } else { records_from_source };
    map(&mapping, &mut records, stride, &options)?;
    Ok(Float64Array::from(&records[..]))
}

/// Fits a rotation, a scale and a shift to pairs of points.
#[wasm_bindgen(js_name = similarityTransform, unchecked_return_type = "number[]")]
pub fn similarity_transform(source: &Unknown, target: &Unknown) -> Result<JsValue> {
    let (from, to) = (read_numbers("from", source)?, read_numbers("to", target)?);
    let ((from_points, []), (to_points, [])) = (from.as_chunks(), to.as_chunks()) else {
        refuse!(InvalidArgument, "from and to must be x, y pairs, but have {} and {} numbers", from.len(), to.len());
    };
    Ok(Transform::similarity(from_points, to_points)?.numbers().to_js())
}

/// Makes the int64 mask of a batch.
#[wasm_bindgen(js_name = pixelMask)]
pub fn pixel_mask(mappings: &Unknown, allocate: &Allocate) -> Result<()> {
    let mappings = Field::new("mappings", mappings)?.items(limits::BATCH, read_mapping)?;
    let mask = PixelMask::new(&mappings)?;
    Ok(mask.write(&mut allocate.result_of(&mask.dims())?)?)
}
