//! A fit's maps, kept from one call to the next.
//!
//! With a statistic for each element, working out the maps takes several times as long as applying them.

use super::fit::FitRef;
use crate::buffer::{InputOutput, check_holds};
use crate::error::Result;
use crate::scaling::statistics::Block;

/// The caller's bytes: three lists with a term for each group, and in the last byte the size of a term, or 0 while the
/// lists are not complete.
pub struct Memo<'a> {
    bytes: &'a mut dyn InputOutput,
    groups: usize,
    term_bytes: usize,
    mark_offset: usize,
}

impl FitRef<'_> {
    /// The size of a memo for [`StatelessScaler::apply`](super::StatelessScaler::apply).
    pub fn memo_bytes(&self) -> usize {
        size_of::<[f64; 3]>() * self.dims.iter().product::<usize>() + 1
    }
}

impl<'a> Memo<'a> {
    /// For terms of `term_bytes` each.
    pub fn new(bytes: &'a mut dyn InputOutput, fit: FitRef, term_bytes: usize) -> Result<Self> {
        check_holds("memo", bytes, fit.memo_bytes())?;
        Ok(Self { bytes, groups: fit.dims.iter().product(), term_bytes, mark_offset: fit.memo_bytes() - 1 })
    }

    /// Whether it has the terms of every group.
    pub fn is_complete(&self) -> bool {
        let mut mark = [0];
        self.bytes.read(self.mark_offset, &mut mark);
        usize::from(mark[0]) == self.term_bytes
    }

    /// Keeps the terms of a block, which start each third of `lists`. Blocks must come in order, with none left out.
    pub fn save(&mut self, block: &Block, lists: &[u8]) {
        for (list, terms) in lists.chunks(lists.len() / 3).enumerate() {
            let offset = (list * self.groups + block.groups.start) * self.term_bytes;
            self.bytes.write(offset, &terms[..block.groups.len() * self.term_bytes]);
        }
        let is_last = block.groups.end == self.groups;
        self.bytes.write(self.mark_offset, &[if is_last { self.term_bytes as u8 } else { 0 }]);
    }

    /// Undoes [`Self::save`].
    pub fn restore(&self, block: &Block, lists: &mut [u8]) {
        let [offset, stride, len] = [block.groups.start, self.groups, block.groups.len()].map(|n| n * self.term_bytes);
        self.bytes.read_rows(offset, stride, len, lists, lists.len() / 3);
    }
}
