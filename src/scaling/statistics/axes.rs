//! Sets of axes.

use crate::base::error::{Result, fail};
use crate::base::tensor::Dims;

/// A bit mask of axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisSet(u8);

impl AxisSet {
    pub const ALL: Self = Self(u8::MAX);

    pub fn has(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn with(self, axis: usize) -> Self {
        Self(self.0 | 1 << axis)
    }

    pub fn without(self, axis: usize) -> Self {
        Self(self.0 & !(1 << axis))
    }

    /// The shape after reducing over these axes with `keepdims`.
    pub fn reduce(self, dims: &[usize]) -> Vec<usize> {
        let mut dims = dims.to_vec();
        dims.iter_mut().enumerate().filter(|(axis, _)| self.has(*axis)).for_each(|(_, len)| *len = 1);
        dims
    }

    /// Resolves an `axis` that may be negative, and checks it against `dims`. Errors call it `name`.
    pub fn resolve(name: &str, axis: isize, dims: &[usize]) -> Result<usize> {
        let rank = dims.len() as isize;
        if !(-rank..rank).contains(&axis) {
            fail!(InvalidArgument, "`{name}` names axis {axis}, which is out of range for dims {}", Dims(dims));
        }
        Ok((if axis < 0 { axis + rank } else { axis }) as usize)
    }
}
