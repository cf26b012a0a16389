//! Scalers and batch norm. JavaScript keeps each object as the plain data that these functions take and give.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::SCRATCH;
use super::buffer::tensor;
use super::data::field;
use crate::batch_norm::BatchNorm;
use crate::buffer::{Scratch, zeroed};
use crate::data::Value;
use crate::error::Result;
use crate::pipeline::Spec;
use crate::scaler::{self, Fit, Scaler, State};
use crate::statistics::Table;

/// Checks a tensor's dims against its data, so that a result of its shape can be allocated.
#[wasm_bindgen(js_name = checkScaled)]
pub fn check_scaled(name: &str, header: JsValue, bytes: &Uint8Array) -> Result<()> {
    tensor(name, header, bytes).map(drop)
}

/// The elements of a tensor in a state dict, as a `Float64Array`.
#[wasm_bindgen(js_name = decodeEntry)]
pub fn decode_entry(name: &str, header: JsValue, bytes: &Uint8Array) -> Result<JsValue> {
    let tensor = tensor(name, header, bytes)?;
    let mut values = zeroed(Table::count(&name, &tensor.dims)?)?;
    tensor.read(0, &mut values);
    Ok(Value::Floats(values).into())
}

/// See [`scaler::normalize`].
#[wasm_bindgen]
pub fn normalize(
    header: JsValue,
    bytes: &Uint8Array,
    options: JsValue,
    inverse: bool,
    mut output: Uint8Array,
) -> Result<JsValue> {
    let (tensor, options) = (tensor("tensor", header, bytes)?, field("options", options));
    run(&mut |scratch| scaler::normalize(&tensor, &options, inverse, &mut output, scratch).map(|()| Value::Null))
}

#[wasm_bindgen]
extern "C" {
    /// `Held` of `pkg-template/scaling/scaler.ts`: a scaler's options, and its [`Fit`] if it has one.
    pub type HeldScaler;

    /// The bytes of the fit's summaries.
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &HeldScaler) -> Uint8Array;
}

impl HeldScaler {
    #[inline(never)]
    fn with(&self, action: &mut dyn FnMut(&Scaler, Option<&State>) -> Result<Value>) -> Result<Value> {
        let (held, bytes) = (field("", JsValue::clone(self)), self.bytes());
        let state = held.optional("fit", |fit| {
            Ok(State {
                dims: Table::read_dims(&fit.get("dims"))?,
                counted: fit.flag("counted", false)?,
                summaries: &bytes,
            })
        })?;
        action(&Scaler::read_saved(&held.get("options"))?, state.as_ref())
    }
}

#[inline(never)]
fn changed(fit: Result<Option<Fit>>) -> Result<Value> {
    Ok(fit?.map_or(Value::Null, Value::from))
}

#[inline(never)]
fn run(action: &mut dyn FnMut(&mut Scratch) -> Result<Value>) -> Result<JsValue> {
    // Taken rather than borrowed: a getter in the caller's settings may call us again.
    let mut scratch = SCRATCH.take();
    let result = action(&mut scratch);
    SCRATCH.set(scratch);
    result.map(JsValue::from)
}

/// The `options` and the `fit` of a scaler that is made from the caller's options or, if it is `saved`, from JSON.
#[wasm_bindgen(js_name = scalerNew)]
pub fn scaler_new(from: JsValue, saved: bool) -> Result<JsValue> {
    let (scaler, fit) =
        if saved { Scaler::from_json(&field("json", from))? } else { (Scaler::read(&field("options", from))?, None) };
    Ok(Value::object([
        ("options", scaler.options()),
        ("hasState", scaler.has_state().into()),
        ("fit", changed(Ok(fit))?),
    ])
    .into())
}

/// See [`Scaler::extend`].
#[wasm_bindgen(js_name = scalerExtend)]
pub fn scaler_extend(held: &HeldScaler, header: JsValue, bytes: &Uint8Array) -> Result<JsValue> {
    let batch = tensor("batch", header, bytes)?;
    run(&mut |scratch| held.with(&mut |scaler, state| changed(scaler.extend(state, &batch, scratch))))
}

/// See [`Scaler::merge`].
#[wasm_bindgen(js_name = scalerMerge)]
pub fn scaler_merge(held: &HeldScaler, other: &HeldScaler) -> Result<JsValue> {
    run(&mut |_| {
        held.with(&mut |scaler, state| other.with(&mut |other, theirs| changed(scaler.merge(state, other, theirs))))
    })
}

/// See [`Scaler::transform`].
#[wasm_bindgen(js_name = scalerTransform)]
pub fn scaler_transform(
    held: &HeldScaler,
    header: JsValue,
    bytes: &Uint8Array,
    inverse: bool,
    mut output: Uint8Array,
) -> Result<JsValue> {
    let tensor = tensor("tensor", header, bytes)?;
    run(&mut |scratch| {
        held.with(&mut |scaler, state| {
            scaler.transform(state, &tensor, inverse, &mut output, scratch).map(|()| Value::Null)
        })
    })
}

/// See [`Scaler::to_normalize`].
#[wasm_bindgen(js_name = scalerToNormalize)]
pub fn scaler_to_normalize(held: &HeldScaler, spec: JsValue) -> Result<JsValue> {
    let spec = Spec::read(&field("fedBy", spec))?;
    run(&mut |_| held.with(&mut |scaler, state| scaler.to_normalize(state, &spec)))
}

/// See [`Scaler::load_state_dict`].
#[wasm_bindgen(js_name = scalerLoad)]
pub fn scaler_load(held: &HeldScaler, dict: JsValue, prefix: &str) -> Result<JsValue> {
    let dict = field("state", dict);
    run(&mut |_| held.with(&mut |scaler, _| changed(scaler.load_state_dict(&dict, prefix))))
}

/// See [`Scaler::to_json`] and, unless `whole`, [`Scaler::state_dict`].
#[wasm_bindgen(js_name = scalerSave)]
pub fn scaler_save(held: &HeldScaler, whole: bool) -> Result<JsValue> {
    run(&mut |_| held.with(&mut |scaler, state| if whole { scaler.to_json(state) } else { scaler.state_dict(state) }))
}

/// Runs `action` on the layer that `json` describes, and gives its result or else the layer's new JSON.
#[inline(never)]
fn with_layer(json: JsValue, action: &mut LayerAction) -> Result<JsValue> {
    let mut layer = BatchNorm::from_json(&field("json", json))?;
    run(&mut |scratch| action(&mut layer, scratch)?.map_or_else(|| layer.to_json(), Ok))
}

type LayerAction<'a> = dyn FnMut(&mut BatchNorm, &mut Scratch) -> Result<Option<Value>> + 'a;

/// See [`BatchNorm::new`].
#[wasm_bindgen(js_name = batchNormNew)]
pub fn batch_norm_new(channels: JsValue, options: JsValue) -> Result<JsValue> {
    Ok(BatchNorm::new(&field("channels", channels), &field("options", options))?.to_json()?.into())
}

/// A checked copy of a layer's JSON.
#[wasm_bindgen(js_name = batchNormCopy)]
pub fn batch_norm_copy(json: JsValue) -> Result<JsValue> {
    with_layer(json, &mut |_, _| Ok(None))
}

/// See [`BatchNorm::load_state_dict`].
#[wasm_bindgen(js_name = batchNormLoad)]
pub fn batch_norm_load(json: JsValue, dict: JsValue, prefix: &str) -> Result<JsValue> {
    let dict = field("state", dict);
    with_layer(json, &mut |layer, _| layer.load_state_dict(&dict, prefix).map(|()| None))
}

/// See [`BatchNorm::step`].
#[wasm_bindgen(js_name = batchNormStep)]
pub fn batch_norm_step(json: JsValue, grads: JsValue, learning_rate: JsValue) -> Result<JsValue> {
    let (grads, learning_rate) = (field("grads", grads), field("learningRate", learning_rate));
    with_layer(json, &mut |layer, _| layer.step(&grads, &learning_rate).map(|()| None))
}

/// See [`BatchNorm::forward`].
#[wasm_bindgen(js_name = batchNormForward)]
pub fn batch_norm_forward(
    json: JsValue,
    header: JsValue,
    bytes: &Uint8Array,
    training: bool,
    mut output: Uint8Array,
) -> Result<JsValue> {
    let x = tensor("x", header, bytes)?;
    with_layer(json, &mut |layer, scratch| layer.forward(&x, training, &mut output, scratch).map(|()| None))
}

/// See [`BatchNorm::backward`].
#[wasm_bindgen(js_name = batchNormBackward)]
pub fn batch_norm_backward(
    json: JsValue,
    header: JsValue,
    bytes: &Uint8Array,
    grad_header: JsValue,
    grad_bytes: &Uint8Array,
    training: bool,
    mut output: Uint8Array,
) -> Result<JsValue> {
    let (x, grad) = (tensor("x", header, bytes)?, tensor("gradOutput", grad_header, grad_bytes)?);
    with_layer(json, &mut |layer, scratch| layer.backward(&x, &grad, training, &mut output, scratch).map(Some))
}

/// See [`BatchNorm::to_normalize`].
#[wasm_bindgen(js_name = batchNormToNormalize)]
pub fn batch_norm_to_normalize(json: JsValue, spec: JsValue) -> Result<JsValue> {
    let spec = Spec::read(&field("fedBy", spec))?;
    with_layer(json, &mut |layer, _| layer.to_normalize(&spec).map(Some))
}
