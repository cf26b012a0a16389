//! One tensor of saved state.

use ndarray::{ArrayRef, Dimension};

use crate::base::array::with_tensor;
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::{Dims, TensorRef, check_rank};

/// A tensor of finite f64, with its name for error messages: an entry of a state dict, or a gradient.
#[derive(Clone, Debug, PartialEq)]
pub struct StateEntry {
    pub(super) name: String,
    pub(super) dims: Vec<usize>,
    pub(super) values: Vec<f64>,
}

impl StateEntry {
    /// The number of elements in `dims`, which may have no empty axis and must be within [`limits::STATISTICS`].
    pub(crate) fn count(name: &str, dims: &[usize]) -> Result<usize> {
        check_rank(name, dims.len())?;
        match dims.iter().fold(1_usize, |product, &len| product.saturating_mul(len)) {
            0 => fail!(InvalidArgument, "{name} must have no empty axis, but has dims {}", Dims(dims)),
            count @ ..=limits::STATISTICS => Ok(count),
            _ => {
                let (dims, limit) = (Dims(dims), limits::STATISTICS);
                fail!(TooLarge, "{name} needs statistics of dims {dims}, past the limit of {limit}")
            }
        }
    }

    /// Takes `values` in row-major order.
    pub fn new(name: &str, dims: &[usize], values: Vec<f64>) -> Result<Self> {
        let (count, given) = (Self::count(name, dims)?, values.len());
        if count != given {
            fail!(InvalidArgument, "{name}.data has {given} elements, but dims {} need {count}", Dims(dims));
        }
        let entry = Self { name: name.into(), dims: dims.into(), values };
        entry.check_each("be finite", f64::is_finite).map(|()| entry)
    }

    /// Reads a tensor of any element type.
    pub fn from_tensor(tensor: &TensorRef) -> Result<Self> {
        let mut values = zeroed(Self::count(tensor.name, tensor.dims)?)?;
        tensor.read(0, &mut values);
        Self::new(tensor.name, tensor.dims, values)
    }

    pub(super) fn from_array<D: Dimension>(name: &str, array: &ArrayRef<f64, D>) -> Result<Self> {
        with_tensor(name, array, Self::from_tensor)
    }

    /// The values, or an error unless the entry has these `dims`.
    pub(crate) fn shaped(&self, dims: &[usize]) -> Result<&[f64]> {
        if self.dims != dims {
            fail!(InvalidArgument, "{} must have dims {}, but has {}", self.name, Dims(dims), Dims(&self.dims));
        }
        Ok(&self.values)
    }

    /// The numbers, in row-major order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub(super) fn check_not_negative(&self) -> Result<()> {
        self.check_each("not be negative", |value| value >= 0.0)
    }

    pub(super) fn check_each(&self, must: &str, holds: fn(f64) -> bool) -> Result<()> {
        if let Some(index) = self.values.iter().position(|&value| !holds(value)) {
            fail!(InvalidArgument, "{}[{index}] must {must}, but is {}", self.name, Number(self.values[index]));
        }
        Ok(())
    }
}
