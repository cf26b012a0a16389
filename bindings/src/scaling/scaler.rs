//! `Scaler`.

use tensorprep::formats::{read_scaler, read_scaler_options, write_scaler};
use tensorprep::stream::StatelessScaler;
use tensorprep::{Error, ErrorKind, StatisticsOptions};
use wasm_bindgen::prelude::*;

use super::entry::{Entry, floats};
use super::scaler_state::{ScalerState, SketchBuffer, scaler_state};
use crate::frames::read_spec;
use crate::js::{Allocate, Borrowed, Field, Result, ToJs, Unknown, with_scratch};

/// A scaler that is not fitted yet.
#[wasm_bindgen(js_name = scalerNew, unchecked_return_type = "ScalerState")]
pub fn scaler_new(options: &Unknown) -> Result<JsValue> {
    let options = read_scaler_options(&Field::new("options", options)?)?;
    Ok(scaler_state(&StatelessScaler::new(options)?, None))
}

/// A scaler that applies given statistics.
#[wasm_bindgen(js_name = scalerFromStatistics, unchecked_return_type = "ScalerState")]
pub fn scaler_from_statistics(center: &Entry, scale: &Entry, options: &Unknown) -> Result<JsValue> {
    let options = Field::new("options", options)?;
    let [axis, nodata, fill] = &*options.options(&["axis", "nodata", "fill"])?;
    let options = StatisticsOptions {
        axis: axis.optional(Field::axis)?.unwrap_or(StatisticsOptions::default().axis),
        nodata: nodata.optional(Field::number)?,
        fill: fill.optional(Field::number)?,
    };
    let (scaler, fit) = StatelessScaler::from_statistics(&center.read()?, scale.read()?, options)?;
    Ok(scaler_state(&scaler, Some(fit)))
}

/// Opens what [`scaler_to_json`] wrote.
#[wasm_bindgen(js_name = scalerFromJson, unchecked_return_type = "ScalerState")]
pub fn scaler_from_json(json: &Unknown) -> Result<JsValue> {
    let (scaler, fit) = read_scaler(&Field::new("json", json)?)?;
    Ok(scaler_state(&scaler, fit))
}

/// The options and the whole state.
#[wasm_bindgen(js_name = scalerToJson, unchecked_return_type = "object")]
pub fn scaler_to_json(state: &ScalerState) -> Result<JsValue> {
    let view = state.view()?;
    Ok(write_scaler(&view.scaler, view.fit()?)?.to_js())
}

/// Refuses a fit that could not hold this many `batches` like the first, or any number of them.
#[wasm_bindgen(js_name = scalerCheckCapacity)]
pub fn scaler_check_capacity(state: &ScalerState, first: &Borrowed, batches: Option<usize>) -> Result<()> {
    Ok(state.view()?.scaler.check_capacity(&first.read()?.view()?, batches)?)
}

/// The same for the batch of a `partialFit`.
#[wasm_bindgen(js_name = scalerCheckPartialCapacity)]
pub fn scaler_check_partial_capacity(state: &ScalerState, batch: &Borrowed) -> Result<()> {
    Ok(state.view()?.scaler.check_partial_capacity(&batch.read()?.view()?)?)
}

/// The fit with one more batch, which may have a `nodata` of its own, or null if that adds nothing.
#[wasm_bindgen(js_name = scalerExtend, unchecked_return_type = "FitState | null")]
pub fn scaler_extend(state: &ScalerState, batch: &Borrowed, nodata: Option<f64>) -> Result<JsValue> {
    let (view, batch) = (state.view()?, batch.read()?);
    let (fit, batch, mut sketches) = (view.fit()?, batch.view()?, SketchBuffer::replacing(&view));
    let grown = with_scratch(|scratch| view.scaler.extend(fit, &batch, nodata, &mut sketches, scratch))?;
    Ok(sketches.finish(grown))
}

/// The fits of two scalers together, or null if the other adds nothing.
#[wasm_bindgen(js_name = scalerMerge, unchecked_return_type = "FitState | null")]
pub fn scaler_merge(state: &ScalerState, other: &ScalerState) -> Result<JsValue> {
    let (ours, theirs) = (state.view()?, other.view()?);
    let mut sketches = SketchBuffer::replacing(&ours);
    let grown = ours.scaler.merge(ours.fit()?, &theirs.scaler, theirs.fit()?, &mut sketches)?;
    Ok(sketches.finish(grown))
}

/// Makes the float32 result of `transform`, or that of `inverse`.
#[wasm_bindgen(js_name = scalerTransform)]
pub fn scaler_transform(state: &ScalerState, tensor: &Borrowed, inverse: bool, allocate: &Allocate) -> Result<()> {
    let (view, tensor) = (state.view()?, tensor.read()?);
    let (fit, tensor) = (view.fit()?, tensor.view()?);
    let mut output = allocate.result_of(tensor.dims())?;
    let mut cache = fit.and_then(|fit| state.cache(inverse, fit.cache_bytes()));
    let cache = cache.as_mut().map(|cache| cache as _);
    Ok(with_scratch(|scratch| view.scaler.apply(fit, cache, &tensor, inverse, &mut output, scratch))?)
}

/// The normalisation of `fed_by`, followed by the scaler.
#[wasm_bindgen(js_name = scalerToNormalize, unchecked_return_type = "Normalize")]
pub fn scaler_to_normalize(state: &ScalerState, fed_by: &Unknown) -> Result<JsValue> {
    let (view, spec) = (state.view()?, read_spec("fedBy", fed_by)?);
    Ok(view.scaler.to_normalize(view.fit()?, &spec)?.to_js())
}

/// The fit that a state dict holds.
#[wasm_bindgen(js_name = scalerLoad, unchecked_return_type = "FitState")]
pub fn scaler_load(state: &ScalerState, first: &Entry, second: &Entry) -> Result<JsValue> {
    Ok(state.view()?.scaler.load_state_dict(&first.read()?, second.read()?)?.to_js())
}

/// The two entries of the state dict, flat.
#[wasm_bindgen(js_name = scalerStateDict, unchecked_return_type = "[Float64Array, Float64Array]")]
pub fn scaler_state_dict(state: &ScalerState) -> Result<JsValue> {
    let view = state.view()?;
    let [first, second] = view.scaler.state_dict(view.fit()?).map_err(|error| match error.kind() {
        ErrorKind::Unsupported => Error::new(error.kind(), format_args!("{error}; use toJSON")),
        _ => error,
    })?;
    Ok((&[floats(&first), floats(&second)][..]).to_js())
}
