//! Reading the caller's settings.
//!
//! This stands where serde would. An error must give the path, the rule and the value, settings are read through
//! getters as well as own keys, and the wasm must stay small; serde's derived readers do none of the three.
//!
//! It checks only what it takes to convert a value: its type, and the bounds of whole numbers and of lists. Every other
//! rule is the crate's.

use std::fmt::{self, Display};
use std::ops::Deref;

use js_sys::{Array, ArrayBuffer, Float64Array, JsString, Reflect};
use tensorprep::stream::check_room;
use tensorprep::{ErrorKind, Named};
use wasm_bindgen::prelude::*;

use super::thrown::{Result, Thrown, refuse, to_text};

#[wasm_bindgen]
extern "C" {
    /// An argument that nothing has checked yet.
    #[wasm_bindgen(typescript_type = "unknown")]
    pub type Unknown;

    // `js_sys` has these two without `catch`, and a proxy can make either throw.
    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_array(value: &JsValue) -> std::result::Result<bool, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_keys(object: &JsValue) -> std::result::Result<Array, JsValue>;
}

/// What a value is, one level deep.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `undefined`, or a missing key.
    Absent,
    Null,
    Bool(bool),
    /// Finite or not.
    Number(f64),
    Text,
    /// An array or a typed array, of this length.
    List(usize),
    Object,
    /// A BigInt, a function or a symbol, which no setting can be.
    Other,
}

/// The last step of a path.
#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A value that has been read. It displays as its path, such as `spec.normalize.std[1]`.
// Boxed, so that the many results and lists of fields are a word each.
pub struct Field<'a>(Box<Read<'a>>);

struct Read<'a> {
    value: JsValue,
    kind: Kind,
    parent: Option<&'a Field<'a>>,
    step: Step<'a>,
}

impl<'a> Field<'a> {
    /// An argument that errors call `name`.
    pub fn new(name: &'a str, value: &Unknown) -> Result<Self> {
        Self::from_read(Ok(JsValue::clone(value)), None, Step::Key(name))
    }

    fn from_read(
        read: std::result::Result<JsValue, JsValue>,
        parent: Option<&'a Self>,
        step: Step<'a>,
    ) -> Result<Self> {
        let read = read.and_then(|value| Ok(Read { kind: kind_of(&value)?, value, parent, step }));
        Ok(Self(Box::new(read.map_err(Thrown::passed_on)?)))
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Whether the value is there at all.
    pub fn is_given(&self) -> bool {
        !matches!(self.0.kind, Kind::Absent)
    }

    /// Reads the value, if it is given.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.is_given() { read(self).map(Some) } else { Ok(None) }
    }

    /// The same, where `null` also stands for none, as Python's `None` does.
    #[cfg(feature = "audio")]
    pub fn nullable<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.0.kind == Kind::Null { Ok(None) } else { self.optional(read) }
    }

    /// The error for a value that is not what `rule` describes.
    pub fn must_be(&self, rule: &dyn Display) -> Thrown {
        Thrown::new(ErrorKind::InvalidArgument, format_args!("{self} must be {rule}, but is {}", self.described()))
    }

    /// Puts this value's path before the field that an error of the crate names.
    pub fn prefix_path(&self, error: tensorprep::Error) -> Thrown {
        error.within(self).into()
    }

    /// Reads these members of an object, and ignores any others.
    pub fn members<const N: usize>(&self, keys: &[&'a str; N]) -> Result<Members<'_, N>> {
        self.read_members(keys).map(Members)
    }

    /// Reads these members of an object, and refuses any others.
    pub fn options<const N: usize>(&self, keys: &[&'a str; N]) -> Result<Members<'_, N>> {
        self.read_options(keys).map(Members)
    }

    fn read_options<'b>(&'b self, keys: &[&'b str]) -> Result<Box<[Field<'b>]>> {
        self.check_keys(keys)?;
        self.read_members(keys)
    }

    fn read_members<'b>(&'b self, keys: &[&'b str]) -> Result<Box<[Field<'b>]>> {
        self.check_object()?;
        let mut members = Vec::with_capacity(keys.len());
        for key in keys {
            members.push(self.member(key)?);
        }
        Ok(members.into())
    }

    fn member<'b>(&'b self, key: &'b str) -> Result<Field<'b>> {
        Field::from_read(Reflect::get(&self.0.value, &key.into()), Some(self), Step::Key(key))
    }

    fn check_object(&self) -> Result<()> {
        if matches!(self.0.kind, Kind::Object) { Ok(()) } else { Err(self.must_be(&"an object")) }
    }

    /// Requires an object with no other keys than these.
    pub fn check_keys(&self, known: &[&str]) -> Result<()> {
        self.check_object()?;
        for key in own_keys(&self.0.value).map_err(Thrown::passed_on)?.iter() {
            let key = to_text(&key);
            if !known.contains(&key.as_str()) && self.member(&key)?.is_given() {
                refuse!(InvalidArgument, "{self} has an unknown key '{key:.60}'; it takes {}", Joined(known, ", "));
            }
        }
        Ok(())
    }

    /// For an object that takes one of several forms, refuses the `members` of other forms. `rule` has the members of
    /// this form, starting with the one that selected it.
    pub fn check_one_form(&self, rule: &[&Field], members: &[Field]) -> Result<()> {
        for member in members {
            if member.is_given() && !rule.iter().any(|&own| std::ptr::eq(own, member)) {
                refuse!(InvalidArgument, "{self} cannot have '{}' together with '{}'", member.0.step, rule[0].0.step);
            }
        }
        Ok(())
    }

    /// The length of a list of at most `limit` items.
    pub fn len(&self, limit: usize) -> Result<usize> {
        match self.0.kind {
            Kind::List(len) if len > limit => refuse!(TooLarge, "{self} has {len} items, past the limit of {limit}"),
            Kind::List(len) => Ok(len),
            _ => Err(self.must_be(&"an array")),
        }
    }

    /// Requires a list of exactly `len` items.
    pub fn check_len(&self, len: usize) -> Result<()> {
        if self.0.kind == Kind::List(len) { Ok(()) } else { Err(self.must_be(&format_args!("an array of {len}"))) }
    }

    /// An item of a list whose length has been checked.
    pub fn item(&self, index: usize) -> Result<Field<'_>> {
        Field::from_read(Reflect::get_u32(&self.0.value, index as u32), Some(self), Step::Index(index))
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
        // A detached array counts as empty, but throws if it is copied.
        if !into.is_empty()
            && ArrayBuffer::is_view(&self.0.value)
            && let Some(floats) = self.0.value.dyn_ref::<Float64Array>()
        {
            floats.copy_to(into);
            return Ok(());
        }
        for (index, slot) in into.iter_mut().enumerate() {
            *slot = self.item(index)?.number()?;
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
        match self.0.kind {
            Kind::Number(value) => Ok(value),
            _ => Err(self.must_be(&"a number")),
        }
    }

    pub fn number_or(&self, default: f64) -> Result<f64> {
        if self.is_given() { self.number() } else { Ok(default) }
    }

    /// A whole number from `min` to `max`, and anything else is invalid rather than too large.
    pub fn integer(&self, min: i64, max: i64) -> Result<i64> {
        match self.0.kind {
            Kind::Number(value) if value.fract() == 0.0 && (min as f64..=max as f64).contains(&value) => {
                Ok(value as i64)
            }
            _ => Err(self.must_be(&format_args!("a whole number from {min} to {max}"))),
        }
    }

    /// A whole number of at least `min`. One past `limit` is too large rather than invalid.
    pub fn count(&self, min: usize, limit: usize) -> Result<usize> {
        match self.0.kind {
            Kind::Number(value) if value.fract() == 0.0 && value >= min as f64 => {
                if value > limit as f64 {
                    refuse!(TooLarge, "{self} is {}, past the limit of {limit}", self.described());
                }
                Ok(value as usize)
            }
            _ => Err(self.must_be(&format_args!("a whole number of at least {min}"))),
        }
    }

    pub fn count_or(&self, default: usize, min: usize, limit: usize) -> Result<usize> {
        if self.is_given() { self.count(min, limit) } else { Ok(default) }
    }

    pub fn flag_or(&self, default: bool) -> Result<bool> {
        match self.0.kind {
            Kind::Absent => Ok(default),
            Kind::Bool(value) => Ok(value),
            _ => Err(self.must_be(&"true or false")),
        }
    }

    /// The start of a string, if this is one. No name is longer, and no error shows more.
    pub fn text(&self) -> Option<String> {
        self.0.value.dyn_ref::<JsString>().map(|text| to_text(&text.slice(0, 60)))
    }

    /// The variant that this string names.
    pub fn choice<T: Named>(&self) -> Result<T> {
        Ok(T::ALL[self.position_in(T::NAMES)?])
    }

    pub fn choice_or_default<T: Named + Default>(&self) -> Result<T> {
        self.choice_or(T::default())
    }

    pub fn choice_or<T: Named>(&self, default: T) -> Result<T> {
        if self.is_given() { self.choice() } else { Ok(default) }
    }

    /// Which of `names` this string is.
    pub fn position_in(&self, names: &[&str]) -> Result<usize> {
        let found = self.text().and_then(|text| names.iter().position(|name| *name == text));
        found.ok_or_else(|| self.must_be(&format_args!("one of '{}'", Joined(names, "', '"))))
    }

    /// The value as an error shows it.
    fn described(&self) -> String {
        match self.0.kind {
            Kind::Text => format!("'{}'", self.text().unwrap_or_default()),
            Kind::List(len) => format!("an array of {len}"),
            Kind::Object => "an object".into(),
            Kind::Other => (if self.0.value.is_bigint() { "a BigInt" } else { "a function or a symbol" }).into(),
            _ => to_text(&self.0.value),
        }
    }
}

/// The members of an object, in the order of the keys that were asked for: `let [a, b] = &*members`.
pub struct Members<'a, const N: usize>(Box<[Field<'a>]>);

impl<'a, const N: usize> Deref for Members<'a, N> {
    type Target = [Field<'a>; N];

    fn deref(&self) -> &Self::Target {
        self.0.first_chunk().expect("there is a member for each key")
    }
}

fn kind_of(value: &JsValue) -> std::result::Result<Kind, JsValue> {
    Ok(if let Some(number) = value.as_f64() {
        Kind::Number(number)
    } else if value.is_undefined() {
        Kind::Absent
    } else if value.is_null() {
        Kind::Null
    } else if let Some(flag) = value.as_bool() {
        Kind::Bool(flag)
    } else if value.is_string() {
        Kind::Text
    } else if !value.is_object() {
        Kind::Other
    } else if is_array(value)? || ArrayBuffer::is_view(value) {
        Kind::List(Reflect::get(value, &"length".into())?.as_f64().unwrap_or(0.0) as usize)
    } else {
        Kind::Object
    })
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.parent, self.0.step) {
            (None, step) => step.fmt(f),
            (Some(parent), Step::Key(key)) => write!(f, "{parent}.{key}"),
            (Some(parent), Step::Index(index)) => write!(f, "{parent}[{index}]"),
        }
    }
}

impl Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Index(index) => index.fmt(f),
        }
    }
}

/// Displays names with a separator between them.
struct Joined<'a>(&'a [&'a str], &'a str);

impl Display for Joined<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.0.iter().enumerate();
        names.try_for_each(|(index, name)| write!(f, "{}{name}", if index == 0 { "" } else { self.1 }))
    }
}
