//! The input of the readers: an abstraction over parsed JSON and JavaScript's values.

use crate::base::error::Result;

/// The type of a [`Value`], with its contents if it is a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A missing key, or JavaScript's `undefined`.
    Absent,
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, finite or not.
    Number(f64),
    /// A string.
    Text,
    /// An array or a typed array, of this length.
    List(usize),
    /// An object.
    Object,
    /// Any other type, as an error describes it: "a BigInt".
    Other(&'static str),
}

/// A JSON-like value that is read on demand. Reading can fail, since a JavaScript getter can throw.
pub trait Value {
    /// Its type.
    fn kind(&self) -> Result<Kind>;

    /// The keys of an object.
    fn keys(&self) -> Result<Vec<String>>;

    /// A member of an object. A missing one is a value of the kind [`Kind::Absent`].
    fn member(&self, key: &str) -> Result<Box<dyn Value + '_>>;

    /// An item of a list.
    fn item(&self, index: usize) -> Result<Box<dyn Value + '_>>;

    /// Up to `limit` characters of a string.
    fn text(&self, limit: usize) -> Option<String>;

    /// A fast path that copies a list of `into.len()` numbers at once. If it returns false, they are read one by one.
    fn copy_numbers(&self, _into: &mut [f64]) -> bool {
        false
    }
}
