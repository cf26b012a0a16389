//! A cache of a fit's affine coefficients, which lasts from one call to the next.
//!
//! With per-element statistics, computing the coefficients takes several times as long as applying them.

use super::fit::FitRef;
use crate::base::buffer::{InputOutput, check_byte_len};
use crate::base::error::Result;
use crate::scaling::statistics::Block;

/// A view of the caller's buffer, which holds all centers, then all gains, then all offsets. Its last byte is a tag:
/// the size of a coefficient (4 or 8), or 0 while the cache is incomplete.
pub struct CoefficientCache<'a> {
    bytes: &'a mut dyn InputOutput,
    groups: usize,
    coefficient_size: usize,
    tag_offset: usize,
}

impl FitRef<'_> {
    /// The size of the `cache` of [`StatelessScaler::apply`](super::StatelessScaler::apply).
    pub fn cache_bytes(&self) -> usize {
        size_of::<[f64; 3]>() * self.dims.iter().product::<usize>() + 1
    }
}

impl<'a> CoefficientCache<'a> {
    pub fn new(bytes: &'a mut dyn InputOutput, fit: FitRef, coefficient_size: usize) -> Result<Self> {
        check_byte_len("cache", bytes, fit.cache_bytes())?;
        Ok(Self { bytes, groups: fit.dims.iter().product(), coefficient_size, tag_offset: fit.cache_bytes() - 1 })
    }

    /// Whether it has the coefficients of every group, in this precision.
    pub fn is_complete(&self) -> bool {
        let mut tag = [0];
        self.bytes.read(self.tag_offset, &mut tag);
        usize::from(tag[0]) == self.coefficient_size
    }

    /// Stores a block's coefficients, which start each third of `arrays`. Blocks must come in order, with none skipped.
    pub fn save(&mut self, block: &Block, arrays: &[u8]) {
        for (array, coefficients) in arrays.chunks(arrays.len() / 3).enumerate() {
            let offset = (array * self.groups + block.groups.start) * self.coefficient_size;
            self.bytes.write(offset, &coefficients[..block.groups.len() * self.coefficient_size]);
        }
        let is_last = block.groups.end == self.groups;
        self.bytes.write(self.tag_offset, &[if is_last { self.coefficient_size as u8 } else { 0 }]);
    }

    /// Loads what [`Self::save`] stored.
    pub fn restore(&self, block: &Block, arrays: &mut [u8]) {
        let [offset, stride, len] =
            [block.groups.start, self.groups, block.groups.len()].map(|n| n * self.coefficient_size);
        self.bytes.read_rows(offset, stride, len, arrays, arrays.len() / 3);
    }
}
