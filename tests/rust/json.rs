//! The fixtures' settings, which are written as the npm package takes them, as the crate's own types.

use serde_json::Value as Json;
use tensorprep::*;

pub fn count(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}

fn optional<T>(json: &Json, read: impl FnOnce(&Json) -> T) -> Option<T> {
    (!json.is_null()).then(|| read(json))
}

pub fn named<T: Named + Default>(json: &Json) -> T {
    json.as_str().map_or_else(T::default, |name| T::named(name).unwrap())
}

pub fn size(json: &Json) -> Size {
    Size::new(count(&json["width"]), count(&json["height"]))
}

pub fn rect(json: &Json) -> Rect {
    Rect { x: count(&json["x"]), y: count(&json["y"]), ..size(json).rect() }
}

fn per_channel(json: &Json, default: f64) -> PerChannel {
    match json.as_array() {
        Some(values) => PerChannel(values.iter().map(|value| value.as_f64().unwrap()).collect()),
        None => json.as_f64().unwrap_or(default).into(),
    }
}

fn sizing(json: &Json) -> Sizing {
    let multiple_of = optional(&json["multipleOf"], count).unwrap_or(1);
    if let Some(length) = optional(&json["shortestEdge"], count) {
        Sizing::ShortestEdge { length, max_longest_edge: optional(&json["maxLongestEdge"], count), multiple_of }
    } else if let Some(length) = optional(&json["longestEdge"], count) {
        Sizing::LongestEdge(length)
    } else if let Some(bounds) = optional(&json["fit"], size) {
        Sizing::Fit { bounds, upscale: json["upscale"] != false }
    } else if let Some(target) = optional(&json["near"], size) {
        Sizing::Near { target, keep_aspect_ratio: json["keepAspectRatio"] == true, multiple_of }
    } else {
        optional(&json["cover"], size).map_or_else(|| Sizing::Stretch(size(json)), Sizing::Cover)
    }
}

pub fn spec(json: &Json) -> Spec {
    Spec {
        background: optional(&json["alpha"]["over"], |over| [0, 1, 2].map(|channel| count(&over[channel]) as u8)),
        color: named(&json["color"]),
        resize: optional(&json["resize"], |resize| Resize {
            like: named(&resize["like"]),
            filter: named(&resize["filter"]),
            antialias: resize["antialias"].as_bool(),
            ..Resize::new(sizing(resize))
        }),
        crop: optional(&json["crop"], |crop| Crop {
            size: size(crop),
            value: per_channel(&crop["value"], 0.0),
            odd_pixel: crop["oddPixel"].as_str().and_then(OddPixel::named),
        }),
        pad: optional(&json["pad"], |pad| Pad {
            to: optional(&pad["multipleOf"], count).map_or_else(|| PadTo::Size(size(pad)), PadTo::MultipleOf),
            align: named(&pad["align"]),
            value: per_channel(&pad["value"], 0.0),
            units: named(&pad["units"]),
            mirror: None,
        }),
        normalize: optional(&json["normalize"], |normalize| Normalize {
            scale: normalize["scale"].as_f64().unwrap_or(1.0 / 255.0),
            mean: per_channel(&normalize["mean"], 0.0),
            std: per_channel(&normalize["std"], 1.0),
        }),
        layout: named(&json["layout"]),
        rounding: named(&json["rounding"]),
        ..Spec::default()
    }
}

pub fn pixels<'a>(source: &Json, data: &'a [u8]) -> Pixels<'a> {
    let format = match source["format"].as_str() {
        Some(name) => PixelFormat::named(name),
        None => PixelFormat::with_channels(optional(&source["channels"], count).unwrap_or(4)),
    };
    let pixels = Pixels::new(data, size(source), format.unwrap()).unwrap();
    pixels.with_yuv(named(&source["matrix"]), source["fullRange"] == true)
}
