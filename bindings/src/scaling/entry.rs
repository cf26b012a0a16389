//! The entries of state dicts.

use js_sys::Float64Array;
use tensorprep::Result;
use tensorprep::formats::read_batch_count;
use tensorprep::stream::StateEntry;
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Field, Unknown};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** An entry of a state dict, or a gradient: a `tensor`, or else a `value` that should be nested arrays. */
export interface Entry { name: string; tensor?: Borrowed; value?: unknown }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Entry")]
    pub type Entry;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Entry) -> String;
    #[wasm_bindgen(method, getter)]
    fn tensor(this: &Entry) -> Option<Borrowed>;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Entry) -> Unknown;
}

impl Entry {
    pub fn read(&self) -> Result<StateEntry> {
        match self.tensor() {
            Some(tensor) => StateEntry::from_tensor(&tensor.read()?.view()?),
            None => Field::new(&self.name(), &self.value())?.read(),
        }
    }

    /// Reads a count, from a tensor of no axes or from what its `tolist()` gives.
    pub fn read_count(&self) -> Result<u64> {
        let value = match self.tensor() {
            Some(_) => JsValue::from(self.read()?.values()[0]).unchecked_into(),
            None => self.value(),
        };
        read_batch_count(&Field::new(&self.name(), &value)?)
    }
}

pub fn floats(numbers: &[f64]) -> JsValue {
    Float64Array::from(numbers).into()
}
