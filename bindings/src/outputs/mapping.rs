//! Mappings between source and tensor coordinates, and their uses: points, boxes and pixel masks.

use js_sys::Float64Array;
use tensorprep::stream::{PixelMask, records_from_source, records_of, records_to_source, zeroed};
use tensorprep::{Mapping, ToSourceOptions, Transform, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Kind, Record, Result, ToJs, Unknown, fail};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Mapping {
  scaleX: number; scaleY: number; offsetX: number; offsetY: number; source: Size; size: Size; content: Rect;
  transform?: number[]; mapShift?: number[];
}
";

pub fn read_mapping(mapping: &Field) -> tensorprep::Result<Mapping> {
    let keys = ["scaleX", "scaleY", "offsetX", "offsetY", "source", "size", "content", "transform", "mapShift"];
    let [scale_x, scale_y, offset_x, offset_y, source, size, content, transform, map_shift] =
        &*mapping.members(&keys)?;
    Ok(Mapping {
        scale_x: scale_x.number()?,
        scale_y: scale_y.number()?,
        offset_x: offset_x.number()?,
        offset_y: offset_y.number()?,
        source: source.size(limits::SIDE)?,
        size: size.size(limits::SIDE)?,
        content: content.rect(limits::BYTES)?,
        transform: transform.optional(read_transform)?,
        map_shift: map_shift.optional(Field::array)?.unwrap_or_default(),
    })
}

pub fn read_transform(transform: &Field) -> tensorprep::Result<Transform> {
    match transform.kind() {
        Kind::List(6) => transform.array().map(Transform::Affine),
        Kind::List(9) => transform.array().map(Transform::Perspective),
        _ => Err(transform.must_be(&"a flat array of 6 or 9 numbers")),
    }
}

fn read_numbers(name: &str, list: &Unknown) -> tensorprep::Result<Vec<f64>> {
    let list = Field::new(name, list)?;
    let mut numbers = zeroed(list.len(limits::NUMBERS)?)?;
    list.numbers(&mut numbers).map(|()| numbers)
}

impl ToJs for Mapping {
    fn to_js(&self) -> JsValue {
        Record::new()
            .with("scaleX", &self.scale_x)
            .with("scaleY", &self.scale_y)
            .with("offsetX", &self.offset_x)
            .with("offsetY", &self.offset_y)
            .with("source", &self.source)
            .with("size", &self.size)
            .with("content", &self.content)
            .with_optional("transform", self.transform.as_ref().map(Transform::numbers))
            .with_optional("mapShift", (self.map_shift != [0.0; 2]).then_some(&self.map_shift[..]))
            .into()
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
    let [format, stride, clip, units] = &*options.options(&["format", "stride", "clip", "units"])?;
    let options = ToSourceOptions {
        format: format.choice_or_default()?,
        clip: clip.flag_or(true)?,
        units: units.choice_or_default()?,
    };
    let least = options.format.numbers();
    let stride = stride.optional(|stride| stride.count(least, limits::BYTES))?;
    let (mut records, stride) = match tensor {
        Some(tensor) => records_of(&tensor.read()?.view()?, options.format, stride)?,
        None => (read_numbers("coords", list)?, stride.unwrap_or(least)),
    };
    if stride > 3 && !format.is_given() {
        fail!(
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
        fail!(InvalidArgument, "from and to must be x, y pairs, but have {} and {} numbers", from.len(), to.len());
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
