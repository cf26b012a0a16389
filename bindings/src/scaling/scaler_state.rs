//! A scaler's options and fit, as JavaScript keeps them between calls.

use bytemuck::cast_slice;
use js_sys::Uint8Array;
use tensorprep::stream::{Buffer, FitRef, Output, SketchStore, StatelessScaler};
use tensorprep::{Fit, Named, Result, ScalerOptions, SketchEntry};
use wasm_bindgen::prelude::*;

use crate::js::{Bytes, Record, ToJs};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A scaler's options and statistics, which JavaScript keeps between calls. */
export interface ScalerState {
  statistic: string | null; normtype: string | null; eps: number; axes?: number[]; nodata?: number;
  along?: number; constant?: string; range?: number[]; clip?: boolean; percentiles?: number[]; fill?: number;
  /** It is empty if there are no statistics to fit, load and save. */
  stateDictKeys: string[];
  fit: FitState | null;
}
export interface FitState { dims: number[]; counted: boolean; summaries: Uint8Array; sketches: Uint8Array }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ScalerState")]
    pub type ScalerState;
    #[wasm_bindgen(method, getter)]
    fn statistic(this: &ScalerState) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn normtype(this: &ScalerState) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn eps(this: &ScalerState) -> f64;
    #[wasm_bindgen(method, getter)]
    fn axes(this: &ScalerState) -> Option<Vec<isize>>;
    #[wasm_bindgen(method, getter)]
    fn nodata(this: &ScalerState) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn along(this: &ScalerState) -> Option<isize>;
    #[wasm_bindgen(method, getter)]
    fn constant(this: &ScalerState) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn range(this: &ScalerState) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn clip(this: &ScalerState) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn percentiles(this: &ScalerState) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn fill(this: &ScalerState) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn fit(this: &ScalerState) -> Option<FitState>;

    type FitState;
    #[wasm_bindgen(method, getter)]
    fn dims(this: &FitState) -> Vec<usize>;
    #[wasm_bindgen(method, getter)]
    fn counted(this: &FitState) -> bool;
    #[wasm_bindgen(method, getter)]
    fn summaries(this: &FitState) -> Bytes;
    #[wasm_bindgen(method, getter)]
    fn sketches(this: &FitState) -> Bytes;
    /// The coefficient caches of `transform` and of `inverse`, under the keys 0 and 1, once they have been used.
    #[wasm_bindgen(method, indexing_getter)]
    fn cache(this: &FitState, inverse: u8) -> Option<Bytes>;
    #[wasm_bindgen(method, indexing_setter)]
    fn set_cache(this: &FitState, inverse: u8, cache: &Bytes);
}

/// A [`ScalerState`] converted to Rust. Its summaries and sketches stay in JavaScript's memory.
pub struct ScalerView {
    pub scaler: StatelessScaler,
    fit: Option<FitView>,
}

struct FitView {
    dims: Vec<usize>,
    counted: bool,
    summaries: Bytes,
    sketches: Bytes,
}

impl ScalerState {
    /// The fit's coefficient cache for one direction, allocated on first use. It is `None` if memory runs out.
    pub fn cache(&self, inverse: bool, bytes: usize) -> Option<Bytes> {
        let fit = self.fit()?;
        if fit.cache(inverse.into()).is_none() {
            fit.set_cache(inverse.into(), &Bytes::zeroed(bytes).ok()?);
        }
        fit.cache(inverse.into())
    }

    pub fn view(&self) -> Result<ScalerView> {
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
        let view = |fit: FitState| FitView {
            dims: fit.dims(),
            counted: fit.counted(),
            summaries: fit.summaries(),
            sketches: fit.sketches(),
        };
        Ok(ScalerView { scaler, fit: self.fit().map(view) })
    }
}

impl ScalerView {
    pub fn fit(&self) -> Result<Option<FitRef<'_>>> {
        let fit = self.fit.as_ref().map(|fit| FitRef::new(&fit.dims, fit.counted, &fit.summaries, &fit.sketches));
        fit.transpose()
    }
}

/// A `FitState`, with the fit's own sketches.
impl ToJs for Fit {
    fn to_js(&self) -> JsValue {
        fit_state(self, &Uint8Array::from(cast_slice(&self.sketches)))
    }
}

fn fit_state(fit: &Fit, sketches: &JsValue) -> JsValue {
    let summaries = JsValue::from(Uint8Array::from(cast_slice(&fit.summaries)));
    let shape = Record::new().with("dims", &&*fit.dims).with("counted", &fit.counted);
    shape.with("summaries", &summaries).with("sketches", sketches).into()
}

/// The sketches of a new fit, in a growable buffer in JavaScript's memory.
pub struct SketchBuffer {
    bytes: Bytes,
    len: usize,
    /// The size of the previous fit's sketches. The new ones will be about as large, so that much is allocated at once.
    capacity_hint: usize,
}

impl SketchBuffer {
    /// For the fit that will replace that of `scaler`.
    pub fn replacing(scaler: &ScalerView) -> Self {
        let capacity_hint = scaler.fit.as_ref().map_or(0, |fit| fit.sketches.byte_len());
        Self { bytes: Uint8Array::new_with_length(0).unchecked_into(), len: 0, capacity_hint }
    }

    /// A `FitState` with these sketches, or null without a fit.
    pub fn finish(&self, fit: Option<Fit>) -> JsValue {
        fit.map_or(JsValue::NULL, |fit| fit_state(&fit, &self.bytes.subarray(0, self.len as u32)))
    }
}

impl SketchStore for SketchBuffer {
    fn count(&self) -> usize {
        self.len / size_of::<SketchEntry>()
    }

    fn append(&mut self, entries: &[SketchEntry]) -> bool {
        let end = self.len + size_of_val(entries);
        if end > self.bytes.byte_len() {
            let Ok(larger) = Bytes::zeroed((2 * end).max(self.capacity_hint / 2 * 3)) else { return false };
            larger.set(&self.bytes.subarray(0, self.len as u32), 0);
            self.bytes = larger;
        }
        self.bytes.write(self.len, cast_slice(entries));
        self.len = end;
        true
    }
}

pub fn scaler_state(scaler: &StatelessScaler, fit: Option<Fit>) -> JsValue {
    let options = scaler.options();
    let state = Record::new()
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
        .with_optional("nodata", options.nodata);
    let keys = &scaler.state_dict_keys()[..if scaler.has_state() { 2 } else { 0 }];
    state.with("stateDictKeys", &keys).with("fit", &fit).into()
}
