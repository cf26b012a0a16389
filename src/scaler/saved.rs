//! A scaler's statistics as a PyTorch state dict, and as our own JSON.

use super::fit::{Fit, State, dims_value, fitted};
use super::options::{NormType, Scaler};
use crate::buffer::zeroed;
use crate::data::{Field, Kind, Number, Value};
use crate::error::{Result, fail};
use crate::kernel::moments::{Measure, Summary};
use crate::statistics::{Table, check_saved, column};
use crate::tensor::Dims;

/// The version of the JSON that we write. Every later release must still read each earlier one.
const VERSION: usize = 1;

/// The share of a figure that may be put down to float32 rounding. Python's sums can leave its `mean_squared` that far
/// below the square of its `mean`.
const ROUNDING: f64 = 1e-5;

impl Scaler {
    /// Reads the entries of a state dict whose keys start with `prefix`. A scaler without state ignores them.
    pub fn load_state_dict(&self, dict: &Field, prefix: &str) -> Result<Option<Fit>> {
        if !self.has_state() {
            return Ok(None);
        }
        let [first, second] = self.keys("mean_squared");
        let (first, second) = (Table::entry(dict, prefix, first), Table::entry(dict, prefix, second));
        let Table { dims, values } = Table::read(&first, true)?;
        let mut seconds = Table::read_shaped(&second, &dims, true)?;
        if self.measure() == Measure::Moments {
            for (index, (squared, &mean)) in seconds.iter_mut().zip(&values).enumerate() {
                let variance = *squared - mean * mean;
                if variance < -ROUNDING * squared.abs() {
                    let variance = Number(variance);
                    fail!(InvalidArgument, "{second}[{index}] must not give a negative variance, but gives {variance}");
                }
                *squared = if variance < 0.0 { 0.0 } else { variance };
            }
        }
        self.assemble(&first, dims, None, [&values, &seconds]).map(Some)
    }

    /// The `dims` and the flat `entries` of the state dict.
    pub fn state_dict(&self, state: Option<&State>) -> Result<Value> {
        if !self.has_state() {
            return Ok(Value::Null);
        }
        let state = fitted(state)?;
        let mut summaries = state.complete()?;
        if self.measure() == Measure::Moments {
            for (index, Summary { figures: [mean, second], .. }) in summaries.iter_mut().enumerate() {
                *second = self.mean_squared(index, *mean, *second)?;
            }
        }
        let [first, second] = self.keys("mean_squared");
        let entries = Value::object([(first, list(&summaries, 1)?), (second, list(&summaries, 2)?)]);
        Ok(Value::object([("dims", dims_value(&state.dims)), ("entries", entries)]))
    }

    /// The `mean_squared` of statistic `index`. Far from 0 it has no digits left for the variance, and is refused.
    fn mean_squared(&self, index: usize, mean: f64, variance: f64) -> Result<f64> {
        let squared = variance + mean * mean;
        let (deviation, once_loaded) = (variance.sqrt(), (squared - mean * mean).sqrt());
        let is_kept = (once_loaded - deviation).abs() <= ROUNDING * (deviation + self.eps);
        if self.normtype == Some(NormType::Standard) && !is_kept {
            fail!(
                Unsupported,
                "a state dict cannot hold statistic {index}: its deviation of {} is lost beside a mean of {}; use toJSON",
                Number(deviation),
                Number(mean)
            );
        }
        Ok(squared)
    }

    /// The options and the whole state.
    pub fn to_json(&self, state: Option<&State>) -> Result<Value> {
        let mut saved = Value::Null;
        if let Some(state) = state {
            let (summaries, [first, second]) = (state.whole()?, self.keys("variance"));
            let count = if state.counted { list(&summaries, 0)? } else { Value::Null };
            let (a, b) = (list(&summaries, 1)?, list(&summaries, 2)?);
            saved = Value::object([("dims", dims_value(&state.dims)), ("count", count), (first, a), (second, b)]);
        }
        Ok(Value::object([
            ("version", VERSION.into()),
            ("class", "Scaler".into()),
            ("options", self.options()),
            ("state", saved),
        ]))
    }

    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(json: &Field) -> Result<(Self, Option<Fit>)> {
        check_saved(json, "Scaler", VERSION)?;
        let (scaler, state) = (Self::read_saved(&json.get("options"))?, json.get("state"));
        if matches!(state.kind(), Kind::Null) {
            return Ok((scaler, None));
        }
        if !scaler.has_state() {
            return Err(state.must_be("null without dataset statistics"));
        }
        state.object()?;
        let dims = Table::read_dims(&state.get("dims"))?;
        let (flat, [first, second]) = ([Table::count(&state, &dims)?], scaler.keys("variance"));
        let count = state.get("count");
        let counts =
            if matches!(count.kind(), Kind::Null) { None } else { Some(Table::read_shaped(&count, &flat, false)?) };
        let firsts = Table::read_shaped(&state.get(first), &flat, true)?;
        let seconds = Table::read_shaped(&state.get(second), &flat, scaler.measure() == Measure::Extremes)?;
        let fit = scaler.assemble(&state, dims, counts.as_deref(), [&firsts, &seconds])?;
        Ok((scaler, Some(fit)))
    }

    /// The names of the two figures, where the second moment is saved as `second`.
    fn keys(&self, second: &'static str) -> [&'static str; 2] {
        if self.measure() == Measure::Extremes { ["min", "max"] } else { ["mean", second] }
    }

    /// Checks the saved statistics that `field` stands for against the options.
    fn assemble(&self, field: &Field, dims: Vec<usize>, counts: Option<&[f64]>, figures: [&[f64]; 2]) -> Result<Fit> {
        let needed = self.broadcast_axes(&dims)?.reduce(&dims);
        if needed != dims {
            let (needed, dims) = (Dims(&needed), Dims(&dims));
            fail!(InvalidArgument, "{field} must have dims {needed}, with 1 for each reduced axis, but has {dims}");
        }
        let mut summaries: Vec<Summary> = zeroed(figures[0].len())?;
        for (index, summary) in summaries.iter_mut().enumerate() {
            let (count, a, b) = (counts.map_or(1.0, |counts| counts[index]), figures[0][index], figures[1][index]);
            if self.measure() == Measure::Extremes && b < a {
                fail!(
                    InvalidArgument,
                    "max[{index}] must be at least min[{index}], {}, but is {}",
                    Number(a),
                    Number(b)
                );
            }
            if count == 0.0 && self.nodata.is_none() {
                fail!(InvalidArgument, "{field}.count[{index}] must be above 0 without nodata, but is 0");
            }
            *summary = Summary { count, figures: [a, b] };
        }
        Ok(Fit { dims, counted: counts.is_some(), summaries })
    }
}

/// The counts (0), or the first or second figures.
fn list(summaries: &[Summary], index: usize) -> Result<Value> {
    column(bytemuck::cast_slice(summaries), index, 3)
}
