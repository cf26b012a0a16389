//! `SampleTransform`: an image with its mask, its boxes and its points.

use tensorprep::stream::{self, Part};
use tensorprep::{ColorJitter, ColorOperation, ColorStep, Named, limits};
use tensorprep::{SampleCrop, SampleJob, SampleKey, SampleOptions, SampleParams};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, CheckedSize, Field, Kind, Record, Result, ToJs, Unknown, read_picture_size};
use crate::js::{read_rect, read_sides, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** Users store this, so it only ever gains optional keys. */
export interface DrawnSample {
  crop?: Rect; size?: Size; horizontalFlip: boolean; verticalFlip: boolean; quarterTurns: number;
  colorSteps: { op: string; factor: number }[];
}
";

/// Reads and checks the options. `seed` is TypeScript's to keep.
fn read_options(options: &Unknown) -> Result<SampleOptions> {
    let options = Field::new("options", options)?;
    let [crop, flip, rotate90, color_jitter, _] =
        &*options.options(&["crop", "flip", "rotate90", "colorJitter", "seed"])?;
    let read = SampleOptions {
        crop: crop.optional(read_crop)?,
        flip: flip.optional(Field::choice)?,
        rotate90: rotate90.flag_or(false)?,
        color_jitter: color_jitter.optional(read_jitter)?.unwrap_or_default(),
    };
    read.check()?;
    Ok(read)
}

fn read_crop(crop: &Field) -> Result<SampleCrop> {
    let [width, height, scale, ratio] = &*crop.options(&["width", "height", "scale", "ratio"])?;
    let mut read = SampleCrop::new(read_sides(width, height, limits::SIDE)?);
    if ratio.is_given() && !scale.is_given() {
        return Err(scale.must_be(&"given with a ratio"));
    }
    read.scale = scale.optional(Field::array)?;
    ratio.optional(|ratio| ratio.numbers(&mut read.ratio))?;
    Ok(read)
}

fn read_jitter(jitter: &Field) -> Result<ColorJitter> {
    let members = jitter.options(&["brightness", "contrast", "saturation", "hue"])?;
    let mut ranges = [None; 4];
    for ((range, member), op) in ranges.iter_mut().zip(&*members).zip(ColorOperation::ALL) {
        *range = match member.kind() {
            Kind::Absent | Kind::Number(0.0) => None,
            Kind::Number(amount) => Some(op.range_of(member, amount)?),
            Kind::List(_) => Some(member.array()?),
            _ => return Err(member.must_be(&"a number or an array of 2")),
        };
    }
    let [brightness, contrast, saturation, hue] = ranges;
    Ok(ColorJitter { brightness, contrast, saturation, hue })
}

fn read_params(params: &Unknown) -> Result<SampleParams> {
    let params = Field::new("params", params)?;
    let [crop, size, horizontal_flip, vertical_flip, quarter_turns, color_steps] =
        &*params.options(&["crop", "size", "horizontalFlip", "verticalFlip", "quarterTurns", "colorSteps"])?;
    Ok(SampleParams {
        crop: crop.optional(|crop| read_rect(crop, limits::BYTES))?,
        size: size.optional(read_picture_size)?,
        horizontal_flip: horizontal_flip.flag_or(false)?,
        vertical_flip: vertical_flip.flag_or(false)?,
        quarter_turns: quarter_turns.optional(|turns| turns.integer(0, 3))?.unwrap_or(0) as u8,
        color_steps: color_steps.optional(|steps| steps.items(limits::CLIP_STEPS, read_step))?.unwrap_or_default(),
    })
}

fn read_step(step: &Field) -> Result<ColorStep> {
    let [op, factor] = &*step.options(&["op", "factor"])?;
    Ok(ColorStep { op: op.choice()?, factor: factor.number()? })
}

impl ToJs for ColorStep {
    fn to_js(&self) -> JsValue {
        Record::new().with("op", &self.op.name()).with("factor", &self.factor).into()
    }
}

/// Checks the options of a `SampleTransform`.
#[wasm_bindgen(js_name = checkSampleOptions)]
pub fn check_sample_options(options: &Unknown) -> Result<()> {
    read_options(options).map(drop)
}

/// The size of a sample's image.
#[wasm_bindgen(js_name = imageSize, unchecked_return_type = "Size")]
pub fn image_size(image: &Borrowed) -> Result<JsValue> {
    Ok(SampleJob::size_of(&image.read()?.view()?)?.to_js())
}

/// Draw number `index` of a seed or, with an `epoch`, the draw for sample `index` of a dataset.
#[wasm_bindgen(js_name = drawSample, unchecked_return_type = "DrawnSample")]
pub fn draw_sample(options: &Unknown, size: &Unknown, seed: u32, index: u32, epoch: Option<u32>) -> Result<JsValue> {
    let (options, size) = (read_options(options)?, read_picture_size(&Field::new("size", size)?)?);
    let key = epoch.map_or(SampleKey::Draw(index), |epoch| SampleKey::Item { epoch, index });
    let params = stream::draw_sample(&options, size, seed, key)?;
    let record = Record::new().with_optional("crop", params.crop).with_optional("size", params.size);
    let record = record.with("horizontalFlip", &params.horizontal_flip).with("verticalFlip", &params.vertical_flip);
    let record = record.with("quarterTurns", &usize::from(params.quarter_turns));
    Ok(record.with("colorSteps", &&*params.color_steps).into())
}

/// Replays `params` on one part of a sample whose image has this `size`.
#[wasm_bindgen(js_name = transformPart)]
pub fn transform_part(
    params: &Unknown,
    size: &CheckedSize,
    part: &Unknown,
    tensor: &Borrowed,
    allocate: &Allocate,
) -> Result<()> {
    let job = SampleJob::new(read_params(params)?, size.into())?;
    let part: Part = Field::new("part", part)?.choice()?;
    let tensor = tensor.read()?;
    let tensor = tensor.view()?;
    let (dims, dtype) = job.result_of(part, &tensor)?;
    let mut output = allocate.typed_result_of(&dims, dtype)?;
    Ok(with_scratch(|scratch| job.write(part, &tensor, &mut output, scratch))?)
}
