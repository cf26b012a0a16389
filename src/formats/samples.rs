//! The options and the random parameters of a sample transform. Users store the parameters, so those only ever gain
//! optional keys.

use super::field::{Field, FromJson};
use super::geometry::size_keys;
use super::json::{Json, ToJson};
use super::keys::{Direction, Keys, read_object, write_object};
use super::value::Kind;
use crate::augment::{ColorJitter, ColorOperation, ColorStep, SampleCrop, SampleOptions, SampleParams};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::names::Named;

/// The key `seed` is allowed, and is the caller's to read.
impl FromJson for SampleOptions {
    fn from_json(field: &Field) -> Result<Self> {
        let options = read_object(field, Self::default(), option_keys)?;
        options.check().map(|()| options)
    }
}

fn option_keys(options: &mut SampleOptions, keys: &mut Keys<impl Direction>) {
    keys.object("crop", &mut options.crop, SampleCrop::new(Size::square(1)), crop_keys);
    keys.optional("flip", &mut options.flip, Field::choice);
    keys.key("rotate90", &mut options.rotate90, Field::flag);
    let read_jitter = |jitter: &Field| read_object(jitter, ColorJitter::default(), jitter_keys);
    keys.custom("colorJitter", &mut options.color_jitter, read_jitter, |_| None);
    keys.read_without_writing("seed", |_| Ok(()));
}

fn crop_keys(crop: &mut SampleCrop, keys: &mut Keys<impl Direction>) {
    size_keys(&mut crop.size, keys);
    keys.optional("scale", &mut crop.scale, Field::array);
    let mut ratio = None;
    keys.optional("ratio", &mut ratio, Field::array);
    if ratio.is_some() && crop.scale.is_none() {
        keys.check(|crop| Err(crop.member("scale")?.must_be(&"given with a ratio")));
    }
    crop.ratio = ratio.unwrap_or(crop.ratio);
}

fn jitter_keys(jitter: &mut ColorJitter, keys: &mut Keys<impl Direction>) {
    use ColorOperation::*;
    let ColorJitter { brightness, contrast, saturation, hue } = jitter;
    for (op, range) in [(Brightness, brightness), (Contrast, contrast), (Saturation, saturation), (Hue, hue)] {
        keys.read_without_writing(op.name(), |amount| read_range(amount, op).map(|read| *range = read));
    }
}

fn read_range(amount: &Field, op: ColorOperation) -> Result<Option<[f64; 2]>> {
    match amount.kind() {
        Kind::Absent | Kind::Number(0.0) => Ok(None),
        Kind::Number(value) => op.range_of(amount, value).map(Some),
        Kind::List(_) => amount.array().map(Some),
        _ => Err(amount.must_be(&"a number or an array of 2")),
    }
}

impl FromJson for SampleParams {
    fn from_json(field: &Field) -> Result<Self> {
        read_object(field, Self::default(), param_keys)
    }
}

impl ToJson for SampleParams {
    fn to_json(&self) -> Json {
        write_object(self, param_keys)
    }
}

fn param_keys(params: &mut SampleParams, keys: &mut Keys<impl Direction>) {
    keys.optional("crop", &mut params.crop, |crop| crop.rect(limits::BYTES));
    keys.optional("size", &mut params.size, Field::picture_size);
    keys.key("horizontalFlip", &mut params.horizontal_flip, Field::flag);
    keys.key("verticalFlip", &mut params.vertical_flip, Field::flag);
    keys.key("quarterTurns", &mut params.quarter_turns, |turns| Ok(turns.integer(0, 3)? as u8));
    keys.key("colorSteps", &mut params.color_steps, |steps| steps.items(limits::CLIP_STEPS, read_step));
}

fn read_step(step: &Field) -> Result<ColorStep> {
    read_object(step, ColorStep { op: ColorOperation::Brightness, factor: 1.0 }, step_keys)
}

impl ToJson for ColorStep {
    fn to_json(&self) -> Json {
        write_object(self, step_keys)
    }
}

fn step_keys(step: &mut ColorStep, keys: &mut Keys<impl Direction>) {
    keys.required("op", &mut step.op, Field::choice);
    keys.required("factor", &mut step.factor, Field::number);
}
