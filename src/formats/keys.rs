//! Declaring the keys of an object once, for both reading and writing.
//!
//! A type has one function, such as `fn gray_keys(gray: &mut Gray, keys: &mut Keys<impl Direction>)`, with a line for
//! each key: its name, the field that holds it, and how to read it. [`read_object`] runs that to fill the fields, and
//! [`write_object`] to collect them. The names are also the list that the error for an unknown key gives.

use std::marker::PhantomData;
use std::ops::Index;

use super::field::Field;
use super::json::{Json, ToJson};
use crate::base::error::Result;
use crate::base::names::Named;

/// [`Reading`] or [`Writing`]. It is a type, so that a program that only reads a format has none of its writer.
pub trait Direction {
    const WRITES: bool;
}

pub enum Reading {}
pub enum Writing {}

impl Direction for Reading {
    const WRITES: bool = false;
}

impl Direction for Writing {
    const WRITES: bool = true;
}

/// Reads an object over `defaults`, and refuses any key that `declare` lacks.
pub fn read_object<T>(object: &Field, defaults: T, declare: impl FnOnce(&mut T, &mut Keys<Reading>)) -> Result<T> {
    Keys::read_all(object, defaults, declare)
}

pub fn write_object<T: Clone>(value: &T, declare: impl FnOnce(&mut T, &mut Keys<Writing>)) -> Json {
    Keys::write_all(value, declare)
}

/// One object, while it is read or written.
pub struct Keys<'a, D> {
    /// The object to read. There is none while writing.
    source: Option<&'a Field<'a>>,
    names: Vec<&'static str>,
    /// The first error. After it, only names are collected.
    outcome: Result<()>,
    written: Vec<(&'static str, Json)>,
    direction: PhantomData<D>,
}

impl<'a, D: Direction> Keys<'a, D> {
    fn new(source: Option<&'a Field<'a>>) -> Self {
        Self { source, names: Vec::new(), outcome: Ok(()), written: Vec::new(), direction: PhantomData }
    }

    fn read_all<T>(object: &Field, mut defaults: T, declare: impl FnOnce(&mut T, &mut Keys<D>)) -> Result<T> {
        object.check_object()?;
        let mut keys = Keys::new(Some(object));
        declare(&mut defaults, &mut keys);
        // A misspelt key is the likelier cause, so it is reported before a key that is missing.
        object.check_keys(&keys.names)?;
        keys.outcome.map(|()| defaults)
    }

    fn write_all<T: Clone>(value: &T, declare: impl FnOnce(&mut T, &mut Keys<D>)) -> Json {
        let mut keys = Keys::new(None);
        declare(&mut value.clone(), &mut keys);
        Json::Object(keys.written)
    }

    /// A key that may be left out, in which case `slot` keeps its default.
    pub fn key<T: ToJson>(&mut self, name: &'static str, slot: &mut T, read: impl FnOnce(&Field<'a>) -> Result<T>) {
        self.custom(name, slot, read, |value| Some(value.to_json()));
    }

    /// A key that must be given.
    pub fn required<T: ToJson>(
        &mut self,
        name: &'static str,
        slot: &mut T,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) {
        self.write(name, || Some(slot.to_json()));
        self.read_without_writing(name, |field| read(field).map(|value| *slot = value));
    }

    /// A key that is left out for `None`.
    pub fn optional<T: ToJson>(
        &mut self,
        name: &'static str,
        slot: &mut Option<T>,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) {
        self.custom(name, slot, |field| read(field).map(Some), |value| value.as_ref().map(T::to_json));
    }

    /// A key that is `null` for `None`, as in Python.
    pub fn nullable<T: ToJson>(
        &mut self,
        name: &'static str,
        slot: &mut Option<T>,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) {
        self.key(name, slot, |field| field.nullable(read));
    }

    /// An object within this one, which is left out for `None`.
    pub fn object<T: Clone>(
        &mut self,
        name: &'static str,
        slot: &mut Option<T>,
        defaults: T,
        declare: impl Fn(&mut T, &mut Keys<D>),
    ) {
        let read = |field: &Field| Self::read_all(field, defaults, &declare).map(Some);
        self.custom(name, slot, read, |value| value.as_ref().map(|value| Self::write_all(value, &declare)));
    }

    /// A key that may be left out, and has its own writer. That leaves it out by returning `None`.
    pub fn custom<T>(
        &mut self,
        name: &'static str,
        slot: &mut T,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
        write: impl FnOnce(&T) -> Option<Json>,
    ) {
        self.write(name, || write(slot));
        self.read_without_writing(
            name,
            |field| if field.is_given() { read(field).map(|value| *slot = value) } else { Ok(()) },
        );
    }

    /// A key that is never written. `read` is called even if it is left out.
    pub fn read_without_writing(&mut self, name: &'static str, read: impl FnOnce(&Field<'a>) -> Result<()>) {
        if let Some(field) = self.member(name) {
            self.set_outcome(read(&field));
        }
    }

    /// Keys that make one value together, such as those of an enum's variants. They are the variants of `K`.
    pub fn group<K: Named, T>(
        &mut self,
        slot: &mut T,
        read: fn(&Group<K>) -> Result<T>,
        write: impl FnOnce(&T) -> Vec<(K, Json)>,
    ) {
        if D::WRITES {
            self.written.extend(write(slot).into_iter().map(|(key, json)| (key.name(), json)));
        } else if let Some(object) = self.source_for(K::NAMES) {
            let group = object.each_member(K::NAMES).map(|members| Group { object, members, key: PhantomData });
            self.set_outcome(group.and_then(|group| read(&group)).map(|value| *slot = value));
        }
    }

    /// A rule on the whole object, which is checked only when it is read.
    pub fn check(&mut self, rule: impl FnOnce(&Field<'a>) -> Result<()>) {
        if let Some(object) = self.source_for(&[]) {
            self.set_outcome(rule(object));
        }
    }

    /// Records `name` as known, and gives its value if that is to be read.
    fn member(&mut self, name: &'static str) -> Option<Field<'a>> {
        self.source_for(&[name])?.member(name).map_err(|error| self.set_outcome(Err(error))).ok()
    }

    /// A function of its own, so that the code that drops the previous outcome is not repeated for every key.
    fn set_outcome(&mut self, outcome: Result<()>) {
        self.outcome = outcome;
    }

    /// Records `names` as known, and gives the object if they are to be read.
    fn source_for(&mut self, names: &[&'static str]) -> Option<&'a Field<'a>> {
        self.names.extend(names);
        self.source.filter(|_| !D::WRITES && self.outcome.is_ok())
    }

    fn write(&mut self, name: &'static str, json: impl FnOnce() -> Option<Json>) {
        if D::WRITES {
            self.written.extend(json().map(|json| (name, json)));
        }
    }
}

/// The members of a [`Keys::group`], indexed by key.
pub struct Group<'a, K> {
    pub object: &'a Field<'a>,
    members: Vec<Field<'a>>,
    key: PhantomData<K>,
}

impl<K: Named> Group<'_, K> {
    /// Refuses any key outside `form`, whose first key is the one that selected it.
    pub fn check_form(&self, form: &[K]) -> Result<()> {
        self.object.check_one_form(&form.iter().map(|&key| &self[key]).collect::<Vec<_>>(), &self.members)
    }

    pub fn is_empty(&self) -> bool {
        !self.members.iter().any(Field::is_given)
    }
}

impl<'a, K: Named> Index<K> for Group<'a, K> {
    type Output = Field<'a>;

    fn index(&self, key: K) -> &Field<'a> {
        &self.members[K::NAMES.iter().position(|&name| name == key.name()).expect("NAMES has every variant")]
    }
}
