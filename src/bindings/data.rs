//! JavaScript values as [`Data`], and [`Value`]s and errors as JavaScript values.

use js_sys::{Array, ArrayBuffer, Float64Array, Int32Array, JsString, Object, Reflect};
use wasm_bindgen::prelude::*;

use crate::data::{Data, Field, Kind, Value};
use crate::error::Error;

/// An argument that errors call `name`.
pub fn field(name: &str, value: JsValue) -> Field {
    Field::new(name, Box::new(value))
}

/// Reflection never throws through wasm frames: a getter that does reads as `undefined`.
impl Data for JsValue {
    fn kind(&self) -> Kind {
        if let Some(number) = self.as_f64() {
            Kind::Number(number)
        } else if self.is_undefined() {
            Kind::Absent
        } else if self.is_null() {
            Kind::Null
        } else if let Some(flag) = self.as_bool() {
            Kind::Bool(flag)
        } else if let Some(text) = self.dyn_ref::<JsString>() {
            // No name is this long, and no error shows more.
            Kind::Text(text.slice(0, 128).into())
        } else if !self.is_object() {
            Kind::Other(if self.is_bigint() { "a BigInt" } else { "a function or a symbol" })
        } else if Array::is_array(self) || ArrayBuffer::is_view(self) {
            Kind::List(member(self, "length").as_f64().unwrap_or(0.0) as usize)
        } else {
            Kind::Object
        }
    }

    fn get(&self, key: &str) -> Box<dyn Data> {
        Box::new(if self.is_object() { member(self, key) } else { Self::UNDEFINED })
    }

    fn at(&self, index: usize) -> Box<dyn Data> {
        Box::new(Reflect::get_u32(self, index as u32).unwrap_or(Self::UNDEFINED))
    }

    fn keys(&self) -> Vec<String> {
        Object::keys(self.unchecked_ref::<Object>()).iter().filter_map(|key| key.as_string()).collect()
    }

    fn copy_numbers(&self, into: &mut [f64]) -> bool {
        // A detached array counts as empty, but throws if it is copied.
        into.is_empty() || self.dyn_ref::<Float64Array>().map(|numbers| numbers.copy_to(into)).is_some()
    }
}

fn member(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or(JsValue::UNDEFINED)
}

impl From<Value> for JsValue {
    #[inline(never)]
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(flag) => flag.into(),
            Value::Number(number) => number.into(),
            Value::Text(text) => text.into(),
            Value::List(items) => items.into_iter().map(Self::from).collect::<Array>().into(),
            Value::Object(entries) => {
                let object = Object::new();
                for (key, value) in entries {
                    // Setting a key of a new, plain object cannot fail.
                    _ = Reflect::set(&object, &key.into(), &value.into());
                }
                object.into()
            }
            Value::Floats(numbers) => Float64Array::from(numbers.as_slice()).into(),
            Value::Words(numbers) => Int32Array::from(numbers.as_slice()).into(),
        }
    }
}

/// An error is thrown as `[code, message]`, which the runtime turns into a `TensorprepError`.
impl From<Error> for JsValue {
    #[inline(never)]
    fn from(error: Error) -> Self {
        Array::of2(&error.code().name().into(), &error.message().into()).into()
    }
}
