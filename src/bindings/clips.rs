//! Video clips.

use std::cell::RefCell;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::SCRATCH;
use super::buffer::check_lengths;
use super::data::field;
use crate::clip::{self, Job, Options, Workbench};
use crate::data::Value;
use crate::error::Result;
use crate::geometry::Size;
use crate::pixels::Picture;
use crate::rng::Rng;

thread_local! {
    static WORKBENCH: RefCell<Workbench> = RefCell::default();
}

/// Checks the options of a `VideoTransform`.
#[wasm_bindgen(js_name = checkClipOptions)]
pub fn check_clip_options(options: JsValue) -> Result<()> {
    Options::read(&field("options", options)).map(drop)
}

/// The size at which a described picture is shown.
#[wasm_bindgen(js_name = displaySize)]
pub fn display_size(name: &str, source: JsValue) -> Result<JsValue> {
    Ok(Value::from(Picture::read(&field(name, source))?.display).into())
}

/// Draws `ClipParams` from one stream of a seed.
#[wasm_bindgen(js_name = drawClip)]
pub fn draw_clip(options: JsValue, size: JsValue, seed: u32, stream: u32) -> Result<JsValue> {
    let (options, size) = (Options::read(&field("options", options))?, Size::read_picture(&field("size", size))?);
    Ok(Value::from(clip::draw(&options, size, &mut Rng::stream(seed, stream))).into())
}

/// See [`Job`].
#[wasm_bindgen]
pub struct ClipJob(Job);

#[wasm_bindgen]
impl ClipJob {
    /// See [`Job::new`].
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, params: JsValue, size: JsValue, count: usize) -> Result<Self> {
        let (options, size) = (Options::read(&field("options", options))?, Size::read_picture(&field("size", size))?);
        Job::new(options, &field("params", params), size, count).map(Self)
    }

    /// The result's dims.
    pub fn dims(&self) -> JsValue {
        Value::list(self.0.dims()).into()
    }

    /// What to copy of frame `index`, or null if it is cut off.
    pub fn prepare(&mut self, index: usize, name: &str, source: JsValue) -> Result<JsValue> {
        Ok(self.0.prepare(index, &field(name, source))?.map_or(Value::Null, |plan| plan.describe_copy()).into())
    }

    /// See [`Job::run`].
    pub fn run(&self, index: usize, input: &Uint8Array, mut output: Uint8Array) -> Result<()> {
        let read = self.0.reader().map_or(0, |plan| plan.storage().bytes);
        check_lengths(input, read, &output, self.0.dims().iter().product::<usize>() * size_of::<f32>())?;
        SCRATCH.with_borrow_mut(|scratch| {
            WORKBENCH.with_borrow_mut(|workbench| self.0.run(index, input, &mut output, scratch, workbench))
        })
    }
}
