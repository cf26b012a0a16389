//! Suppression, the decoders of detectors, and instance masks.

use bytemuck::cast_slice;
use js_sys::{Float32Array, Uint32Array};
use tensorprep::stream::{self, InstanceMasks};
use tensorprep::{Detections, DetrOptions, YoloOptions, limits};
use wasm_bindgen::prelude::*;

use super::mapping::read_mapping;
use crate::js::{Allocate, Borrowed, Field, Record, Result, ToJs, Unknown, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Detections {
  boxes: Float32Array<ArrayBuffer>; scores: Float32Array<ArrayBuffer>;
  labels: Uint32Array<ArrayBuffer>; indices: Uint32Array<ArrayBuffer>;
  extras?: { type: 'float32'; data: Float32Array<ArrayBuffer>; dims: number[] };
}
";

impl ToJs for Detections {
    fn to_js(&self) -> JsValue {
        let floats = |values: &[f32]| JsValue::from(Float32Array::from(values));
        let integers = |values: &[u32]| JsValue::from(Uint32Array::from(values));
        let extras = self.extras.as_slice().filter(|_| self.extras.ncols() > 0).map(|data| {
            Record::new().with("type", &"float32").with("data", &floats(data)).with("dims", &self.extras.shape())
        });
        Record::new()
            .with("boxes", &floats(cast_slice(&self.boxes)))
            .with("scores", &floats(&self.scores))
            .with("labels", &integers(&self.labels))
            .with("indices", &integers(&self.indices))
            .with_optional("extras", extras)
            .into()
    }
}

/// Non-maximum suppression.
#[wasm_bindgen(unchecked_return_type = "Uint32Array<ArrayBuffer>")]
pub fn nms(boxes: &Borrowed, scores: &Borrowed, labels: Option<Borrowed>, threshold: &Unknown) -> Result<Uint32Array> {
    let threshold = Field::new("options.threshold", threshold)?.number_or(0.5)?;
    let (boxes, scores, labels) = (boxes.read()?, scores.read()?, labels.map(|labels| labels.read()).transpose()?);
    let labels = labels.as_ref().map(|labels| labels.view()).transpose()?;
    Ok(stream::nms(&boxes.view()?, &scores.view()?, labels.as_ref(), threshold)?.as_slice().into())
}

/// Decodes the output of YOLO.
#[wasm_bindgen(js_name = decodeYolo, unchecked_return_type = "Detections")]
pub fn decode_yolo(mapping: &Unknown, output: &Borrowed, options: &Unknown) -> Result<JsValue> {
    let (mapping, output) = (read_mapping(&Field::new("mapping", mapping)?)?, output.read()?);
    let options = Field::new("options", options)?;
    let [classes, threshold, iou, limit] = &*options.options(&["classes", "threshold", "iou", "limit"])?;
    let default = YoloOptions::new(classes.count(1, limits::CLASSES)?);
    let options = YoloOptions {
        threshold: threshold.number_or(default.threshold)?,
        iou: iou.number_or(default.iou)?,
        limit: limit.count_or(default.limit, 1, limits::BOXES)?,
        ..default
    };
    Ok(stream::decode_yolo(&mapping, &output.view()?, &options)?.to_js())
}

/// Decodes the outputs of DETR or RT-DETR.
#[wasm_bindgen(js_name = decodeDetr, unchecked_return_type = "Detections")]
pub fn decode_detr(mapping: &Unknown, logits: &Borrowed, boxes: &Borrowed, options: &Unknown) -> Result<JsValue> {
    let (mapping, logits, boxes) = (read_mapping(&Field::new("mapping", mapping)?)?, logits.read()?, boxes.read()?);
    let options = Field::new("options", options)?;
    let [scores, threshold] = &*options.options(&["scores", "threshold"])?;
    let default = DetrOptions::new(scores.choice()?);
    let options = DetrOptions { threshold: threshold.number_or(default.threshold)?, ..default };
    Ok(stream::decode_detr(&mapping, &logits.view()?, &boxes.view()?, &options)?.to_js())
}

/// Allocates and fills a mask for each box, and gives where each lies.
#[wasm_bindgen(js_name = instanceMasks, unchecked_return_type = "Rect[]")]
pub fn instance_masks(
    mapping: &Unknown,
    prototypes: &Borrowed,
    boxes: &Borrowed,
    coefficients: &Borrowed,
    allocate: &Allocate,
) -> Result<JsValue> {
    let mapping = read_mapping(&Field::new("mapping", mapping)?)?;
    let (prototypes, boxes, coefficients) = (prototypes.read()?, boxes.read()?, coefficients.read()?);
    let masks = InstanceMasks::new(&mapping, &prototypes.view()?, &boxes.view()?, &coefficients.view()?)?;
    for (index, rect) in masks.rects().iter().enumerate() {
        let mut output = allocate.result_of(&[rect.height, rect.width])?;
        with_scratch(|scratch| masks.write(index, &mut output, scratch))?;
    }
    Ok(masks.rects().to_js())
}
