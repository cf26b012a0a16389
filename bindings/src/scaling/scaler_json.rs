//! `Scaler.toJSON` and `Scaler.fromJSON`.

use tensorprep::stream::{FitRef, StatelessScaler, zeroed};
use tensorprep::{Constant, Fit, Mark, NormType, ScalerOptions, Summary};
use wasm_bindgen::prelude::*;

use super::held_scaler::{HeldScaler, KEYS, hold, read_options, write_options};
use super::saved::{check_saved, column, read_dims, read_entry};
use crate::js::{Field, Kind, Record, Result, ToJs, Unknown};

/// The latest version of the JSON. Every later release must still read each earlier one.
const VERSION: usize = 2;

/// JSON has no such numbers, so a `nodata` that is one of them is saved by name.
const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const NOT_FINITE_NAMES: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// The earliest version that holds these options, so that the most releases can open them.
fn version_for(scaler: &StatelessScaler, options: &ScalerOptions) -> usize {
    let ScalerOptions { along, constant, range, clip, fill, .. } = options;
    let has_later_option = along.is_some() || constant.is_some() || range.is_some() || clip.is_some() || fill.is_some();
    if has_later_option || scaler.uses_percentiles() { 2 } else { 1 }
}

/// What JSON without a `constant` means. It is part of the format, whatever the constructor's default is.
fn implied_constant(options: &ScalerOptions) -> Constant {
    if options.normtype == Some(NormType::Robust) { Constant::Unit } else { Constant::Eps }
}

/// The names of the two numbers of a summary.
fn saved_keys(scaler: &StatelessScaler) -> [&'static str; 2] {
    if scaler.uses_moments() { ["mean", "variance"] } else { scaler.state_dict_keys() }
}

/// Opens what [`scaler_to_json`] wrote.
#[wasm_bindgen(js_name = scalerFromJson, unchecked_return_type = "HeldScaler")]
pub fn scaler_from_json(json: &Unknown) -> Result<JsValue> {
    let json = Field::new("json", json)?;
    check_saved(&json, "Scaler", VERSION)?;
    let [options, state] = &*json.members(&["options", "state"])?;
    let (mut options, _) = read_options(options, &KEYS, |nodata| match nodata.kind() {
        Kind::Number(value) => Ok(value),
        _ => Ok(NOT_FINITE[nodata.position_in(&NOT_FINITE_NAMES)?]),
    })?;
    options.constant = options.constant.or(Some(implied_constant(&options)));
    let scaler = StatelessScaler::new(options).map_err(|error| json.prefix_path(error))?;
    Ok(hold(&scaler, if state.kind() == Kind::Null { None } else { Some(read_fit(&scaler, state)?) }))
}

fn read_fit(scaler: &StatelessScaler, state: &Field) -> Result<Fit> {
    let [first, second] = saved_keys(scaler);
    let [dims, count, first, second, marks] = &*state.members(&["dims", "count", first, second, "marks"])?;
    let (dims, count) = (read_dims(dims)?, if count.kind() == Kind::Null { None } else { Some(read_entry(count)?) });
    let fit = scaler.restore("json.state", &dims, count.as_ref(), &read_entry(first)?, &read_entry(second)?)?;
    let marks = if scaler.uses_percentiles() && fit.counted { read_marks(marks)? } else { Vec::new() };
    Ok(scaler.restore_marks("json.state", fit, marks)?)
}

fn read_marks(marks: &Field) -> Result<Vec<Mark>> {
    let [values, counts, gaps] = &*marks.members(&["value", "count", "gap"])?;
    let (values, counts, gaps) = (read_entry(values)?, read_entry(counts)?, read_entry(gaps)?);
    let flat = [values.values().len()];
    let (values, counts, gaps) = (values.shaped(&flat)?, counts.shaped(&flat)?, gaps.shaped(&flat)?);
    let mut marks = zeroed(values.len())?;
    for (index, mark) in marks.iter_mut().enumerate() {
        *mark = Mark { value: values[index], count: counts[index], gap: gaps[index] };
    }
    Ok(marks)
}

/// The options and the whole state.
#[wasm_bindgen(js_name = scalerToJson, unchecked_return_type = "object")]
pub fn scaler_to_json(held: &HeldScaler) -> Result<JsValue> {
    let opened = held.open()?;
    let state = opened.fit()?.map(|fit| write_fit(&opened.scaler, fit)).transpose()?;
    let given = opened.scaler.options();
    let constant = Some(opened.scaler.constant()).filter(|&constant| constant != implied_constant(given));
    let options = &ScalerOptions { constant, ..given.clone() };
    let nodata = options.nodata.map(|nodata| match NOT_FINITE.iter().position(|&odd| same_number(odd, nodata)) {
        Some(index) => NOT_FINITE_NAMES[index].to_js(),
        None => nodata.to_js(),
    });
    let head = Record::new().with("version", &version_for(&opened.scaler, options)).with("class", &"Scaler");
    Ok(head.with("options", &write_options(options).with_optional("nodata", nodata)).with("state", &state).into())
}

fn write_fit(scaler: &StatelessScaler, fit: FitRef) -> Result<Record> {
    let (summaries, marks, [first, second]) = (fit.summaries()?, fit.marks()?, saved_keys(scaler));
    let list = |number: fn(&Summary) -> f64| column(&summaries, number);
    let count = if fit.is_counted() { list(|summary| summary.count)? } else { JsValue::NULL };
    let state = Record::new()
        .with("dims", &fit.dims())
        .with("count", &count)
        .with(first, &list(|summary| summary.mean_or_min)?)
        .with(second, &list(|summary| summary.variance_or_max)?);
    if marks.is_empty() {
        return Ok(state);
    }
    let marks = Record::new()
        .with("value", &column(&marks, |mark| mark.value)?)
        .with("count", &column(&marks, |mark| mark.count)?)
        .with("gap", &column(&marks, |mark| mark.gap)?);
    Ok(state.with("marks", &marks))
}

fn same_number(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}
