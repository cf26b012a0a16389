//! The JSON tree that the writers build.

use crate::base::names::Named;

/// A JSON value, for serde or a binding to convert.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string. Those of our formats are all names.
    Text(&'static str),
    /// An array.
    List(Vec<Json>),
    /// An array of numbers, which may have millions.
    Numbers(Vec<f64>),
    /// An object, with its keys in order.
    Object(Vec<(&'static str, Json)>),
}

/// A type that can be written as JSON.
pub trait ToJson {
    /// Its JSON.
    fn to_json(&self) -> Json;
}

impl ToJson for bool {
    fn to_json(&self) -> Json {
        Json::Bool(*self)
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {
        $(impl ToJson for $type {
            fn to_json(&self) -> Json {
                Json::Number(*self as f64)
            }
        })*
    };
}

numbers!(f64, u8, u32, u64, usize, isize);

impl<T: Named> ToJson for T {
    fn to_json(&self) -> Json {
        Json::Text(self.name())
    }
}

/// `None` is `null`.
impl<T: ToJson> ToJson for Option<T> {
    fn to_json(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::to_json)
    }
}

impl<T: ToJson> ToJson for [T] {
    fn to_json(&self) -> Json {
        Json::List(self.iter().map(T::to_json).collect())
    }
}

impl<T: ToJson, const N: usize> ToJson for [T; N] {
    fn to_json(&self) -> Json {
        self[..].to_json()
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self) -> Json {
        self[..].to_json()
    }
}
