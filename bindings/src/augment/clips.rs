//! Video clips.

use std::cell::Cell;

use tensorprep::VideoTransformOptions;
use tensorprep::stream::{self, Scratch};
use wasm_bindgen::prelude::*;

use crate::js::{Bytes, CheckedSize, Field, Result, ToJs, ToJson, Unknown, check_attached, read_picture, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface DrawnParams {
  ops: { op: string; arg?: number }[]; crop: Rect; cropEnd?: Rect; flip: boolean; erase?: Rect[]; noiseSeed?: number;
}
";

thread_local! {
    /// The two whole frames that RandAugment works on.
    static FRAMES: Cell<Scratch> = Cell::default();
}

fn read_options(options: &Unknown) -> tensorprep::Result<VideoTransformOptions> {
    Field::new("options", options)?.read()
}

/// Checks the options of a `VideoTransform`.
#[wasm_bindgen(js_name = checkClipOptions)]
pub fn check_clip_options(options: &Unknown) -> Result<()> {
    Ok(read_options(options).map(drop)?)
}

/// The random parameters for call number `index` of a seed.
#[wasm_bindgen(js_name = drawClip, unchecked_return_type = "DrawnParams")]
pub fn draw_clip(options: &Unknown, size: &Unknown, seed: u32, index: u32) -> Result<JsValue> {
    let (options, size) = (read_options(options)?, Field::new("size", size)?.picture_size()?);
    Ok(stream::draw_clip(&options, size, seed, index)?.to_json().to_js())
}

/// Transforms one clip, frame by frame.
#[wasm_bindgen]
pub struct ClipJob(stream::ClipJob);

#[wasm_bindgen]
impl ClipJob {
    /// Checks `params` for this many `frames` of `size`.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &Unknown, params: &Unknown, size: &CheckedSize, frames: usize) -> Result<Self> {
        Ok(Self(stream::ClipJob::new(
            &read_options(options)?,
            Field::new("params", params)?.read()?,
            size.into(),
            frames,
        )?))
    }

    /// The result's dims.
    #[wasm_bindgen(unchecked_return_type = "number[]")]
    pub fn dims(&self) -> JsValue {
        (&self.0.dims()[..]).to_js()
    }

    /// What to copy of frame `index`, or null if the clip is truncated before it.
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
