//! JavaScript's values, as the crate's readers take them.

use js_sys::{Array, ArrayBuffer, Float64Array, JsString, Reflect};
use tensorprep::Result;
use tensorprep::formats::{Kind, Value};
use wasm_bindgen::prelude::*;

use super::thrown::caught;

#[wasm_bindgen]
extern "C" {
    /// An argument that nothing has checked yet.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "unknown")]
    pub type Unknown;

    // `js_sys` has these two without `catch`, and a proxy can make either throw.
    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_array(value: &JsValue) -> Result<bool, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_keys(object: &JsValue) -> Result<Array, JsValue>;
}

impl Value for Unknown {
    fn kind(&self) -> Result<Kind> {
        Ok(if let Some(number) = self.as_f64() {
            Kind::Number(number)
        } else if self.is_undefined() {
            Kind::Absent
        } else if self.is_null() {
            Kind::Null
        } else if let Some(flag) = self.as_bool() {
            Kind::Bool(flag)
        } else if self.is_string() {
            Kind::Text
        } else if !self.is_object() {
            Kind::Other(if self.is_bigint() { "a BigInt" } else { "a function or a symbol" })
        } else if is_array(self).map_err(caught)? || ArrayBuffer::is_view(self) {
            Kind::List(Reflect::get(self, &"length".into()).map_err(caught)?.as_f64().unwrap_or(0.0) as usize)
        } else {
            Kind::Object
        })
    }

    fn keys(&self) -> Result<Vec<String>> {
        Ok(own_keys(self).map_err(caught)?.iter().filter_map(|key| key.as_string()).collect())
    }

    fn member(&self, key: &str) -> Result<Box<dyn Value + '_>> {
        Ok(Box::new(Reflect::get(self, &key.into()).map_err(caught)?.unchecked_into::<Self>()))
    }

    fn item(&self, index: usize) -> Result<Box<dyn Value + '_>> {
        Ok(Box::new(Reflect::get_u32(self, index as u32).map_err(caught)?.unchecked_into::<Self>()))
    }

    fn text(&self, limit: usize) -> Option<String> {
        Some(self.dyn_ref::<JsString>()?.slice(0, limit as u32).into())
    }

    fn copy_numbers(&self, into: &mut [f64]) -> bool {
        // A detached array counts as empty, but throws if it is copied.
        let can_copy = !into.is_empty() && ArrayBuffer::is_view(self);
        can_copy && self.dyn_ref::<Float64Array>().map(|floats| floats.copy_to(into)).is_some()
    }
}
