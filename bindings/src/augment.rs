//! Video clips.

use std::cell::Cell;

use tensorprep::stream::{self, Scratch};
use tensorprep::{ClipParams, ClipStep, Named, RandAugment, Rect, VideoTransformOptions, limits};
use wasm_bindgen::prelude::*;

use crate::frames::read_normalize;
use crate::js::{
    Bytes, CheckedSize, Field, Kind, Record, Result, ToJs, Unknown, check_attached, read_picture, read_picture_size,
    read_rect, with_scratch,
};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** Users store this, so it only ever gains optional keys. */
export interface DrawnParams {
  ops: { op: string; arg?: number }[]; crop: Rect; cropEnd?: Rect; flip: boolean; erase?: Rect[]; noiseSeed?: number;
}
";

thread_local! {
    /// The two whole frames that RandAugment works on.
    static FRAMES: Cell<Scratch> = Cell::default();
}

/// Reads and checks the options. `seed` is TypeScript's to keep.
fn read_options(options: &Unknown) -> Result<VideoTransformOptions> {
    let options = Field::new("options", options)?;
    #[rustfmt::skip]
    let [size, scale, ratio, flip, shift, erase, rand_augment, normalize, frames, layout, _] = &*options.options(&[
        "cropSize", "cropScale", "cropRatio", "randomFlip", "motionShift", "eraseProbability", "randAugment",
        "normalize", "padFrameCount", "layout", "seed",
    ])?;
    let mut read = VideoTransformOptions::default();
    read.crop_size = size.count_or(read.crop_size, 1, limits::SIDE)?;
    scale.optional(|scale| scale.numbers(&mut read.crop_scale))?;
    ratio.optional(|ratio| ratio.numbers(&mut read.crop_ratio))?;
    read.random_flip = flip.flag_or(read.random_flip)?;
    read.motion_shift = shift.flag_or(read.motion_shift)?;
    read.erase_probability = erase.number_or(read.erase_probability)?;
    read.rand_augment = read_rand_augment(rand_augment)?;
    if normalize.is_given() {
        read.normalize = read_normalize(normalize, 3)?;
    }
    read.pad_frame_count = frames.optional(|frames| frames.count(1, limits::BATCH))?;
    read.layout = layout.choice_or_default()?;
    read.check()?;
    Ok(read)
}

fn read_rand_augment(field: &Field) -> Result<Option<RandAugment>> {
    let default = RandAugment::default();
    match field.kind() {
        Kind::Absent | Kind::Bool(false) => Ok(None),
        Kind::Bool(true) => Ok(Some(default)),
        Kind::Object => {
            let [ops, magnitude, magnitude_std] = &*field.options(&["ops", "magnitude", "magnitudeStd"])?;
            Ok(Some(RandAugment {
                ops: ops.count_or(default.ops, 0, limits::CLIP_STEPS)?,
                magnitude: magnitude.number_or(default.magnitude)?,
                magnitude_std: magnitude_std.number_or(default.magnitude_std)?,
            }))
        }
        _ => Err(field.must_be(&"true, false or an object")),
    }
}

fn read_params(params: &Unknown) -> Result<ClipParams> {
    let params = Field::new("params", params)?;
    let [ops, crop, crop_end, flip, erase, noise_seed] =
        &*params.options(&["ops", "crop", "cropEnd", "flip", "erase", "noiseSeed"])?;
    Ok(ClipParams {
        ops: ops.optional(|ops| ops.items(limits::CLIP_STEPS, read_step))?.unwrap_or_default(),
        crop: read_box(crop)?,
        crop_end: crop_end.optional(read_box)?,
        flip: flip.flag_or(false)?,
        erase: erase.optional(|erase| erase.items(limits::CLIP_STEPS, read_box))?.unwrap_or_default(),
        noise_seed: noise_seed.optional(|seed| seed.integer(0, u32::MAX.into()))?.unwrap_or(0) as u32,
    })
}

fn read_box(rect: &Field) -> Result<Rect> {
    read_rect(rect, limits::BYTES)
}

fn read_step(step: &Field) -> Result<ClipStep> {
    let [op, arg] = &*step.options(&["op", "arg"])?;
    Ok(ClipStep { op: op.choice()?, arg: arg.optional(Field::number)? })
}

impl ToJs for ClipStep {
    fn to_js(&self) -> JsValue {
        Record::new().with("op", &self.op.name()).with_optional("arg", self.arg).into()
    }
}

/// Checks the options of a `VideoTransform`.
#[wasm_bindgen(js_name = checkClipOptions)]
pub fn check_clip_options(options: &Unknown) -> Result<()> {
    read_options(options).map(drop)
}

/// Draw number `index` of a seed.
#[wasm_bindgen(js_name = drawClip, unchecked_return_type = "DrawnParams")]
pub fn draw_clip(options: &Unknown, size: &Unknown, seed: u32, index: u32) -> Result<JsValue> {
    let (options, size) = (read_options(options)?, read_picture_size(&Field::new("size", size)?)?);
    let ClipParams { ops, crop, crop_end, flip, erase, noise_seed } = stream::draw_clip(&options, size, seed, index)?;
    let mut params =
        Record::new().with("ops", &&*ops).with("crop", &crop).with_optional("cropEnd", crop_end).with("flip", &flip);
    if !erase.is_empty() {
        params = params.with("erase", &&*erase).with("noiseSeed", &f64::from(noise_seed));
    }
    Ok(params.into())
}

/// Transforms one clip, frame by frame.
#[wasm_bindgen]
pub struct ClipJob(stream::ClipJob);

#[wasm_bindgen]
impl ClipJob {
    /// Checks `params` for this many `frames` of `size`.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &Unknown, params: &Unknown, size: &CheckedSize, frames: usize) -> Result<Self> {
        Ok(Self(stream::ClipJob::new(&read_options(options)?, read_params(params)?, size.into(), frames)?))
    }

    /// The result's dims.
    #[wasm_bindgen(unchecked_return_type = "number[]")]
    pub fn dims(&self) -> JsValue {
        (&self.0.dims()[..]).to_js()
    }

    /// What to copy of frame `index`, or null if it is cut off.
    #[wasm_bindgen(unchecked_return_type = "CopyPlan | null")]
    pub fn prepare(&mut self, index: usize, name: &str, source: &Unknown) -> Result<JsValue> {
        Ok(self.0.prepare(index, &name, read_picture(&Field::new(name, source)?)?)?.to_js())
    }

    /// Writes the frame that was prepared last.
    pub fn run(&self, input: &Bytes, mut output: Bytes) -> Result<()> {
        check_attached(input, self.0.storage().map_or(0, |storage| storage.bytes), &output, self.0.output_bytes())?;
        let mut frames = FRAMES.take();
        let result = with_scratch(|scratch| self.0.run(input, &mut output, scratch, &mut frames));
        FRAMES.set(frames);
        Ok(result?)
    }
}
