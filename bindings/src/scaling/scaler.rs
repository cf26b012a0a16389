//! `Scaler`.

use tensorprep::stream::StatelessScaler;
use tensorprep::{Constant, ErrorKind, ScalerOptions, StatisticsOptions};
use wasm_bindgen::prelude::*;

use super::constants::read_axis;
use super::held_scaler::{HeldMarks, HeldScaler, KEYS, hold, read_options};
use super::saved::{Entry, floats};
use crate::frames::read_spec;
use crate::js::{Allocate, Borrowed, Field, Result, Thrown, ToJs, Unknown, with_scratch};

/// A scaler that is not fitted yet.
#[wasm_bindgen(js_name = scalerNew, unchecked_return_type = "HeldScaler")]
pub fn scaler_new(options: &Unknown) -> Result<JsValue> {
    let (options, has_eps) =
        read_options(&Field::new("options", options)?, &KEYS[..KEYS.len() - 1], |nodata| nodata.number())?;
    let options = ScalerOptions { constant: options.constant.or(has_eps.then_some(Constant::Eps)), ..options };
    Ok(hold(&StatelessScaler::new(options)?, None))
}

/// A scaler that applies given statistics.
#[wasm_bindgen(js_name = scalerFromStatistics, unchecked_return_type = "HeldScaler")]
pub fn scaler_from_statistics(center: &Entry, scale: &Entry, options: &Unknown) -> Result<JsValue> {
    let options = Field::new("options", options)?;
    let [axis, nodata, fill] = &*options.options(&["axis", "nodata", "fill"])?;
    let options = StatisticsOptions {
        axis: axis.optional(read_axis)?.unwrap_or(StatisticsOptions::default().axis),
        nodata: nodata.optional(Field::number)?,
        fill: fill.optional(Field::number)?,
    };
    let (scaler, fit) = StatelessScaler::from_statistics(&center.read()?, scale.read()?, options)?;
    Ok(hold(&scaler, Some(fit)))
}

/// Refuses a fit that could not hold this many `batches` like the first, or any number of them.
#[wasm_bindgen(js_name = scalerCheckCapacity)]
pub fn scaler_check_capacity(held: &HeldScaler, first: &Borrowed, batches: Option<usize>) -> Result<()> {
    Ok(held.open()?.scaler.check_capacity(&first.read()?.view()?, batches)?)
}

/// The same for the batch of a `partialFit`.
#[wasm_bindgen(js_name = scalerCheckPartialCapacity)]
pub fn scaler_check_partial_capacity(held: &HeldScaler, batch: &Borrowed) -> Result<()> {
    Ok(held.open()?.scaler.check_partial_capacity(&batch.read()?.view()?)?)
}

/// The fit with one more batch, which may have a `nodata` of its own, or null if that adds nothing.
#[wasm_bindgen(js_name = scalerExtend, unchecked_return_type = "HeldFit | null")]
pub fn scaler_extend(held: &HeldScaler, batch: &Borrowed, nodata: Option<f64>) -> Result<JsValue> {
    let (opened, batch) = (held.open()?, batch.read()?);
    let (fit, batch, mut marks) = (opened.fit()?, batch.view()?, HeldMarks::after(&opened));
    let grown = with_scratch(|scratch| opened.scaler.extend(fit, &batch, nodata, &mut marks, scratch))?;
    Ok(marks.hold(grown))
}

/// The fits of two scalers together, or null if the other adds nothing.
#[wasm_bindgen(js_name = scalerMerge, unchecked_return_type = "HeldFit | null")]
pub fn scaler_merge(held: &HeldScaler, other: &HeldScaler) -> Result<JsValue> {
    let (ours, theirs) = (held.open()?, other.open()?);
    let mut marks = HeldMarks::after(&ours);
    let grown = ours.scaler.merge(ours.fit()?, &theirs.scaler, theirs.fit()?, &mut marks)?;
    Ok(marks.hold(grown))
}

/// Makes the float32 result of `transform`, or that of `inverse`.
#[wasm_bindgen(js_name = scalerTransform)]
pub fn scaler_transform(held: &HeldScaler, tensor: &Borrowed, inverse: bool, allocate: &Allocate) -> Result<()> {
    let (opened, tensor) = (held.open()?, tensor.read()?);
    let (fit, tensor) = (opened.fit()?, tensor.view()?);
    let mut output = allocate.result_of(tensor.dims())?;
    let mut memo = fit.and_then(|fit| held.memo(inverse, fit.memo_bytes()));
    let memo = memo.as_mut().map(|memo| memo as _);
    Ok(with_scratch(|scratch| opened.scaler.apply(fit, memo, &tensor, inverse, &mut output, scratch))?)
}

/// The normalisation of `fed_by`, followed by the scaler.
#[wasm_bindgen(js_name = scalerToNormalize, unchecked_return_type = "Normalize")]
pub fn scaler_to_normalize(held: &HeldScaler, fed_by: &Unknown) -> Result<JsValue> {
    let (opened, (spec, _)) = (held.open()?, read_spec("fedBy", fed_by)?);
    Ok(opened.scaler.to_normalize(opened.fit()?, &spec)?.to_js())
}

/// The fit that a state dict holds.
#[wasm_bindgen(js_name = scalerLoad, unchecked_return_type = "HeldFit")]
pub fn scaler_load(held: &HeldScaler, mean_or_min: &Entry, mean_squared_or_max: &Entry) -> Result<JsValue> {
    Ok(held.open()?.scaler.load_state_dict(&mean_or_min.read()?, mean_squared_or_max.read()?)?.to_js())
}

/// The two entries of the state dict, flat.
#[wasm_bindgen(js_name = scalerStateDict, unchecked_return_type = "[Float64Array, Float64Array]")]
pub fn scaler_state_dict(held: &HeldScaler) -> Result<JsValue> {
    let opened = held.open()?;
    let [first, second] = opened.scaler.state_dict(opened.fit()?).map_err(|error| match error.kind() {
        ErrorKind::Unsupported => Thrown::with_ending(&error, "; use toJSON"),
        _ => error.into(),
    })?;
    Ok((&[floats(&first), floats(&second)][..]).to_js())
}
