//! Results as plain data.

/// A JSON-like result.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A name.
    Text(&'static str),
    /// An array.
    List(Vec<Value>),
    /// An object, in key order.
    Object(Vec<(&'static str, Value)>),
    /// A `Float64Array`.
    Floats(Vec<f64>),
    /// An `Int32Array`.
    Words(Vec<i32>),
}

impl Value {
    /// An object of the given entries.
    pub fn object<const N: usize>(entries: [(&'static str, Value); N]) -> Self {
        Self::Object(entries.into())
    }

    /// An array of the given items.
    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}

impl From<&'static str> for Value {
    fn from(value: &'static str) -> Self {
        Self::Text(value)
    }
}
