//! Checked reading of the caller's settings.

use std::fmt;

use crate::error::{Code, Error, Result, fail};

/// What a value is, one level deep.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// `undefined`, or a missing key.
    Absent,
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// Any number, finite or not.
    Number(f64),
    /// A string.
    Text(String),
    /// An array or typed array of this length.
    List(usize),
    /// Any other object.
    Object,
    /// Something that no setting can be, as an error should describe it.
    Other(&'static str),
}

/// A JSON-like value that is read lazily, so that cycles and unrelated keys cost nothing.
pub trait Data {
    /// What this value is.
    fn kind(&self) -> Kind;
    /// A member of an object.
    fn get(&self, key: &str) -> Box<dyn Data>;
    /// An item of a list.
    fn at(&self, index: usize) -> Box<dyn Data>;
    /// The keys of an object, unless they cannot be read.
    fn keys(&self) -> Option<Vec<String>>;
    /// Copies a list that holds exactly `into.len()` numbers in one step, where that is possible.
    fn copy_numbers(&self, _into: &mut [f64]) -> bool {
        false
    }
}

/// Displays a number as JavaScript would. `core`'s float formatting would add 8 kB to the compressed wasm.
pub struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ryu_js::Buffer::new().format(self.0))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("undefined"),
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(value) => Number(*value).fmt(f),
            Self::Text(text) => write!(f, "'{text:.60}'"),
            Self::List(len) => write!(f, "an array of {len}"),
            Self::Object => f.write_str("an object"),
            Self::Other(what) => f.write_str(what),
        }
    }
}

/// A value together with its path, such as `normalize.std[1]`, which is how it displays.
pub struct Field {
    data: Box<dyn Data>,
    kind: Kind,
    path: String,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

impl Field {
    /// A value that errors call `name`.
    #[inline(never)]
    pub fn new(name: &str, data: Box<dyn Data>) -> Self {
        Self { kind: data.kind(), data, path: name.into() }
    }

    /// What this value is.
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Whether the value is there at all.
    pub fn is_given(&self) -> bool {
        !matches!(self.kind, Kind::Absent)
    }

    /// The error for a value that is not what `rule` describes.
    #[cold]
    #[inline(never)]
    pub fn must_be(&self, rule: &str) -> Error {
        Error::new(Code::InvalidArgument, format_args!("{self} must be {rule}, but is {}", self.kind))
    }

    /// A member. It is absent unless this is an object.
    #[inline(never)]
    pub fn get(&self, key: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self::new(&format!("{self}{dot}{key}"), self.data.get(key))
    }

    /// An item. It is absent unless this is a list.
    #[inline(never)]
    pub fn at(&self, index: usize) -> Self {
        Self::new(&format!("{self}[{index}]"), self.data.at(index))
    }

    /// Reads the member `key`, if it is given.
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        let member = self.get(key);
        if member.is_given() { read(&member).map(Some) } else { Ok(None) }
    }

    /// Requires an object, whatever its keys.
    pub fn object(&self) -> Result<()> {
        if matches!(self.kind, Kind::Object) { Ok(()) } else { Err(self.must_be("an object")) }
    }

    /// Requires an object with no keys but `known`, which are separated by spaces.
    #[inline(never)]
    pub fn only(&self, known: &str) -> Result<()> {
        self.object()?;
        if let Some(key) = self.key_outside(known)? {
            fail!(InvalidArgument, "{self} has an unknown key '{key:.60}'; it takes {}", known.replace(' ', ", "));
        }
        Ok(())
    }

    /// Refuses a key that belongs to another rule than the one whose keys are `rule`, the first of which chose it.
    pub fn only_of_rule(&self, rule: &str) -> Result<()> {
        if let Some(key) = self.key_outside(rule)? {
            fail!(
                InvalidArgument,
                "{self} cannot have '{key}' together with '{}'",
                rule.split(' ').next().unwrap_or(rule)
            );
        }
        Ok(())
    }

    #[inline(never)]
    fn key_outside(&self, known: &str) -> Result<Option<String>> {
        let keys = self.data.keys().ok_or_else(|| self.must_be("an object whose keys can be read"))?;
        Ok(keys.into_iter().find(|key| !known.split(' ').any(|name| name == key) && self.get(key).is_given()))
    }

    /// Requires a list of at most `limit` items, and gives its length.
    #[inline(never)]
    pub fn list(&self, limit: usize) -> Result<usize> {
        match self.kind {
            Kind::List(len) if len > limit => fail!(TooLarge, "{self} has {len} items, past the limit of {limit}"),
            Kind::List(len) => Ok(len),
            _ => Err(self.must_be("an array")),
        }
    }

    /// Reads each item of a list of at most `limit`.
    pub fn items<T>(&self, limit: usize, mut read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        let len = self.list(limit)?;
        let mut items = Vec::with_capacity(len);
        for index in 0..len {
            items.push(read(&self.at(index))?);
        }
        Ok(items)
    }

    /// Reads a list of exactly `into.len()` numbers, finite or not.
    pub fn numbers(&self, into: &mut [f64]) -> Result<()> {
        if self.kind != Kind::List(into.len()) {
            return Err(self.must_be(&format!("an array of {}", into.len())));
        }
        if !self.data.copy_numbers(into) {
            for (index, slot) in into.iter_mut().enumerate() {
                let Kind::Number(value) = self.data.at(index).kind() else {
                    return Err(self.at(index).must_be("a number"));
                };
                *slot = value;
            }
        }
        Ok(())
    }

    /// A number that passes `test`, which `rule` puts into words.
    #[inline(never)]
    pub fn number_that(&self, rule: &str, test: fn(f64) -> bool) -> Result<f64> {
        match self.kind {
            Kind::Number(value) if test(value) => Ok(value),
            _ => Err(self.must_be(rule)),
        }
    }

    /// A number that is finite, in float32 too.
    pub fn number(&self) -> Result<f64> {
        self.number_that("a finite number", |value| (value as f32).is_finite())
    }

    /// A whole number from `min` to `max`, which are the rule itself.
    #[inline(never)]
    pub fn integer(&self, min: i64, max: i64) -> Result<i64> {
        match self.kind {
            Kind::Number(value) if value.fract() == 0.0 && (min as f64..=max as f64).contains(&value) => {
                Ok(value as i64)
            }
            _ => Err(self.must_be(&format!("a whole number from {min} to {max}"))),
        }
    }

    /// A whole number of at least `min`. One past `limit` is too large rather than invalid.
    #[inline(never)]
    pub fn count(&self, min: usize, limit: usize) -> Result<usize> {
        match self.kind {
            Kind::Number(value) if value.fract() == 0.0 && value >= min as f64 => {
                if value > limit as f64 {
                    fail!(TooLarge, "{self} is {}, past the limit of {limit}", self.kind);
                }
                Ok(value as usize)
            }
            _ => Err(self.must_be(&format!("a whole number of at least {min}"))),
        }
    }

    /// The boolean member `key`.
    #[inline(never)]
    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        let member = self.get(key);
        match member.kind {
            Kind::Absent => Ok(default),
            Kind::Bool(value) => Ok(value),
            _ => Err(member.must_be("true or false")),
        }
    }

    /// The one of `values` whose position this string has in `names`, which are separated by spaces.
    pub fn choice<T: Copy>(&self, names: &str, values: &[T]) -> Result<T> {
        Ok(values[self.position(names)?])
    }

    /// Like [`Self::choice`] for the member `key`, which defaults to the first.
    pub fn choose<T: Copy>(&self, key: &str, names: &str, values: &[T]) -> Result<T> {
        Ok(values[self.member_position(key, names)?])
    }

    #[inline(never)]
    fn member_position(&self, key: &str, names: &str) -> Result<usize> {
        Ok(self.optional(key, |member| member.position(names))?.unwrap_or(0))
    }

    #[inline(never)]
    fn position(&self, names: &str) -> Result<usize> {
        let found = names.split(' ').position(|name| matches!(&self.kind, Kind::Text(text) if text == name));
        found.ok_or_else(|| self.must_be(&format!("one of '{}'", names.replace(' ', "', '"))))
    }
}
