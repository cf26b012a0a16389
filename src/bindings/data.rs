//! JavaScript values as [`Data`], and [`Value`]s and errors as JavaScript values.

use std::cell::Cell;

use js_sys::{Array, ArrayBuffer, Float64Array, Int32Array, JsString, Object, Reflect};
use wasm_bindgen::prelude::*;

use crate::data::{Data, Field, Kind, Value};
use crate::error::Error;

thread_local! {
    /// What a getter or a proxy of the caller's threw during this call.
    static THROWN: Cell<Option<JsValue>> = const { Cell::new(None) };
}

// `js_sys` has these two without `catch`. An exception that passes through wasm skips its clean-up: it leaks the stack.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_array(value: &JsValue) -> Result<bool, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_keys(object: &JsValue) -> Result<Array, JsValue>;
}

/// An argument that errors call `name`.
pub fn field(name: &str, value: JsValue) -> Field {
    Field::new(name, Box::new(value))
}

/// What the caller's own code has thrown since this was last asked, in an array so that it may be `undefined`.
#[wasm_bindgen(js_name = takeThrown)]
pub fn take_thrown() -> Option<Array> {
    THROWN.take().map(|thrown| Array::of1(&thrown))
}

/// The result of a read that may run the caller's code. An exception is kept for [`take_thrown`].
fn caught<T>(read: Result<T, JsValue>) -> Option<T> {
    read.map_err(|thrown| THROWN.set(Some(thrown))).ok()
}

/// A member or an item. One that could not be read becomes a value that no setting accepts, so the call stops there.
fn part(read: Result<JsValue, JsValue>) -> Box<dyn Data> {
    Box::new(caught(read).unwrap_or_else(|| JsValue::symbol(None)))
}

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
        } else if self.is_object() {
            caught(kind_of_object(self)).unwrap_or(Kind::Other("unreadable"))
        } else {
            Kind::Other(if self.is_bigint() { "a BigInt" } else { "a function or a symbol" })
        }
    }

    fn get(&self, key: &str) -> Box<dyn Data> {
        part(if self.is_object() { Reflect::get(self, &key.into()) } else { Ok(Self::UNDEFINED) })
    }

    fn at(&self, index: usize) -> Box<dyn Data> {
        part(if self.is_object() { Reflect::get_u32(self, index as u32) } else { Ok(Self::UNDEFINED) })
    }

    fn keys(&self) -> Option<Vec<String>> {
        Some(caught(own_keys(self))?.iter().filter_map(|key| key.as_string()).collect())
    }

    fn copy_numbers(&self, into: &mut [f64]) -> bool {
        let numbers = self.dyn_ref::<Float64Array>().filter(|_| ArrayBuffer::is_view(self));
        // A detached array counts as empty, but throws if it is copied.
        into.is_empty() || numbers.map(|numbers| numbers.copy_to(into)).is_some()
    }
}

fn kind_of_object(object: &JsValue) -> Result<Kind, JsValue> {
    if !is_array(object)? && !ArrayBuffer::is_view(object) {
        return Ok(Kind::Object);
    }
    Ok(Kind::List(Reflect::get(object, &"length".into())?.as_f64().unwrap_or(0.0) as usize))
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
