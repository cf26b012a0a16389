//! Reading saved state: the entries of PyTorch's state dicts, and the head of our own JSON.

use std::fmt::Display;

use crate::buffer::zeroed;
use crate::data::{Field, Kind, Number, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::tensor::Dims;

/// Requires JSON that was saved from the class named `class`, in a version up to `latest`.
#[inline(never)]
pub fn check_saved(json: &Field, class: &str, latest: usize) -> Result<()> {
    json.object()?;
    let version = json.get("version");
    if version.count(1, usize::MAX)? > latest {
        fail!(Unsupported, "{version} is {}, but this release reads only up to {latest}", version.kind());
    }
    json.get("class").choice(class, &[()])
}

/// Reads a finite number of at least 0.
pub fn read_magnitude(field: &Field) -> Result<f64> {
    field.number_that("a finite number of at least 0", |value| value >= 0.0 && value.is_finite())
}

/// Reads the option `eps`.
#[inline(never)]
pub fn read_eps(options: &Field, default: f64) -> Result<f64> {
    Ok(options.optional("eps", read_magnitude)?.unwrap_or(default))
}

/// Column `index` of `values`, whose rows are `width` long.
#[inline(never)]
pub fn column(values: &[f64], index: usize, width: usize) -> Result<Value> {
    let mut column = zeroed(values.len() / width)?;
    column.iter_mut().zip(values.chunks_exact(width)).for_each(|(slot, row)| *slot = row[index]);
    Ok(Value::Floats(column))
}

/// Finite numbers in a shape.
pub struct Table {
    /// The length of each axis, never 0.
    pub dims: Vec<usize>,
    /// In row-major order.
    pub values: Vec<f64>,
}

impl Table {
    /// The entry of a state dict whose key is `prefix` and then `key`.
    #[inline(never)]
    pub fn entry(dict: &Field, prefix: &str, key: &str) -> Field {
        dict.get(&format!("{prefix}{key}"))
    }

    /// Reads nested arrays, or an object with `dims` and flat `data`. Only `signed` ones may be negative.
    #[inline(never)]
    pub fn read(field: &Field, signed: bool) -> Result<Self> {
        let table = match field.kind() {
            Kind::Object => {
                let mut table = Self::zeros(field, Self::read_dims(&field.get("dims"))?)?;
                field.get("data").numbers(&mut table.values)?;
                table
            }
            Kind::List(1..) => {
                let (mut dims, mut first) = (Vec::new(), None);
                while let &Kind::List(len @ 1..) = first.as_ref().unwrap_or(field).kind() {
                    if dims.len() == limits::RANK {
                        fail!(TooLarge, "{field} is nested past the limit of {} axes", limits::RANK);
                    }
                    dims.push(len);
                    first = Some(first.as_ref().unwrap_or(field).at(0));
                }
                let mut table = Self::zeros(field, dims)?;
                read_nested(field, &table.dims, &mut table.values)?;
                table
            }
            _ => return Err(field.must_be("an array of numbers or a tensor")),
        };
        for (index, &value) in table.values.iter().enumerate() {
            if !value.is_finite() || (value < 0.0 && !signed) {
                let rule = if value.is_finite() { "not be negative" } else { "be finite" };
                fail!(InvalidArgument, "{field}[{index}] must {rule}, but is {}", Number(value));
            }
        }
        Ok(table)
    }

    /// Reads a table that must have these `dims`, and gives its values.
    #[inline(never)]
    pub fn read_shaped(field: &Field, dims: &[usize], signed: bool) -> Result<Vec<f64>> {
        let table = Self::read(field, signed)?;
        if table.dims != dims {
            fail!(InvalidArgument, "{field} must have dims {}, but has {}", Dims(dims), Dims(&table.dims));
        }
        Ok(table.values)
    }

    /// Reads the dims of a table.
    #[inline(never)]
    pub fn read_dims(field: &Field) -> Result<Vec<usize>> {
        field.items(limits::RANK, |len| len.count(1, limits::STATISTICS))
    }

    /// The number of statistics in `dims`, which must be within [`limits::STATISTICS`]. Errors call them `name`.
    #[inline(never)]
    pub fn count(name: &dyn Display, dims: &[usize]) -> Result<usize> {
        match dims.iter().fold(1_usize, |product, &len| product.saturating_mul(len)) {
            count @ ..=limits::STATISTICS => Ok(count),
            _ => fail!(
                TooLarge,
                "{name} needs statistics of dims {}, past the limit of {}",
                Dims(dims),
                limits::STATISTICS
            ),
        }
    }

    #[inline(never)]
    fn zeros(field: &Field, dims: Vec<usize>) -> Result<Self> {
        Ok(Self { values: zeroed(Self::count(field, &dims)?)?, dims })
    }
}

fn read_nested(field: &Field, dims: &[usize], into: &mut [f64]) -> Result<()> {
    let &[len, _, ..] = dims else { return field.numbers(into) };
    if !matches!(*field.kind(), Kind::List(given) if given == len) {
        return Err(field.must_be(&format!("an array of {len}")));
    }
    for (index, into) in into.chunks_mut(into.len() / len).enumerate() {
        read_nested(&field.at(index), &dims[1..], into)?;
    }
    Ok(())
}
