//! `BatchNorm2d`.

use bytemuck::{cast_slice, cast_slice_mut};
use js_sys::Uint8Array;
use tensorprep::formats::{read_batch_norm, write_batch_norm};
use tensorprep::stream::{Buffer, Channel, Input, Layer, zeroed};
use tensorprep::{BatchNormOptions, Mode, limits};
use wasm_bindgen::prelude::*;

use super::entry::{Entry, floats};
use crate::frames::read_spec;
use crate::js::{Allocate, Borrowed, Bytes, Field, Record, Result, ToJs, Unknown, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A layer between calls. `bytes` is the raw memory of its `Channel`s, so restoring them is one copy. */
export interface LayerState {
  channels: number; eps: number; momentum: number | null; batches: number; bytes: Uint8Array;
}
export interface LayerJson { state: Record<string, number | number[]> }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "LayerState")]
    pub type LayerState;
    #[wasm_bindgen(method, getter)]
    fn eps(this: &LayerState) -> f64;
    #[wasm_bindgen(method, getter)]
    fn momentum(this: &LayerState) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn batches(this: &LayerState) -> f64;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &LayerState) -> Bytes;
}

impl LayerState {
    fn to_layer(&self) -> Result<Layer> {
        let (bytes, options) = (self.bytes(), BatchNormOptions { eps: self.eps(), momentum: self.momentum() });
        let mut channels = zeroed(bytes.byte_len() / size_of::<Channel>())?;
        bytes.read(0, cast_slice_mut(&mut channels));
        Ok(Layer::from_parts(options, channels, self.batches() as u64)?)
    }
}

fn layer_state(layer: &Layer) -> JsValue {
    let bytes = JsValue::from(Uint8Array::from(cast_slice::<_, u8>(layer.channels())));
    let state = Record::new().with("eps", &layer.options().eps).with("momentum", &layer.options().momentum);
    let state = state.with("channels", &layer.channels().len());
    state.with("batches", &(layer.num_batches_tracked() as f64)).with("bytes", &bytes).into()
}

fn mode(training: bool) -> Mode {
    if training { Mode::Train } else { Mode::Eval }
}

/// A layer in PyTorch's initial state.
#[wasm_bindgen(js_name = layerNew, unchecked_return_type = "LayerState")]
pub fn layer_new(channels: &Unknown, options: &Unknown) -> Result<JsValue> {
    let channels = Field::new("channels", channels)?.count(1, limits::SCALED_CHANNELS)?;
    Ok(layer_state(&Layer::new(channels, Field::new("options", options)?.read()?)?))
}

/// Opens what [`layer_to_json`] wrote.
#[wasm_bindgen(js_name = layerFromJson, unchecked_return_type = "LayerState")]
pub fn layer_from_json(json: &Unknown) -> Result<JsValue> {
    Ok(layer_state(&read_batch_norm(&Field::new("json", json)?)?))
}

/// The options and the whole state, which is a state dict.
#[wasm_bindgen(js_name = layerToJson, unchecked_return_type = "LayerJson")]
pub fn layer_to_json(state: &LayerState) -> Result<JsValue> {
    Ok(write_batch_norm(&state.to_layer()?)?.to_js())
}

/// The layer with the entries of a state dict. Without `batches` it keeps its count.
#[wasm_bindgen(js_name = layerLoad, unchecked_return_type = "LayerState")]
pub fn layer_load(
    state: &LayerState,
    weight: Option<Entry>,
    bias: Option<Entry>,
    running_mean: &Entry,
    running_var: &Entry,
    batches: Option<Entry>,
) -> Result<JsValue> {
    let mut layer = state.to_layer()?;
    let affine = match (&weight, &bias) {
        (Some(weight), Some(bias)) => Some([weight.read()?, bias.read()?]),
        _ => None,
    };
    let batches = batches.map_or(Ok(layer.num_batches_tracked()), |batches| batches.read_count())?;
    layer.load_state_dict(affine.as_ref(), &[running_mean.read()?, running_var.read()?], batches)?;
    Ok(layer_state(&layer))
}

/// The layer after one step of SGD.
#[wasm_bindgen(js_name = layerStep, unchecked_return_type = "LayerState")]
pub fn layer_step(state: &LayerState, weight: &Entry, bias: &Entry, learning_rate: &Unknown) -> Result<JsValue> {
    let (mut layer, learning_rate) = (state.to_layer()?, Field::new("learningRate", learning_rate)?.number()?);
    layer.step(&[weight.read()?, bias.read()?], learning_rate)?;
    Ok(layer_state(&layer))
}

/// Makes the float32 result. Gives the layer as training has changed it, or null in evaluation.
#[wasm_bindgen(js_name = layerForward, unchecked_return_type = "LayerState | null")]
pub fn layer_forward(state: &LayerState, x: &Borrowed, training: bool, allocate: &Allocate) -> Result<JsValue> {
    let (mut layer, x) = (state.to_layer()?, x.read()?);
    let x = x.view()?;
    let mut output = allocate.result_of(x.dims())?;
    with_scratch(|scratch| layer.forward(&x, mode(training), &mut output, scratch))?;
    Ok(if training { layer_state(&layer) } else { JsValue::NULL })
}

/// Makes the float32 gradient of `x`, and gives those of the weight and the bias.
#[wasm_bindgen(js_name = layerBackward, unchecked_return_type = "[Float64Array, Float64Array]")]
pub fn layer_backward(
    state: &LayerState,
    x: &Borrowed,
    grad: &Borrowed,
    training: bool,
    allocate: &Allocate,
) -> Result<JsValue> {
    let (layer, x, grad) = (state.to_layer()?, x.read()?, grad.read()?);
    let (x, grad) = (x.view()?, grad.view()?);
    let mut output = allocate.result_of(x.dims())?;
    let [weight, bias] = with_scratch(|scratch| layer.backward(&x, &grad, mode(training), &mut output, scratch))?;
    Ok((&[floats(&weight), floats(&bias)][..]).to_js())
}

/// The normalisation of `fed_by`, followed by the layer in evaluation.
#[wasm_bindgen(js_name = layerToNormalize, unchecked_return_type = "Normalize")]
pub fn layer_to_normalize(state: &LayerState, fed_by: &Unknown) -> Result<JsValue> {
    let spec = read_spec("fedBy", fed_by)?;
    Ok(state.to_layer()?.to_normalize(&spec)?.to_js())
}
