//! A scaler's options and fit: from the caller, and as JavaScript keeps them between calls.

use bytemuck::cast_slice;
use js_sys::Uint8Array;
use tensorprep::stream::{Buffer, FitRef, MarkStore, Output, StatelessScaler};
use tensorprep::{Fit, Mark, Named, ScalerOptions, limits};
use wasm_bindgen::prelude::*;

use super::constants::read_axis;
use crate::js::{Bytes, Field, Kind, Record, Result, ToJs};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A scaler's options and statistics, which JavaScript keeps between calls. */
export interface HeldScaler {
  statistic: string | null; normtype: string | null; eps: number; axes?: number[]; nodata?: number;
  along?: number; constant?: string; range?: number[]; clip?: boolean; percentiles?: number[]; fill?: number;
  /** It is empty if there are no statistics to fit, load and save. */
  stateDictKeys: string[];
  fit: HeldFit | null;
}
export interface HeldFit { dims: number[]; counted: boolean; summaries: Uint8Array; marks: Uint8Array }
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
    fn along(this: &HeldScaler) -> Option<isize>;
    #[wasm_bindgen(method, getter)]
    fn constant(this: &HeldScaler) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn range(this: &HeldScaler) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn clip(this: &HeldScaler) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn percentiles(this: &HeldScaler) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn fill(this: &HeldScaler) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn fit(this: &HeldScaler) -> Option<HeldFit>;

    type HeldFit;
    #[wasm_bindgen(method, getter)]
    fn dims(this: &HeldFit) -> Vec<usize>;
    #[wasm_bindgen(method, getter)]
    fn counted(this: &HeldFit) -> bool;
    #[wasm_bindgen(method, getter)]
    fn summaries(this: &HeldFit) -> Bytes;
    #[wasm_bindgen(method, getter)]
    fn marks(this: &HeldFit) -> Bytes;
    /// The memos of `transform` and of `inverse`, under 0 and 1, once they have been used.
    #[wasm_bindgen(method, indexing_getter)]
    fn memo(this: &HeldFit, inverse: u8) -> Option<Bytes>;
    #[wasm_bindgen(method, indexing_setter)]
    fn set_memo(this: &HeldFit, inverse: u8, memo: &Bytes);
}

/// A [`HeldScaler`] in Rust. Its summaries and marks stay in JavaScript.
pub struct Opened {
    pub scaler: StatelessScaler,
    fit: Option<OpenedFit>,
}

struct OpenedFit {
    dims: Vec<usize>,
    counted: bool,
    summaries: Bytes,
    marks: Bytes,
}

impl HeldScaler {
    /// The fit's memo for one direction, which is made when it is first needed. Without memory for it there is none.
    pub fn memo(&self, inverse: bool, bytes: usize) -> Option<Bytes> {
        let fit = self.fit()?;
        if fit.memo(inverse.into()).is_none() {
            fit.set_memo(inverse.into(), &Bytes::zeroed(bytes).ok()?);
        }
        fit.memo(inverse.into())
    }

    pub fn open(&self) -> Result<Opened> {
        let pair = |ends: Option<Vec<f64>>| ends?.first_chunk().copied();
        let scaler = StatelessScaler::new(ScalerOptions {
            statistic: self.statistic().and_then(|name| Named::named(&name)),
            normtype: self.normtype().and_then(|name| Named::named(&name)),
            axes: self.axes(),
            along: self.along(),
            eps: self.eps(),
            constant: self.constant().and_then(|name| Named::named(&name)),
            range: pair(self.range()),
            clip: self.clip(),
            percentiles: pair(self.percentiles()),
            nodata: self.nodata(),
            fill: self.fill(),
        })?;
        let open = |fit: HeldFit| OpenedFit {
            dims: fit.dims(),
            counted: fit.counted(),
            summaries: fit.summaries(),
            marks: fit.marks(),
        };
        Ok(Opened { scaler, fit: self.fit().map(open) })
    }
}

impl Opened {
    pub fn fit(&self) -> Result<Option<FitRef<'_>>> {
        let fit = self.fit.as_ref().map(|fit| FitRef::new(&fit.dims, fit.counted, &fit.summaries, &fit.marks));
        Ok(fit.transpose()?)
    }
}

/// A `HeldFit`, with the fit's own marks.
impl ToJs for Fit {
    fn to_js(&self) -> JsValue {
        hold_fit(self, &Uint8Array::from(cast_slice(&self.marks)))
    }
}

fn hold_fit(fit: &Fit, marks: &JsValue) -> JsValue {
    let summaries = JsValue::from(Uint8Array::from(cast_slice(&fit.summaries)));
    let shape = Record::new().with("dims", &&*fit.dims).with("counted", &fit.counted);
    shape.with("summaries", &summaries).with("marks", marks).into()
}

/// The marks of a fit that is being made, collected in JavaScript's memory.
pub struct HeldMarks {
    bytes: Bytes,
    len: usize,
    /// The bytes of the marks that these replace. There will be about as many, so that much is allocated at once.
    earlier: usize,
}

impl HeldMarks {
    /// For the fit that will replace that of `scaler`.
    pub fn after(scaler: &Opened) -> Self {
        let earlier = scaler.fit.as_ref().map_or(0, |fit| fit.marks.byte_len());
        Self { bytes: Uint8Array::new_with_length(0).unchecked_into(), len: 0, earlier }
    }

    /// A `HeldFit` with these marks, or null without a fit.
    pub fn hold(&self, fit: Option<Fit>) -> JsValue {
        fit.map_or(JsValue::NULL, |fit| hold_fit(&fit, &self.bytes.subarray(0, self.len as u32)))
    }
}

impl MarkStore for HeldMarks {
    fn count(&self) -> usize {
        self.len / size_of::<Mark>()
    }

    fn append(&mut self, marks: &[Mark]) -> bool {
        let end = self.len + size_of_val(marks);
        if end > self.bytes.byte_len() {
            let Ok(larger) = Bytes::zeroed(end.max(self.earlier) / 2 * 3) else { return false };
            larger.set(&self.bytes, 0);
            self.bytes = larger;
        }
        self.bytes.write(self.len, cast_slice(marks));
        self.len = end;
        true
    }
}

/// Every option but `nodata`. Of those that depend on the others, only the given ones are there.
pub fn write_options(options: &ScalerOptions) -> Record {
    Record::new()
        .with("statistic", &options.statistic.map(Named::name))
        .with("normtype", &options.normtype.map(Named::name))
        .with("eps", &options.eps)
        .with_optional("axes", options.axes.as_deref())
        .with_optional("along", options.along)
        .with_optional("constant", options.constant.map(Named::name))
        .with_optional("range", options.range.as_ref().map(|ends| &ends[..]))
        .with_optional("clip", options.clip)
        .with_optional("percentiles", options.percentiles.as_ref().map(|ends| &ends[..]))
        .with_optional("fill", options.fill)
}

/// A [`HeldScaler`].
pub fn hold(scaler: &StatelessScaler, fit: Option<Fit>) -> JsValue {
    let options = write_options(scaler.options()).with_optional("nodata", scaler.options().nodata);
    let keys = &scaler.state_dict_keys()[..if scaler.has_state() { 2 } else { 0 }];
    options.with("stateDictKeys", &keys).with("fit", &fit).into()
}

/// The options of the constructor, and then one that only `fromStatistics` sets and JSON keeps.
pub const KEYS: [&str; 11] =
    ["statistic", "normtype", "axes", "eps", "constant", "range", "clip", "percentiles", "nodata", "fill", "along"];

/// Reads options that may have only the `known` ones of [`KEYS`], and says whether `eps` is among them.
pub fn read_options(
    options: &Field,
    known: &[&str],
    read_nodata: fn(&Field) -> Result<f64>,
) -> Result<(ScalerOptions, bool)> {
    options.check_keys(known)?;
    let [statistic, normtype, axes, eps, constant, range, clip, percentiles, nodata, fill, along] =
        &*options.members(&KEYS)?;
    let read = ScalerOptions {
        statistic: read_nullable(statistic)?,
        normtype: read_nullable(normtype)?,
        eps: eps.number_or(ScalerOptions::default().eps)?,
        constant: constant.optional(Field::choice)?,
        range: range.optional(Field::array)?,
        clip: clip.optional(|clip| clip.flag_or(false))?,
        percentiles: percentiles.optional(Field::array)?,
        nodata: nodata.optional(read_nodata)?,
        fill: fill.optional(Field::number)?,
        axes: axes.optional(read_axes)?,
        along: along.optional(read_axis)?,
    };
    Ok((read, eps.is_given()))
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
