//! The fixtures' JSON, through the crate's own reader.

use serde_json::Value as Json;
use tensorprep::formats::Field;
use tensorprep::*;

pub fn field(json: &Json) -> Field<'_> {
    Field::new("fixture", &Some(json).filter(|json| !json.is_null())).unwrap()
}

pub fn count(json: &Json) -> usize {
    field(json).count(0, usize::MAX).unwrap()
}

pub fn named<T: Named + Default>(json: &Json) -> T {
    field(json).choice_or_default().unwrap()
}

pub fn size(json: &Json) -> Size {
    field(json).size(limits::SIDE).unwrap()
}

pub fn spec(json: &Json) -> Spec {
    serde_json::from_value(json.clone()).unwrap()
}

/// The picture that a fixture describes.
pub fn pixels<'a>(source: &Json, data: &'a [u8]) -> Pixels<'a> {
    let format = match source["format"].as_str() {
        Some(name) => PixelFormat::named(name),
        None => PixelFormat::with_channels(source.get("channels").map_or(4, count)),
    };
    let pixels = Pixels::new(data, size(source), format.unwrap()).unwrap();
    pixels.with_yuv(named(&source["matrix"]), source["fullRange"] == true)
}
