//! What both classes save and load: the entries of state dicts, and the head of our own JSON.

use js_sys::{Array, Float64Array};
use tensorprep::limits;
use tensorprep::stream::{StateEntry, zeroed};
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Field, Kind, Result, Unknown, refuse};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** An entry of a state dict, or a gradient: a `tensor`, or else a `value` that should be nested arrays. */
export interface Entry { name: string; tensor?: Borrowed; value?: unknown }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Entry")]
    pub type Entry;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Entry) -> String;
    #[wasm_bindgen(method, getter)]
    fn tensor(this: &Entry) -> Option<Borrowed>;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Entry) -> Unknown;
}

impl Entry {
    pub fn read(&self) -> Result<StateEntry> {
        match self.tensor() {
            Some(tensor) => Ok(StateEntry::from_tensor(&tensor.read()?.view()?)?),
            None => read_entry(&Field::new(&self.name(), &self.value())?),
        }
    }

    /// Reads a count, from a tensor of no axes or from what its `tolist()` gives.
    pub fn read_count(&self) -> Result<u64> {
        let value = match self.tensor() {
            Some(_) => JsValue::from(self.read()?.values()[0]).unchecked_into(),
            None => self.value(),
        };
        read_count(&Field::new(&self.name(), &value)?)
    }
}

pub fn read_count(count: &Field) -> Result<u64> {
    Ok(count.integer(0, 1 << 53)? as u64)
}

/// Reads nested arrays, or an object with `dims` and flat `data`.
pub fn read_entry(field: &Field) -> Result<StateEntry> {
    let (name, mut read) = (field.to_string(), Nested::default());
    match field.kind() {
        Kind::List(1..) => read.read(field, &name, 0)?,
        Kind::Object => {
            let [dims, data] = &*field.members(&["dims", "data"])?;
            read.dims = read_dims(dims)?;
            read.values = zeroed(StateEntry::count(&name, &read.dims)?)?;
            data.numbers(&mut read.values)?;
        }
        _ => return Err(field.must_be(&"an array of numbers or a tensor")),
    }
    Ok(StateEntry::new(&name, &read.dims, read.values)?)
}

pub fn read_dims(dims: &Field) -> Result<Vec<usize>> {
    dims.items(limits::RANK, |len| len.count(1, limits::STATISTICS))
}

/// Nested arrays of numbers, as far as they have been read. The first list at each depth sets that axis's length.
#[derive(Default)]
struct Nested {
    dims: Vec<usize>,
    /// Empty until the first number is reached, which shows that `dims` are complete.
    values: Vec<f64>,
    /// How many of `values` are filled.
    done: usize,
}

impl Nested {
    /// Reads a number, or a list at `depth`, of the entry that errors call `name`.
    fn read(&mut self, field: &Field, name: &str, depth: usize) -> Result<()> {
        if self.values.is_empty() {
            if let Kind::List(len @ 1..) = field.kind() {
                if depth == limits::RANK {
                    refuse!(TooLarge, "{name} is nested past the limit of {} axes", limits::RANK);
                }
                self.dims.push(len);
            } else {
                self.values = zeroed(StateEntry::count(name, &self.dims)?)?;
            }
        }
        let Some(&len) = self.dims.get(depth) else {
            self.values[self.done] = field.number()?;
            self.done += 1;
            return Ok(());
        };
        field.check_len(len)?;
        (0..len).try_for_each(|index| self.read(&field.item(index)?, name, depth + 1))
    }
}

/// Requires JSON that was saved from the class named `class`, in a version up to `latest`.
pub fn check_saved(json: &Field, class: &str, latest: usize) -> Result<()> {
    let [version, saved_class] = &*json.members(&["version", "class"])?;
    match version.count(1, usize::MAX)? {
        newer if newer > latest => {
            refuse!(Unsupported, "{version} is {newer}, but this release reads only up to {latest}")
        }
        _ => saved_class.position_in(&[class]).map(drop),
    }
}

/// One number of each of `items`, as a plain array.
pub fn column<T>(items: &[T], number: fn(&T) -> f64) -> Result<JsValue> {
    let mut numbers = zeroed(items.len())?;
    numbers.iter_mut().zip(items).for_each(|(slot, item)| *slot = number(item));
    Ok(Array::from(&floats(&numbers)).into())
}

/// A `Float64Array`.
pub fn floats(numbers: &[f64]) -> JsValue {
    Float64Array::from(numbers).into()
}
