//! A value with its path, and its conversions to Rust's types.
//!
//! serde's derived readers would not do: an error must give the path, the rule and the value, and JavaScript's settings
//! are read through getters as well as own keys. A conversion checks the type, and the bounds of whole numbers and of
//! lists. Every other rule belongs to the type that is read.
//!
//! A value is read only once, so a getter cannot give one result to a check and another to the work.

use std::fmt::{self, Display};

use super::value::{Kind, Value};
use crate::base::error::{Error, ErrorKind, Number, Result, fail};
use crate::base::memory::check_room;
use crate::base::names::Named;

/// How much of a string is read. No name is longer, and no error shows more.
const NAME_CHARACTERS: usize = 60;

/// A type that can be read from JSON.
pub trait FromJson: Sized {
    /// Reads it. An error starts with the path of the field at fault.
    fn from_json(field: &Field) -> Result<Self>;
}

/// A [`Value`] that displays as its path, such as `spec.normalize.std[1]`.
pub struct Field<'a> {
    value: Box<dyn Value + 'a>,
    kind: Kind,
    parent: Option<&'a Field<'a>>,
    segment: Segment<'a>,
}

/// The last segment of a path.
#[derive(Clone, Copy)]
enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Field<'a> {
    /// A whole argument or file, which errors call `name`.
    pub fn new(name: &'a str, value: &(impl Value + Clone + 'a)) -> Result<Self> {
        Self::at(Box::new(value.clone()), None, Segment::Key(name))
    }

    fn at(value: Box<dyn Value + 'a>, parent: Option<&'a Self>, segment: Segment<'a>) -> Result<Self> {
        Ok(Self { kind: value.kind()?, value, parent, segment })
    }

    /// Its type.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the value is there at all.
    pub fn is_given(&self) -> bool {
        self.kind != Kind::Absent
    }

    /// Reads it as a `T`.
    pub fn read<T: FromJson>(&self) -> Result<T> {
        T::from_json(self)
    }

    /// Reads the value, if it is given.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.is_given() { read(self).map(Some) } else { Ok(None) }
    }

    /// Reads the value, unless it is `null`.
    pub(super) fn nullable<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.kind == Kind::Null { Ok(None) } else { read(self).map(Some) }
    }

    /// The error for a value that is not what `rule` describes.
    pub fn must_be(&self, rule: &dyn Display) -> Error {
        Error::new(ErrorKind::InvalidArgument, format_args!("{self} must be {rule}, but is {}", self.described()))
    }

    /// Puts this value's path before the field that an error names.
    pub fn prefix_path(&self, error: Error) -> Error {
        error.within(self)
    }

    /// A member of an object.
    pub fn member<'b>(&'b self, key: &'b str) -> Result<Field<'b>> {
        self.check_object()?;
        Field::at(self.value.member(key)?, Some(self), Segment::Key(key))
    }

    /// Reads these members of an object, and ignores any others.
    pub fn members<const N: usize>(&self, keys: &[&'a str; N]) -> Result<Box<[Field<'_>; N]>> {
        let members = self.each_member(keys)?;
        Ok(members.try_into().ok().expect("there is a member for each key"))
    }

    /// Reads these members of an object, and refuses any others.
    pub fn options<const N: usize>(&self, keys: &[&'a str; N]) -> Result<Box<[Field<'_>; N]>> {
        self.check_keys(keys)?;
        self.members(keys)
    }

    pub(super) fn each_member<'b>(&'b self, keys: &[&'b str]) -> Result<Vec<Field<'b>>> {
        keys.iter().map(|key| self.member(key)).collect()
    }

    pub(super) fn check_object(&self) -> Result<()> {
        if self.kind == Kind::Object { Ok(()) } else { Err(self.must_be(&"an object")) }
    }

    /// Requires an object with no other keys than these.
    pub(super) fn check_keys(&self, known: &[&str]) -> Result<()> {
        self.check_object()?;
        for key in self.value.keys()? {
            if !known.contains(&key.as_str()) && self.member(&key)?.is_given() {
                let key = quoted(&key);
                fail!(InvalidArgument, "{self} has an unknown key {key}; it takes {}", known.join(", "));
            }
        }
        Ok(())
    }

    /// For a union of several forms, refuses the `members` of other forms. `form` has the members of this one, starting
    /// with the one that selected it.
    pub fn check_one_form(&self, form: &[&Field], members: &[Field]) -> Result<()> {
        for member in members {
            if member.is_given() && !form.iter().any(|&own| std::ptr::eq(own, member)) {
                fail!(InvalidArgument, "{self} cannot have '{}' together with '{}'", member.segment, form[0].segment);
            }
        }
        Ok(())
    }

    /// The length of a list of at most `limit` items.
    pub fn len(&self, limit: usize) -> Result<usize> {
        match self.kind {
            Kind::List(len) if len > limit => fail!(TooLarge, "{self} has {len} items, past the limit of {limit}"),
            Kind::List(len) => Ok(len),
            _ => Err(self.must_be(&"an array")),
        }
    }

    /// Requires a list of exactly `len` items.
    pub fn check_len(&self, len: usize) -> Result<()> {
        if self.kind == Kind::List(len) { Ok(()) } else { Err(self.must_be(&format_args!("an array of {len}"))) }
    }

    /// An item of a list whose length has been checked.
    pub fn item(&self, index: usize) -> Result<Field<'_>> {
        Field::at(self.value.item(index)?, Some(self), Segment::Index(index))
    }

    /// Reads each item of a list of at most `limit`.
    pub fn items<T>(&self, limit: usize, read: impl Fn(&Field) -> Result<T>) -> Result<Vec<T>> {
        let len = self.len(limit)?;
        if len > 64 {
            check_room((len * size_of::<T>()) as u64)?;
        }
        let mut items = Vec::with_capacity(len);
        for index in 0..len {
            items.push(read(&self.item(index)?)?);
        }
        Ok(items)
    }

    /// Reads a list of exactly `into.len()` numbers.
    pub fn numbers(&self, into: &mut [f64]) -> Result<()> {
        self.check_len(into.len())?;
        if !self.value.copy_numbers(into) {
            for (index, slot) in into.iter_mut().enumerate() {
                *slot = self.item(index)?.number()?;
            }
        }
        Ok(())
    }

    /// Reads a list of exactly `N` numbers.
    pub fn array<const N: usize>(&self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        self.numbers(&mut numbers).map(|()| numbers)
    }

    /// Any number, finite or not.
    pub fn number(&self) -> Result<f64> {
        match self.kind {
            Kind::Number(value) => Ok(value),
            _ => Err(self.must_be(&"a number")),
        }
    }

    /// The same, with a default.
    pub fn number_or(&self, default: f64) -> Result<f64> {
        if self.is_given() { self.number() } else { Ok(default) }
    }

    /// A whole number from `min` to `max`. Anything else is invalid rather than too large.
    pub fn integer(&self, min: i64, max: i64) -> Result<i64> {
        match self.kind {
            Kind::Number(value) if value.fract() == 0.0 && (min as f64..=max as f64).contains(&value) => {
                Ok(value as i64)
            }
            _ => Err(self.must_be(&format_args!("a whole number from {min} to {max}"))),
        }
    }

    /// A seed of 32 bits.
    pub fn seed(&self) -> Result<u32> {
        Ok(self.integer(0, u32::MAX.into())? as u32)
    }

    /// A whole number of at least `min`. One past `limit` is too large rather than invalid.
    pub fn count(&self, min: usize, limit: usize) -> Result<usize> {
        match self.kind {
            Kind::Number(value) if value.fract() == 0.0 && value >= min as f64 => {
                if value > limit as f64 {
                    fail!(TooLarge, "{self} is {}, past the limit of {limit}", Number(value));
                }
                Ok(value as usize)
            }
            _ => Err(self.must_be(&format_args!("a whole number of at least {min}"))),
        }
    }

    /// The same, with a default.
    pub fn count_or(&self, default: usize, min: usize, limit: usize) -> Result<usize> {
        if self.is_given() { self.count(min, limit) } else { Ok(default) }
    }

    /// `true` or `false`.
    pub fn flag(&self) -> Result<bool> {
        match self.kind {
            Kind::Bool(value) => Ok(value),
            _ => Err(self.must_be(&"true or false")),
        }
    }

    /// The same, with a default.
    pub fn flag_or(&self, default: bool) -> Result<bool> {
        if self.is_given() { self.flag() } else { Ok(default) }
    }

    /// If this is a string, its first 60 characters.
    pub fn text(&self) -> Option<String> {
        self.text_up_to(NAME_CHARACTERS)
    }

    pub(super) fn text_up_to(&self, limit: usize) -> Option<String> {
        self.value.text(limit)
    }

    /// The variant that this string names.
    pub fn choice<T: Named>(&self) -> Result<T> {
        Ok(T::ALL[self.position_in(T::NAMES)?])
    }

    /// The same, with a default.
    pub fn choice_or<T: Named>(&self, default: T) -> Result<T> {
        if self.is_given() { self.choice() } else { Ok(default) }
    }

    /// The same, with the type's own default.
    pub fn choice_or_default<T: Named + Default>(&self) -> Result<T> {
        self.choice_or(T::default())
    }

    /// Which of `names` this string is.
    pub fn position_in(&self, names: &[&str]) -> Result<usize> {
        let found = self.text().and_then(|text| names.iter().position(|name| *name == text));
        found.ok_or_else(|| self.must_be(&format_args!("one of '{}'", names.join("', '"))))
    }

    /// The value as an error shows it.
    fn described(&self) -> String {
        match self.kind {
            Kind::Absent => "undefined".into(),
            Kind::Null => "null".into(),
            Kind::Bool(flag) => flag.to_string(),
            Kind::Number(value) => Number(value).to_string(),
            Kind::Text => quoted(&self.text().unwrap_or_default()),
            Kind::List(len) => format!("an array of {len}"),
            Kind::Object => "an object".into(),
            Kind::Other(description) => description.into(),
        }
    }
}

/// A user's string, truncated and quoted, with its backticks escaped for [`Error::json_message`].
fn quoted(text: &str) -> String {
    format!("'{text:.NAME_CHARACTERS$}'").replace('`', "``")
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.parent, self.segment) {
            (None, segment) => segment.fmt(f),
            (Some(parent), Segment::Key(key)) => write!(f, "{parent}.{key}"),
            (Some(parent), Segment::Index(index)) => write!(f, "{parent}[{index}]"),
        }
    }
}

impl Display for Segment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Index(index) => index.fmt(f),
        }
    }
}
