//! `Scaler`.

use js_sys::Uint8Array;
use tensorprep::stream::{FitRef, StatelessScaler};
use tensorprep::{ErrorKind, Fit, Named, ScalerOptions, Summary, limits};
use wasm_bindgen::prelude::*;

use super::constants::read_axis;
use super::saved::{Entry, check_saved, column, floats, read_dims, read_entry};
use crate::frames::read_spec;
use crate::js::{Allocate, Borrowed, Bytes, Field, Kind, Record, Result, Thrown, ToJs, Unknown, with_scratch};

/// The version of the JSON that we write. Every later release must still read each earlier one.
const VERSION: usize = 1;

/// JSON has no such numbers, so a `nodata` that is one of them is saved by name.
const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const NOT_FINITE_NAMES: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A scaler's options and statistics, which JavaScript keeps between calls. */
export interface HeldScaler {
  statistic: string | null; normtype: string | null; eps: number; axes?: number[]; nodata?: number;
  /** Whether it has statistics to fit, load and save. */
  hasState: boolean;
  fit: HeldFit | null;
}
export interface HeldFit { dims: number[]; counted: boolean; summaries: Uint8Array }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HeldScaler")]
    pub type HeldScaler;
    #[wasm_bindgen(method, getter)]
    fn statistic(this: &HeldScaler) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn normtype(this: &HeldScaler) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn eps(this: &HeldScaler) -> f64;
    #[wasm_bindgen(method, getter)]
    fn axes(this: &HeldScaler) -> Option<Vec<isize>>;
    #[wasm_bindgen(method, getter)]
    fn nodata(this: &HeldScaler) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn fit(this: &HeldScaler) -> Option<HeldFit>;

    type HeldFit;
    #[wasm_bindgen(method, getter)]
    fn dims(this: &HeldFit) -> Vec<usize>;
    #[wasm_bindgen(method, getter)]
    fn counted(this: &HeldFit) -> bool;
    #[wasm_bindgen(method, getter)]
    fn summaries(this: &HeldFit) -> Bytes;
}

/// A [`HeldScaler`] in Rust. Its summaries stay in JavaScript.
struct Opened {
    scaler: StatelessScaler,
    fit: Option<(Vec<usize>, bool, Bytes)>,
}

impl HeldScaler {
    fn open(&self) -> Result<Opened> {
        let scaler = StatelessScaler::new(ScalerOptions {
            statistic: self.statistic().and_then(|name| Named::named(&name)),
            normtype: self.normtype().and_then(|name| Named::named(&name)),
            axes: self.axes(),
            eps: self.eps(),
            nodata: self.nodata(),
        })?;
        Ok(Opened { scaler, fit: self.fit().map(|fit| (fit.dims(), fit.counted(), fit.summaries())) })
    }
}

impl Opened {
    fn fit(&self) -> Result<Option<FitRef<'_>>> {
        Ok(self.fit.as_ref().map(|(dims, counted, summaries)| FitRef::new(dims, *counted, summaries)).transpose()?)
    }
}

/// A `HeldFit`.
impl ToJs for Fit {
    fn to_js(&self) -> JsValue {
        let summaries = JsValue::from(Uint8Array::from(bytemuck::cast_slice::<_, u8>(&self.summaries)));
        Record::new().with("dims", &&*self.dims).with("counted", &self.counted).with("summaries", &summaries).into()
    }
}

/// Every option but `nodata`, with the defaults filled in.
fn write_options(options: &ScalerOptions) -> Record {
    Record::new()
        .with("statistic", &options.statistic.map(Named::name))
        .with("normtype", &options.normtype.map(Named::name))
        .with("eps", &options.eps)
        .with_optional("axes", options.axes.as_deref())
}

fn hold(scaler: &StatelessScaler, fit: Option<Fit>) -> JsValue {
    let options = write_options(scaler.options()).with_optional("nodata", scaler.options().nodata);
    options.with("hasState", &scaler.has_state()).with("fit", &fit).into()
}

fn read_options(options: &Field, read_nodata: fn(&Field) -> Result<f64>) -> Result<ScalerOptions> {
    let [statistic, normtype, axes, eps, nodata] =
        &*options.options(&["statistic", "normtype", "axes", "eps", "nodata"])?;
    Ok(ScalerOptions {
        statistic: read_nullable(statistic)?,
        normtype: read_nullable(normtype)?,
        eps: eps.number_or(ScalerOptions::default().eps)?,
        nodata: nodata.optional(read_nodata)?,
        axes: axes.optional(read_axes)?,
    })
}

fn read_nullable<T: Named + Default>(name: &Field) -> Result<Option<T>> {
    if name.kind() == Kind::Null { Ok(None) } else { name.choice_or_default().map(Some) }
}

fn read_axes(list: &Field) -> Result<Vec<isize>> {
    let mut axes = Vec::new();
    // Among this many, one is sure to repeat and be refused, so the rest of a longer list need not be read.
    for index in 0..list.len(usize::MAX)?.min(2 * limits::RANK + 1) {
        axes.push(read_axis(&list.item(index)?)?);
    }
    Ok(axes)
}

/// The names of the two numbers of a summary in JSON.
fn saved_keys(scaler: &StatelessScaler) -> [&'static str; 2] {
    if scaler.uses_extremes() { ["min", "max"] } else { ["mean", "variance"] }
}

/// A scaler that is not fitted yet.
#[wasm_bindgen(js_name = scalerNew, unchecked_return_type = "HeldScaler")]
pub fn scaler_new(options: &Unknown) -> Result<JsValue> {
    let options = read_options(&Field::new("options", options)?, |nodata| nodata.number())?;
    Ok(hold(&StatelessScaler::new(options)?, None))
}

/// Opens what [`scaler_to_json`] wrote.
#[wasm_bindgen(js_name = scalerFromJson, unchecked_return_type = "HeldScaler")]
pub fn scaler_from_json(json: &Unknown) -> Result<JsValue> {
    let json = Field::new("json", json)?;
    check_saved(&json, "Scaler", VERSION)?;
    let [options, state] = &*json.members(&["options", "state"])?;
    let options = read_options(options, |nodata| match nodata.kind() {
        Kind::Number(value) => Ok(value),
        _ => Ok(NOT_FINITE[nodata.position_in(&NOT_FINITE_NAMES)?]),
    })?;
    let scaler = StatelessScaler::new(options).map_err(|error| json.prefix_path(error))?;
    if state.kind() == Kind::Null {
        return Ok(hold(&scaler, None));
    }
    let [first, second] = saved_keys(&scaler);
    let [dims, count, first, second] = &*state.members(&["dims", "count", first, second])?;
    let (dims, count) = (read_dims(dims)?, if count.kind() == Kind::Null { None } else { Some(read_entry(count)?) });
    let fit = scaler.restore("json.state", &dims, count.as_ref(), &read_entry(first)?, &read_entry(second)?)?;
    Ok(hold(&scaler, Some(fit)))
}

/// The options and the whole state.
#[wasm_bindgen(js_name = scalerToJson, unchecked_return_type = "object")]
pub fn scaler_to_json(held: &HeldScaler) -> Result<JsValue> {
    let opened = held.open()?;
    let mut state = None;
    if let (Some(fit), Some((dims, counted, _))) = (opened.fit()?, &opened.fit) {
        let (summaries, [first, second]) = (fit.summaries()?, saved_keys(&opened.scaler));
        let list = |number: fn(&Summary) -> f64| column(&summaries, number);
        let count = if *counted { list(|summary| summary.count)? } else { JsValue::NULL };
        let head = Record::new().with("dims", &&**dims).with("count", &count);
        let (firsts, seconds) = (list(|summary| summary.mean_or_min)?, list(|summary| summary.variance_or_max)?);
        state = Some(head.with(first, &firsts).with(second, &seconds));
    }
    let options = opened.scaler.options();
    let nodata = options.nodata.map(|nodata| match NOT_FINITE.iter().position(|&odd| same_number(odd, nodata)) {
        Some(index) => NOT_FINITE_NAMES[index].to_js(),
        None => nodata.to_js(),
    });
    let head = Record::new().with("version", &VERSION).with("class", &"Scaler");
    Ok(head.with("options", &write_options(options).with_optional("nodata", nodata)).with("state", &state).into())
}

fn same_number(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

/// The fit with one more batch, or null if that adds nothing.
#[wasm_bindgen(js_name = scalerExtend, unchecked_return_type = "HeldFit | null")]
pub fn scaler_extend(held: &HeldScaler, batch: &Borrowed) -> Result<JsValue> {
    let (opened, batch) = (held.open()?, batch.read()?);
    let (fit, batch) = (opened.fit()?, batch.view()?);
    Ok(with_scratch(|scratch| opened.scaler.extend(fit, &batch, scratch))?.to_js())
}

/// The fits of two scalers together, or null if the other adds nothing.
#[wasm_bindgen(js_name = scalerMerge, unchecked_return_type = "HeldFit | null")]
pub fn scaler_merge(held: &HeldScaler, other: &HeldScaler) -> Result<JsValue> {
    let (ours, theirs) = (held.open()?, other.open()?);
    Ok(ours.scaler.merge(ours.fit()?, &theirs.scaler, theirs.fit()?)?.to_js())
}

/// Makes the float32 result of `transform`, or that of `inverse`.
#[wasm_bindgen(js_name = scalerTransform)]
pub fn scaler_transform(held: &HeldScaler, tensor: &Borrowed, inverse: bool, allocate: &Allocate) -> Result<()> {
    let (opened, tensor) = (held.open()?, tensor.read()?);
    let (fit, tensor) = (opened.fit()?, tensor.view()?);
    let mut output = allocate.result_of(tensor.dims())?;
    let apply = if inverse { StatelessScaler::inverse } else { StatelessScaler::transform };
    Ok(with_scratch(|scratch| apply(&opened.scaler, fit, &tensor, &mut output, scratch))?)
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
        ErrorKind::Unsupported => Thrown::new(error.kind(), format_args!("{error}; use toJSON")),
        _ => error.into(),
    })?;
    Ok((&[floats(&first), floats(&second)][..]).to_js())
}
