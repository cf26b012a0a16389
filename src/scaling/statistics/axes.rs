//! Sets of axes.

use crate::error::{Result, fail};
use crate::tensor::Dims;

/// A set of axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisSet(u8);

impl AxisSet {
    /// Every axis.
    pub const ALL: Self = Self(u8::MAX);

    /// Whether `axis` is one of them.
    pub fn has(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    /// These and `axis`.
    pub fn with(self, axis: usize) -> Self {
        Self(self.0 | 1 << axis)
    }

    /// These but for `axis`.
    pub fn without(self, axis: usize) -> Self {
        Self(self.0 & !(1 << axis))
    }

    /// What is left of `dims` when these axes are reduced to a length of 1.
    pub fn reduce(self, dims: &[usize]) -> Vec<usize> {
        let mut dims = dims.to_vec();
        dims.iter_mut().enumerate().filter(|(axis, _)| self.has(*axis)).for_each(|(_, len)| *len = 1);
        dims
    }

    /// The axis of `dims` that `axis` means, counting from the end if it is negative. Errors call it `name`.
    pub fn resolve(name: &str, axis: isize, dims: &[usize]) -> Result<usize> {
        let rank = dims.len() as isize;
        if !(-rank..rank).contains(&axis) {
            fail!(InvalidArgument, "`{name}` names axis {axis}, which is out of range for dims {}", Dims(dims));
        }
        Ok((if axis < 0 { axis + rank } else { axis }) as usize)
    }
}
