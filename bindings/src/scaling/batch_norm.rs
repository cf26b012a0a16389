//! `BatchNorm2d`.

use bytemuck::{cast_slice, cast_slice_mut};
use js_sys::Uint8Array;
use tensorprep::stream::{Buffer, Channel, Input, Layer, zeroed};
use tensorprep::{BatchNormOptions, Mode, limits};
use wasm_bindgen::prelude::*;

use super::saved::{Entry, check_saved, column, floats, read_count, read_entry};
use crate::frames::read_spec;
use crate::js::{Allocate, Borrowed, Bytes, Field, Kind, Record, Result, ToJs, Unknown, with_scratch};

/// The latest version of the JSON, which added a `momentum` of null. Other layers are still written as version 1, so
/// that earlier releases can open them. Every later release must read both.
const VERSION: usize = 2;

/// PyTorch's names for the lists of a layer's state, and for its count.
const KEYS: [&str; 5] = ["weight", "bias", "running_mean", "running_var", "num_batches_tracked"];

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A layer between calls. `state` is its channels as they lie in wasm memory, so taking it back is one copy. */
export interface HeldLayer { channels: number; eps: number; momentum: number | null; batches: number; state: Uint8Array }
export interface LayerJson { state: Record<string, number | number[]> }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HeldLayer")]
    pub type HeldLayer;
    #[wasm_bindgen(method, getter)]
    fn eps(this: &HeldLayer) -> f64;
    #[wasm_bindgen(method, getter)]
    fn momentum(this: &HeldLayer) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn batches(this: &HeldLayer) -> f64;
    #[wasm_bindgen(method, getter)]
    fn state(this: &HeldLayer) -> Bytes;
}

impl HeldLayer {
    fn open(&self) -> Result<Layer> {
        let (state, options) = (self.state(), BatchNormOptions { eps: self.eps(), momentum: self.momentum() });
        let mut channels = zeroed(state.byte_len() / size_of::<Channel>())?;
        state.read(0, cast_slice_mut(&mut channels));
        Ok(Layer::from_parts(options, channels, self.batches() as u64)?)
    }
}

fn write_options(layer: &Layer) -> Record {
    Record::new().with("eps", &layer.options().eps).with("momentum", &layer.options().momentum)
}

fn hold(layer: &Layer) -> JsValue {
    let state = JsValue::from(Uint8Array::from(cast_slice::<_, u8>(layer.channels())));
    let held = write_options(layer).with("channels", &layer.channels().len());
    held.with("batches", &(layer.num_batches_tracked() as f64)).with("state", &state).into()
}

fn read_settings(channels: &Field, options: &Field) -> Result<(usize, BatchNormOptions)> {
    let (channels, default) = (channels.count(1, limits::SCALED_CHANNELS)?, BatchNormOptions::default());
    let [eps, momentum] = &*options.options(&["eps", "momentum"])?;
    let momentum = match momentum.kind() {
        Kind::Absent => default.momentum,
        Kind::Null => None,
        _ => Some(momentum.number()?),
    };
    Ok((channels, BatchNormOptions { eps: eps.number_or(default.eps)?, momentum }))
}

fn mode(training: bool) -> Mode {
    if training { Mode::Train } else { Mode::Eval }
}

/// A layer in PyTorch's initial state.
#[wasm_bindgen(js_name = layerNew, unchecked_return_type = "HeldLayer")]
pub fn layer_new(channels: &Unknown, options: &Unknown) -> Result<JsValue> {
    let (channels, options) = read_settings(&Field::new("channels", channels)?, &Field::new("options", options)?)?;
    Ok(hold(&Layer::new(channels, options)?))
}

/// Opens what [`layer_to_json`] wrote.
#[wasm_bindgen(js_name = layerFromJson, unchecked_return_type = "HeldLayer")]
pub fn layer_from_json(json: &Unknown) -> Result<JsValue> {
    let json = Field::new("json", json)?;
    check_saved(&json, "BatchNorm2d", VERSION)?;
    let [channels, options, state] = &*json.members(&["channels", "options", "state"])?;
    let (channels, options) = read_settings(channels, options)?;
    let mut layer = Layer::new(channels, options).map_err(|error| json.prefix_path(error))?;
    let [weight, bias, mean, variance, batches] = &*state.members(&KEYS)?;
    let (affine, running) = ([read_entry(weight)?, read_entry(bias)?], [read_entry(mean)?, read_entry(variance)?]);
    let batches = if options.momentum.is_none() && batches.is_given() { read_count(batches)? } else { 0 };
    layer.load_state_dict(Some(&affine), &running, batches)?;
    Ok(hold(&layer))
}

/// The options and the whole state, which is a state dict.
#[wasm_bindgen(js_name = layerToJson, unchecked_return_type = "LayerJson")]
pub fn layer_to_json(held: &HeldLayer) -> Result<JsValue> {
    let (layer, mut state, mut version) = (held.open()?, Record::new(), 1);
    let fields: [fn(&Channel) -> f64; 4] = [|c| c.weight, |c| c.bias, |c| c.running_mean, |c| c.running_var];
    for (key, field) in KEYS.iter().zip(fields) {
        state = state.with(key, &column(layer.channels(), field)?);
    }
    if layer.options().momentum.is_none() {
        let [.., batches] = KEYS;
        (state, version) = (state.with(batches, &held.batches()), VERSION);
    }
    let head = Record::new().with("version", &version).with("class", &"BatchNorm2d");
    Ok(head
        .with("channels", &layer.channels().len())
        .with("options", &write_options(&layer))
        .with("state", &state)
        .into())
}

/// The layer with the entries of a state dict. Without `batches` it keeps its count.
#[wasm_bindgen(js_name = layerLoad, unchecked_return_type = "HeldLayer")]
pub fn layer_load(
    held: &HeldLayer,
    weight: Option<Entry>,
    bias: Option<Entry>,
    running_mean: &Entry,
    running_var: &Entry,
    batches: Option<Entry>,
) -> Result<JsValue> {
    let mut layer = held.open()?;
    let affine = match (&weight, &bias) {
        (Some(weight), Some(bias)) => Some([weight.read()?, bias.read()?]),
        _ => None,
    };
    let batches = batches.map_or(Ok(layer.num_batches_tracked()), |batches| batches.read_count())?;
    layer.load_state_dict(affine.as_ref(), &[running_mean.read()?, running_var.read()?], batches)?;
    Ok(hold(&layer))
}

/// The layer after one step of SGD.
#[wasm_bindgen(js_name = layerStep, unchecked_return_type = "HeldLayer")]
pub fn layer_step(held: &HeldLayer, weight: &Entry, bias: &Entry, learning_rate: &Unknown) -> Result<JsValue> {
    let (mut layer, learning_rate) = (held.open()?, Field::new("learningRate", learning_rate)?.number()?);
    layer.step(&[weight.read()?, bias.read()?], learning_rate)?;
    Ok(hold(&layer))
}

/// Makes the float32 result. Gives the layer as training has changed it, or null in evaluation.
#[wasm_bindgen(js_name = layerForward, unchecked_return_type = "HeldLayer | null")]
pub fn layer_forward(held: &HeldLayer, x: &Borrowed, training: bool, allocate: &Allocate) -> Result<JsValue> {
    let (mut layer, x) = (held.open()?, x.read()?);
    let x = x.view()?;
    let mut output = allocate.result_of(x.dims())?;
    with_scratch(|scratch| layer.forward(&x, mode(training), &mut output, scratch))?;
    Ok(if training { hold(&layer) } else { JsValue::NULL })
}

/// Makes the float32 gradient of `x`, and gives those of the weight and the bias.
#[wasm_bindgen(js_name = layerBackward, unchecked_return_type = "[Float64Array, Float64Array]")]
pub fn layer_backward(
    held: &HeldLayer,
    x: &Borrowed,
    grad: &Borrowed,
    training: bool,
    allocate: &Allocate,
) -> Result<JsValue> {
    let (layer, x, grad) = (held.open()?, x.read()?, grad.read()?);
    let (x, grad) = (x.view()?, grad.view()?);
    let mut output = allocate.result_of(x.dims())?;
    let [weight, bias] = with_scratch(|scratch| layer.backward(&x, &grad, mode(training), &mut output, scratch))?;
    Ok((&[floats(&weight), floats(&bias)][..]).to_js())
}

/// The normalisation of `fed_by`, followed by the layer in evaluation.
#[wasm_bindgen(js_name = layerToNormalize, unchecked_return_type = "Normalize")]
pub fn layer_to_normalize(held: &HeldLayer, fed_by: &Unknown) -> Result<JsValue> {
    let (spec, _) = read_spec("fedBy", fed_by)?;
    Ok(held.open()?.to_normalize(&spec)?.to_js())
}
