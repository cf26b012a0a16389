//! A scaler's options and fit.

use super::entry::{read_dims, write_column};
use super::header::{check_header, with_header};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::is_nodata;
use crate::formats::field::Field;
use crate::formats::json::{Json, ToJson};
use crate::formats::keys::{Direction, Keys, read_object, write_object};
use crate::formats::value::Kind;
use crate::scaling::{Fit, FitRef, NormType, ScalerOptions, SketchEntry, StateEntry, StatelessScaler, ZeroVariance};

const CLASS: &str = "Scaler";

/// JSON has no such numbers, so a `nodata` that is one of them is saved by name.
const NOT_FINITE: [(&str, f64); 3] = [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

/// Reads the options of JavaScript's constructor, where giving `eps` at all asks for it to be added.
pub fn read_scaler_options(field: &Field) -> Result<ScalerOptions> {
    let mut eps = None;
    let options = read_object(field, ScalerOptions::default(), |options, keys| {
        option_keys(options, keys, &mut eps, |nodata| nodata.number());
    })?;
    Ok(ScalerOptions { constant: options.constant.or(eps.map(|_| ZeroVariance::AddEps)), ..options })
}

fn option_keys(
    options: &mut ScalerOptions,
    keys: &mut Keys<impl Direction>,
    given_eps: &mut Option<f64>,
    read_nodata: fn(&Field) -> Result<f64>,
) {
    keys.nullable("statistic", &mut options.statistic, Field::choice);
    keys.nullable("normtype", &mut options.normtype, Field::choice);
    keys.optional("axes", &mut options.axes, read_axes);
    keys.key("eps", &mut options.eps, |eps| Ok(*given_eps.insert(eps.number()?)));
    keys.optional("constant", &mut options.constant, Field::choice);
    keys.optional("range", &mut options.range, Field::array);
    keys.optional("clip", &mut options.clip, Field::flag);
    keys.optional("percentiles", &mut options.percentiles, Field::array);
    keys.custom(
        "nodata",
        &mut options.nodata,
        |nodata| read_nodata(nodata).map(Some),
        |nodata| nodata.map(write_nodata),
    );
    keys.optional("fill", &mut options.fill, Field::number);
}

/// Saved options also have `along`, which only `fromStatistics` sets.
fn saved_option_keys(options: &mut ScalerOptions, keys: &mut Keys<impl Direction>) {
    option_keys(options, keys, &mut None, read_saved_nodata);
    keys.optional("along", &mut options.along, Field::axis);
}

fn read_axes(list: &Field) -> Result<Vec<isize>> {
    // Among this many, one is sure to repeat and be refused, so the rest of a longer list need not be read.
    (0..list.len(usize::MAX)?.min(2 * limits::RANK + 1)).map(|index| list.item(index)?.axis()).collect()
}

fn read_saved_nodata(nodata: &Field) -> Result<f64> {
    match nodata.kind() {
        Kind::Number(value) => Ok(value),
        _ => Ok(NOT_FINITE[nodata.position_in(&NOT_FINITE.map(|(name, _)| name))?].1),
    }
}

fn write_nodata(nodata: f64) -> Json {
    let named = NOT_FINITE.iter().find(|(_, value)| is_nodata(*value, nodata));
    named.map_or(Json::Number(nodata), |(name, _)| Json::Text(name))
}

/// What JSON without a `constant` means. It is part of the format, whatever the constructor's default is.
fn implied_constant(options: &ScalerOptions) -> ZeroVariance {
    if options.normtype == Some(NormType::Robust) { ZeroVariance::DivideByOne } else { ZeroVariance::AddEps }
}

/// Reads what [`write_scaler`] wrote.
pub fn read_scaler(json: &Field) -> Result<(StatelessScaler, Option<Fit>)> {
    check_header(json, CLASS)?;
    let mut options = read_object(&json.member("options")?, ScalerOptions::default(), saved_option_keys)?;
    let constant = options.constant.unwrap_or(implied_constant(&options));
    // The default is stored as `None`, so that a scaler with default options comes back equal.
    options.constant = (constant != options.default_constant()).then_some(constant);
    let scaler = StatelessScaler::new(options).map_err(|error| json.prefix_path(error))?;
    let fit = json.member("state")?.nullable(|state| read_fit(&scaler, state))?;
    Ok((scaler, fit))
}

fn read_fit(scaler: &StatelessScaler, state: &Field) -> Result<Fit> {
    let (name, dims) = (state.to_string(), read_dims(&state.member("dims")?)?);
    let count = state.member("count")?.nullable(Field::read)?;
    let [first, second] = scaler.stat_names().map(|key| state.member(key)?.read());
    let fit = scaler.restore(&name, &dims, count.as_ref(), &[first?, second?])?;
    let sketches =
        if scaler.uses_percentiles() && fit.counted { read_sketches(&state.member("marks")?)? } else { Vec::new() };
    scaler.restore_sketches(&name, "marks", fit, sketches)
}

/// The key "marks" holds the quantile sketches, as a struct of arrays.
fn read_sketches(sketches: &Field) -> Result<Vec<SketchEntry>> {
    let list = |key| sketches.member(key)?.read::<StateEntry>();
    let (values, counts, gaps) = (list("value")?, list("count")?, list("gap")?);
    let flat = [values.values().len()];
    let (values, counts, gaps) = (values.shaped(&flat)?, counts.shaped(&flat)?, gaps.shaped(&flat)?);
    let mut sketches = zeroed(values.len())?;
    for (index, entry) in sketches.iter_mut().enumerate() {
        *entry = SketchEntry { value: values[index], count: counts[index], gap: gaps[index] };
    }
    Ok(sketches)
}

/// A scaler's options and its whole fit.
pub fn write_scaler(scaler: &StatelessScaler, fit: Option<FitRef>) -> Result<Json> {
    let constant = Some(scaler.constant()).filter(|&constant| constant != implied_constant(scaler.options()));
    let options = write_object(&ScalerOptions { constant, ..scaler.options().clone() }, saved_option_keys);
    let state = fit.map_or(Ok(Json::Null), |fit| write_fit(scaler, fit))?;
    Ok(with_header(CLASS, vec![("options", options), ("state", state)]))
}

fn write_fit(scaler: &StatelessScaler, fit: FitRef) -> Result<Json> {
    let (summaries, sketches, [first, second]) = (fit.summaries()?, fit.sketches()?, scaler.stat_names());
    let mut state = vec![
        ("dims", fit.dims.to_json()),
        ("count", if fit.counted { write_column(&summaries, |summary| summary.count)? } else { Json::Null }),
        (first, write_column(&summaries, |summary| summary.stats[0])?),
        (second, write_column(&summaries, |summary| summary.stats[1])?),
    ];
    if !sketches.is_empty() {
        let lists = vec![
            ("value", write_column(&sketches, |entry| entry.value)?),
            ("count", write_column(&sketches, |entry| entry.count)?),
            ("gap", write_column(&sketches, |entry| entry.gap)?),
        ];
        state.push(("marks", Json::Object(lists)));
    }
    Ok(Json::Object(state))
}
