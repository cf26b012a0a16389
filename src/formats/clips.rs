//! The options and the random parameters of a video transform. Users store the parameters, so those only ever gain
//! optional keys.

use super::field::{Field, FromJson};
use super::json::{Json, ToJson};
use super::keys::{Direction, Keys, read_object, write_object};
use super::normalize::normalize_keys;
use super::value::Kind;
use crate::augment::{ClipParams, ClipStep, Operation, RandAugment, VideoTransformOptions};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::limits;
use crate::base::normalize::Normalize;

/// The key `seed` is allowed, and is the caller's to read.
impl FromJson for VideoTransformOptions {
    fn from_json(field: &Field) -> Result<Self> {
        let options = read_object(field, Self::default(), option_keys)?;
        options.check().map(|()| options)
    }
}

fn option_keys(options: &mut VideoTransformOptions, keys: &mut Keys<impl Direction>) {
    keys.key("cropSize", &mut options.crop_size, Field::side);
    keys.key("cropScale", &mut options.crop_scale, Field::array);
    keys.key("cropRatio", &mut options.crop_ratio, Field::array);
    keys.key("randomFlip", &mut options.random_flip, Field::flag);
    keys.key("motionShift", &mut options.motion_shift, Field::flag);
    keys.key("eraseProbability", &mut options.erase_probability, Field::number);
    // Options are only ever read.
    keys.custom("randAugment", &mut options.rand_augment, read_rand_augment, |_| None);
    let read_normalize =
        |field: &Field| read_object(field, Normalize::default(), |read, keys| normalize_keys(read, keys, 3));
    keys.custom("normalize", &mut options.normalize, read_normalize, |_| None);
    keys.optional("padFrameCount", &mut options.pad_frame_count, |frames| frames.count(1, limits::BATCH));
    keys.key("layout", &mut options.layout, Field::choice);
    keys.read_without_writing("seed", |_| Ok(()));
}

fn read_rand_augment(field: &Field) -> Result<Option<RandAugment>> {
    match field.kind() {
        Kind::Bool(false) => Ok(None),
        Kind::Bool(true) => Ok(Some(RandAugment::default())),
        Kind::Object => read_object(field, RandAugment::default(), rand_augment_keys).map(Some),
        _ => Err(field.must_be(&"true, false or an object")),
    }
}

fn rand_augment_keys(options: &mut RandAugment, keys: &mut Keys<impl Direction>) {
    keys.key("ops", &mut options.ops, |ops| ops.count(0, limits::CLIP_STEPS));
    keys.key("magnitude", &mut options.magnitude, Field::number);
    keys.key("magnitudeStd", &mut options.magnitude_std, Field::number);
}

impl FromJson for ClipParams {
    fn from_json(field: &Field) -> Result<Self> {
        read_object(field, Self::new(Rect::new(0, 0, 1, 1)), param_keys)
    }
}

impl ToJson for ClipParams {
    fn to_json(&self) -> Json {
        write_object(self, param_keys)
    }
}

fn param_keys(params: &mut ClipParams, keys: &mut Keys<impl Direction>) {
    keys.key("ops", &mut params.ops, |ops| ops.items(limits::CLIP_STEPS, read_step));
    keys.required("crop", &mut params.crop, read_rect);
    keys.optional("cropEnd", &mut params.crop_end, read_rect);
    keys.key("flip", &mut params.flip, Field::flag);
    // These two are written only if there is a box to erase.
    let erases = !params.erase.is_empty();
    let read_boxes = |boxes: &Field| boxes.items(limits::CLIP_STEPS, read_rect);
    keys.custom("erase", &mut params.erase, read_boxes, |boxes| erases.then(|| boxes.to_json()));
    keys.custom("noiseSeed", &mut params.noise_seed, Field::seed, |seed| erases.then(|| seed.to_json()));
}

fn read_rect(rect: &Field) -> Result<Rect> {
    rect.rect(limits::BYTES)
}

fn read_step(step: &Field) -> Result<ClipStep> {
    read_object(step, ClipStep { op: Operation::Invert, arg: None }, step_keys)
}

impl ToJson for ClipStep {
    fn to_json(&self) -> Json {
        write_object(self, step_keys)
    }
}

fn step_keys(step: &mut ClipStep, keys: &mut Keys<impl Direction>) {
    keys.required("op", &mut step.op, Field::choice);
    keys.optional("arg", &mut step.arg, Field::number);
}
