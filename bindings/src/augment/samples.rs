//! `SampleTransform`: an image with its mask, its boxes and its points.

use tensorprep::stream::{self, Part};
use tensorprep::{SampleJob, SampleKey, SampleOptions};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, CheckedSize, Field, Result, ToJs, ToJson, Unknown, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface DrawnSample {
  crop?: Rect; size?: Size; horizontalFlip: boolean; verticalFlip: boolean; quarterTurns: number;
  colorSteps: { op: string; factor: number }[];
}
";

fn read_options(options: &Unknown) -> tensorprep::Result<SampleOptions> {
    Field::new("options", options)?.read()
}

/// Checks the options of a `SampleTransform`.
#[wasm_bindgen(js_name = checkSampleOptions)]
pub fn check_sample_options(options: &Unknown) -> Result<()> {
    Ok(read_options(options).map(drop)?)
}

/// The size of a sample's image.
#[wasm_bindgen(js_name = imageSize, unchecked_return_type = "Size")]
pub fn image_size(image: &Borrowed) -> Result<JsValue> {
    Ok(SampleJob::size_of(&image.read()?.view()?)?.to_js())
}

/// The random parameters for call number `index` of a seed or, with an `epoch`, for sample `index` of a dataset.
#[wasm_bindgen(js_name = drawSample, unchecked_return_type = "DrawnSample")]
pub fn draw_sample(options: &Unknown, size: &Unknown, seed: u32, index: u32, epoch: Option<u32>) -> Result<JsValue> {
    let (options, size) = (read_options(options)?, Field::new("size", size)?.picture_size()?);
    let key = epoch.map_or(SampleKey::Draw(index), |epoch| SampleKey::Item { epoch, index });
    Ok(stream::draw_sample(&options, size, seed, key)?.to_json().to_js())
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
    let job = SampleJob::new(Field::new("params", params)?.read()?, size.into())?;
    let part: Part = Field::new("part", part)?.choice()?;
    let tensor = tensor.read()?;
    let tensor = tensor.view()?;
    let (dims, dtype) = job.result_of(part, &tensor)?;
    let mut output = allocate.typed_result_of(&dims, dtype)?;
    Ok(with_scratch(|scratch| job.write(part, &tensor, &mut output, scratch))?)
}
