//! Reading a `Spec`.

use tensorprep::stream::zeroed;
use tensorprep::{
    Color, Crop, Gray, Named, Normalize, OutputType, Pad, PadTo, PerChannel, Resize, Size, Sizing, Snap, Spec, limits,
};
use wasm_bindgen::prelude::*;

use crate::js::{Field, Kind, Record, Result, ToJs, Unknown, read_sides};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface SpecFacts { type: 'float32' | 'float16' | 'uint8'; layout: 'nchw' | 'nhwc'; padsToBatch: boolean }
export interface Normalize { scale: number; mean: number[]; std: number[] }
";

/// Checks a spec, and tells what the caller needs to know about it.
#[wasm_bindgen(js_name = checkSpec, unchecked_return_type = "SpecFacts")]
pub fn check_spec(spec: &Unknown) -> Result<JsValue> {
    let (spec, output) = read_spec("spec", spec)?;
    let facts = Record::new().with("type", &output.name()).with("layout", &spec.layout.name());
    Ok(facts.with("padsToBatch", &spec.pads_to_batch()).into())
}

/// Reads and checks a spec that errors call `name`, and its `dtype`.
pub fn read_spec(name: &str, spec: &Unknown) -> Result<(Spec, OutputType)> {
    let field = Field::new(name, spec)?;
    #[rustfmt::skip]
    let [alpha, color, gray, crop_first, resize, crop, pad, normalize, layout, dtype, rounding] = &*field.options(&[
        "alpha", "color", "gray", "cropFirst", "resize", "crop", "pad", "normalize", "layout", "dtype", "rounding",
    ])?;
    let (color, output): (Color, _) = (color.choice_or_default()?, dtype.choice_or_default()?);
    let spec = Spec {
        background: read_alpha(alpha)?,
        color,
        gray: gray.optional(read_gray)?,
        crop_first: crop_first.optional(read_box)?,
        layout: layout.choice_or_default()?,
        rounding: rounding.choice_or_default()?,
        resize: resize.optional(read_resize)?,
        crop: crop.optional(|crop| read_crop(crop, color.channels()))?,
        pad: pad.optional(|pad| read_pad(pad, color.channels()))?,
        normalize: normalize.optional(|normalize| read_normalize(normalize, color.channels()))?,
    };
    spec.check(output).map_err(|error| field.prefix_path(error))?;
    Ok((spec, output))
}

pub fn read_normalize(normalize: &Field, channels: usize) -> Result<Normalize> {
    let [scale, mean, std] = &*normalize.options(&["scale", "mean", "std"])?;
    let (mean, std) = (read_per_channel(mean, channels, 0.0)?, read_per_channel(std, channels, 1.0)?);
    Ok(Normalize { scale: scale.number_or(1.0 / 255.0)?, mean, std })
}

impl ToJs for Normalize {
    fn to_js(&self) -> JsValue {
        Record::new().with("scale", &self.scale).with("mean", &&*self.mean.0).with("std", &&*self.std.0).into()
    }
}

/// Reads one number for all channels, or a list with one for each.
pub fn read_per_channel(field: &Field, channels: usize, default: f64) -> Result<PerChannel> {
    match field.kind() {
        Kind::List(len) if len == channels || len == 1 => {
            let mut values = zeroed(len)?;
            field.numbers(&mut values).map(|()| PerChannel(values))
        }
        Kind::List(_) => Err(field.must_be(&format_args!("a number or an array of {channels}, one for each channel"))),
        _ => field.number_or(default).map(PerChannel::from),
    }
}

fn read_alpha(alpha: &Field) -> Result<Option<[u8; 3]>> {
    if alpha.kind() == Kind::Object {
        let ([over], mut levels) = (&*alpha.options(&["over"])?, [0; 3]);
        over.check_len(levels.len())?;
        for (index, level) in levels.iter_mut().enumerate() {
            *level = over.item(index)?.integer(0, 255)? as u8;
        }
        return Ok(Some(levels));
    }
    if alpha.is_given() && alpha.text().as_deref() != Some("drop") {
        return Err(alpha.must_be(&"'drop' or { over: [r, g, b] }"));
    }
    Ok(None)
}

fn read_gray(gray: &Field) -> Result<Gray> {
    let [like, after_resize] = &*gray.options(&["like", "afterResize"])?;
    Ok(Gray { like: like.choice_or_default()?, after_resize: after_resize.flag_or(false)? })
}

fn read_side(side: &Field) -> Result<usize> {
    side.count(1, limits::SIDE)
}

/// Reads a size that is part of a spec, where a stray key is a mistake.
fn read_box(size: &Field) -> Result<Size> {
    let [width, height] = &*size.options(&["width", "height"])?;
    read_sides(width, height, limits::SIDE)
}

fn read_resize(resize: &Field) -> Result<Resize> {
    #[rustfmt::skip]
    let [rules @ .., min_edge, up, down, like, filter, antialias, align_corners, blur, round, area] = &*resize.options(&[
        "width", "height", "shortestEdge", "maxLongestEdge", "halves", "longestEdge", "truncate", "fit", "upscale",
        "shrink", "cover", "near", "keepAspectRatio", "minArea", "maxArea", "frames", "multipleOf",
        "minEdge", "roundUpTo", "roundDownTo", "like", "filter", "antialias", "alignCorners", "blur", "round",
        "areaToShrink",
    ])?;
    let snap = match up.optional(read_side)? {
        Some(_) if down.is_given() => return Err(down.must_be(&"left out beside roundUpTo")),
        Some(multiple) => Some(Snap::Up(multiple)),
        None => down.optional(read_side)?.map(Snap::Down),
    };
    let keeps_size = snap.is_some() && !rules.iter().any(Field::is_given);
    Ok(Resize {
        sizing: if keeps_size { Sizing::Original } else { read_sizing(resize, rules)? },
        min_edge: min_edge.count_or(1, 1, limits::SIDE)?,
        snap,
        like: like.choice_or_default()?,
        filter: filter.choice_or_default()?,
        antialias: antialias.optional(|antialias| antialias.flag_or(true))?,
        align_corners: align_corners.flag_or(false)?,
        blur: blur.optional(Field::choice)?,
        round: round.flag_or(false)?,
        area_to_shrink: area.flag_or(false)?,
    })
}

fn read_sizing(resize: &Field, rules: &[Field; 17]) -> Result<Sizing> {
    #[rustfmt::skip]
    let [
        width, height, shortest, max_longest, halves, longest, truncate, fit, upscale, shrink, cover,
        near, keep_ratio, min_area, max_area, frames, multiple,
    ] = rules;
    let multiple_of = multiple.count_or(1, 1, limits::SIDE)?;
    let (sizing, rule): (_, &[_]) = if shortest.is_given() {
        let (length, max_longest_edge) = (read_side(shortest)?, max_longest.optional(read_side)?);
        match halves.optional(Field::choice)? {
            Some(to) => {
                (Sizing::NearestShortestEdge { length, max_longest_edge, halves: to }, &[shortest, max_longest, halves])
            }
            None => {
                (Sizing::ShortestEdge { length, max_longest_edge, multiple_of }, &[shortest, max_longest, multiple])
            }
        }
    } else if longest.is_given() {
        let rule = if truncate.flag_or(false)? { Sizing::TruncatedLongestEdge } else { Sizing::LongestEdge };
        (rule(read_side(longest)?), &[longest, truncate])
    } else if fit.is_given() {
        (Sizing::Fit { bounds: read_box(fit)?, upscale: upscale.flag_or(true)? }, &[fit, upscale])
    } else if shrink.is_given() {
        (Sizing::Shrink(read_box(shrink)?), &[shrink])
    } else if cover.is_given() {
        (Sizing::Cover(read_box(cover)?), &[cover])
    } else if near.is_given() {
        let (target, keep_aspect_ratio) = (read_box(near)?, keep_ratio.flag_or(false)?);
        (Sizing::Near { target, keep_aspect_ratio, multiple_of }, &[near, keep_ratio, multiple])
    } else if max_area.is_given() {
        let (min, max) = (min_area.count_or(0, 0, limits::BYTES)?, max_area.count(1, limits::BYTES)?);
        let sizing = Sizing::Area { min, max, multiple_of, frames: frames.count_or(1, 1, 2 * limits::BATCH)? };
        (sizing, &[max_area, min_area, frames, multiple])
    } else {
        (Sizing::Stretch(read_sides(width, height, limits::SIDE)?), &[width, height])
    };
    resize.check_one_form(rule, rules)?;
    Ok(sizing)
}

fn read_crop(crop: &Field, channels: usize) -> Result<Crop> {
    let [width, height, value, odd_pixel] = &*crop.options(&["width", "height", "value", "oddPixel"])?;
    Ok(Crop {
        odd_pixel: odd_pixel.optional(Field::choice)?,
        size: read_sides(width, height, limits::SIDE)?,
        value: read_per_channel(value, channels, 0.0)?,
    })
}

fn read_pad(pad: &Field, channels: usize) -> Result<Pad> {
    let [rules @ .., align, value, units, mirror] = &*pad.options(&[
        "width",
        "height",
        "atLeast",
        "multipleOf",
        "pastMultipleOf",
        "to",
        "align",
        "value",
        "units",
        "mirror",
    ])?;
    let [width, height, at_least, multiple, past, to] = rules;
    let multiple_of = multiple.count_or(1, 1, limits::SIDE)?;
    let (to, rule): (_, &[_]) = if to.is_given() {
        match to.position_in(&["batch", "square"])? {
            0 => (PadTo::Batch { multiple_of }, &[to, multiple]),
            _ => (PadTo::Square, &[to]),
        }
    } else if multiple.is_given() {
        (PadTo::MultipleOf(multiple_of), &[multiple])
    } else if at_least.is_given() {
        (PadTo::AtLeast(read_box(at_least)?), &[at_least])
    } else if past.is_given() {
        (PadTo::PastMultipleOf(read_side(past)?), &[past])
    } else {
        (PadTo::Size(read_sides(width, height, limits::SIDE)?), &[width, height])
    };
    pad.check_one_form(rule, rules)?;
    let (align, units, mirror) =
        (align.choice_or_default()?, units.choice_or_default()?, mirror.optional(Field::choice)?);
    Ok(Pad { to, align, units, mirror, value: read_per_channel(value, channels, 0.0)? })
}
