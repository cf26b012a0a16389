//! The lists of numbers in a saved state or a state dict.

use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::formats::field::{Field, FromJson};
use crate::formats::json::Json;
use crate::formats::value::Kind;
use crate::scaling::StateEntry;

/// Reads nested arrays, or an object with `dims` and flat `data`.
impl FromJson for StateEntry {
    fn from_json(field: &Field) -> Result<Self> {
        let (name, mut read) = (field.to_string(), Nested::default());
        match field.kind() {
            Kind::List(1..) => read.read(field, &name, 0)?,
            Kind::Object => {
                read.dims = read_dims(&field.member("dims")?)?;
                read.values = zeroed(Self::count(&name, &read.dims)?)?;
                field.member("data")?.numbers(&mut read.values)?;
            }
            _ => return Err(field.must_be(&"an array of numbers or a tensor")),
        }
        Self::new(&name, &read.dims, read.values)
    }
}

pub fn read_dims(dims: &Field) -> Result<Vec<usize>> {
    dims.items(limits::RANK, |len| len.count(1, limits::STATISTICS))
}

pub type Getter<T> = fn(&T) -> f64;

/// One field of each of `items`, as a flat list.
pub fn write_column<T>(items: &[T], field: Getter<T>) -> Result<Json> {
    let mut numbers = zeroed(items.len())?;
    numbers.iter_mut().zip(items).for_each(|(slot, item)| *slot = field(item));
    Ok(Json::Numbers(numbers))
}

/// A parser of nested arrays into a flat tensor. The first list at each depth sets that axis's length.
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
                    fail!(TooLarge, "{name} is nested past the limit of {} axes", limits::RANK);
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
