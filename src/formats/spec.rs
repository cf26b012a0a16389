//! The JSON of a [`Spec`].

use super::field::{Field, FromJson};
use super::geometry::{read_size, size_keys};
use super::json::{Json, ToJson};
use super::keys::{Direction, Group, Keys, read_object, write_object};
use super::normalize::normalize_keys;
use super::resize::resize_keys;
use super::value::Kind;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::normalize::Normalize;
use crate::frames::{Crop, Gray, Pad, PadTo, Resize, Sizing, Spec};

impl FromJson for Spec {
    fn from_json(field: &Field) -> Result<Self> {
        let spec = read_object(field, Self::default(), spec_keys)?;
        spec.check(spec.dtype).map_err(|error| field.prefix_path(error))?;
        Ok(spec)
    }
}

impl ToJson for Spec {
    fn to_json(&self) -> Json {
        write_object(self, spec_keys)
    }
}

fn spec_keys(spec: &mut Spec, keys: &mut Keys<impl Direction>) {
    keys.custom("alpha", &mut spec.background, read_alpha, write_alpha);
    keys.key("color", &mut spec.color, Field::choice);
    let channels = spec.color.channels();
    keys.object("gray", &mut spec.gray, Gray::default(), gray_keys);
    keys.object("cropFirst", &mut spec.crop_first, Size::square(1), size_keys);
    keys.object("resize", &mut spec.resize, Resize::new(Sizing::Original), resize_keys);
    keys.object("crop", &mut spec.crop, Crop::new(Size::square(1)), |crop, keys| crop_keys(crop, keys, channels));
    keys.object("pad", &mut spec.pad, Pad::new(PadTo::Square), |pad, keys| pad_keys(pad, keys, channels));
    keys.object("normalize", &mut spec.normalize, Normalize::default(), |normalize, keys| {
        normalize_keys(normalize, keys, channels);
    });
    keys.key("layout", &mut spec.layout, Field::choice);
    keys.key("dtype", &mut spec.dtype, Field::choice);
    keys.key("rounding", &mut spec.rounding, Field::choice);
}

fn gray_keys(gray: &mut Gray, keys: &mut Keys<impl Direction>) {
    keys.key("like", &mut gray.like, Field::choice);
    keys.key("afterResize", &mut gray.after_resize, Field::flag);
}

fn crop_keys(crop: &mut Crop, keys: &mut Keys<impl Direction>, channels: usize) {
    size_keys(&mut crop.size, keys);
    keys.key("value", &mut crop.value, |value| value.per_channel(channels));
    keys.optional("oddPixel", &mut crop.odd_pixel, Field::choice);
}

fn pad_keys(pad: &mut Pad, keys: &mut Keys<impl Direction>, channels: usize) {
    keys.group(&mut pad.to, read_pad_to, write_pad_to);
    keys.key("align", &mut pad.align, Field::choice);
    keys.key("value", &mut pad.value, |value| value.per_channel(channels));
    keys.key("units", &mut pad.units, Field::choice);
    keys.optional("mirror", &mut pad.mirror, Field::choice);
}

fn background_keys(background: &mut [u8; 3], keys: &mut Keys<impl Direction>) {
    keys.required("over", background, |over| {
        over.check_len(3)?;
        let level = |index| over.item(index)?.integer(0, 255).map(|level| level as u8);
        Ok([level(0)?, level(1)?, level(2)?])
    });
}

fn read_alpha(alpha: &Field) -> Result<Option<[u8; 3]>> {
    match alpha.kind() {
        Kind::Object => read_object(alpha, [0; 3], background_keys).map(Some),
        _ if alpha.text().as_deref() == Some("drop") => Ok(None),
        _ => Err(alpha.must_be(&"'drop' or { over: [r, g, b] }")),
    }
}

fn write_alpha(background: &Option<[u8; 3]>) -> Option<Json> {
    background.as_ref().map(|background| write_object(background, background_keys))
}

named_enum! {
    /// The keys of `pad` that choose a [`PadTo`].
    pub enum PadKey {
        Width = "width",
        Height = "height",
        AtLeast = "atLeast",
        MultipleOf = "multipleOf",
        PastMultipleOf = "pastMultipleOf",
        To = "to",
    }
}

fn read_pad_to(keys: &Group<PadKey>) -> Result<PadTo> {
    use PadKey::*;
    let multiple_of = keys[MultipleOf].count_or(1, 1, limits::SIDE)?;
    let (to, form): (_, &[_]) = if keys[To].is_given() {
        match keys[To].position_in(&["batch", "square"])? {
            0 => (PadTo::Batch { multiple_of }, &[To, MultipleOf]),
            _ => (PadTo::Square, &[To]),
        }
    } else if keys[MultipleOf].is_given() {
        (PadTo::MultipleOf(multiple_of), &[MultipleOf])
    } else if keys[AtLeast].is_given() {
        (PadTo::AtLeast(read_size(&keys[AtLeast])?), &[AtLeast])
    } else if keys[PastMultipleOf].is_given() {
        (PadTo::PastMultipleOf(keys[PastMultipleOf].side()?), &[PastMultipleOf])
    } else {
        (PadTo::Size(Size::new(keys[Width].side()?, keys[Height].side()?)), &[Width, Height])
    };
    keys.check_form(form).map(|()| to)
}

fn write_pad_to(to: &PadTo) -> Vec<(PadKey, Json)> {
    use PadKey::*;
    match to {
        PadTo::Size(size) => vec![(Width, size.width.to_json()), (Height, size.height.to_json())],
        PadTo::AtLeast(size) => vec![(AtLeast, size.to_json())],
        PadTo::MultipleOf(multiple) => vec![(MultipleOf, multiple.to_json())],
        PadTo::PastMultipleOf(multiple) => vec![(PastMultipleOf, multiple.to_json())],
        PadTo::Square => vec![(To, Json::Text("square"))],
        PadTo::Batch { multiple_of } => vec![(To, Json::Text("batch")), (MultipleOf, multiple_of.to_json())],
    }
}
