//! Results as plain JavaScript data.

use js_sys::{Array, Float64Array, Object, Reflect};
use tensorprep::formats::Json;
use wasm_bindgen::prelude::*;

/// Conversion to a JavaScript value.
pub trait ToJs {
    fn to_js(&self) -> JsValue;
}

/// A plain object under construction. Its keys keep the order in which they are added.
pub struct Record(Object);

impl Record {
    pub fn new() -> Self {
        Self(Object::new())
    }

    pub fn with(self, key: &str, value: &dyn ToJs) -> Self {
        // Setting a key of a new, plain object cannot fail.
        _ = Reflect::set(&self.0, &key.into(), &value.to_js());
        self
    }

    /// The same, but without a value the key is left out. [`Self::with`] would write `null`.
    pub fn with_optional(self, key: &str, value: Option<impl ToJs>) -> Self {
        match value {
            Some(value) => self.with(key, &value),
            None => self,
        }
    }
}

impl From<Record> for JsValue {
    fn from(record: Record) -> Self {
        record.0.into()
    }
}

impl ToJs for Record {
    fn to_js(&self) -> JsValue {
        self.0.clone().into()
    }
}

macro_rules! via_into {
    ($($type:ty),*) => {
        $(impl ToJs for $type {
            fn to_js(&self) -> JsValue {
                self.clone().into()
            }
        })*
    };
}

via_into!(JsValue, bool, f64, usize, isize);

impl ToJs for &str {
    fn to_js(&self) -> JsValue {
        JsValue::from_str(self)
    }
}

impl<T: ToJs> ToJs for Option<T> {
    fn to_js(&self) -> JsValue {
        self.as_ref().map_or(JsValue::NULL, T::to_js)
    }
}

/// A plain array.
impl<T: ToJs> ToJs for &[T] {
    fn to_js(&self) -> JsValue {
        let array = Array::new();
        for item in *self {
            array.push(&item.to_js());
        }
        array.into()
    }
}

impl ToJs for Json {
    fn to_js(&self) -> JsValue {
        match self {
            Self::Null => JsValue::NULL,
            Self::Bool(flag) => flag.to_js(),
            Self::Number(value) => value.to_js(),
            Self::Text(text) => text.to_js(),
            Self::List(items) => items.as_slice().to_js(),
            Self::Numbers(values) => Array::from(&Float64Array::from(values.as_slice())).into(),
            Self::Object(members) => {
                members.iter().fold(Record::new(), |record, (key, value)| record.with(key, value)).into()
            }
        }
    }
}
