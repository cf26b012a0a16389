//! Gathering the values of each group of a block into its sketch.

use super::counting::{STEP, sketch_of};
use super::sketch::{Mark, merge, total};
use crate::error::Result;
use crate::kernel::moments::mark_gaps;
use crate::memory::reserve;
use crate::scaling::statistics::{Block, Reader, Traversal};

/// How many of a block's values wait to be counted together. Fewer would not repay clearing the bins and merging.
const WAITING: usize = 1 << 19;

/// Sketches one block at a time.
pub struct Sketcher<'a> {
    traversal: &'a Traversal,
    /// How many sketches the caller holds at once.
    groups: usize,
    /// For each group of the block, its values that are not in its sketch yet.
    waiting: Vec<Vec<f64>>,
}

impl<'a> Sketcher<'a> {
    /// For a caller that holds the sketches of this many `groups` at once.
    pub fn new(traversal: &'a Traversal, groups: usize) -> Self {
        Self { traversal, groups, waiting: Vec::new() }
    }

    /// Adds the values of each group of a block to its one of `sketches`, leaving out nodata.
    pub fn sketch(
        &mut self,
        block: &Block,
        reader: &mut Reader,
        mut sketches: Vec<Vec<Mark>>,
    ) -> Result<Vec<Vec<Mark>>> {
        self.waiting.resize_with(sketches.len(), Vec::new);
        let (nodata, run_len, mut count) = (reader.nodata(), self.traversal.run_len(), 0);
        for chunk in self.traversal.chunks(block) {
            // A merge takes as long as its sketch is, so at least as many values should go into it.
            if count >= WAITING && count >= sketches.iter().map(Vec::len).sum() {
                self.count_waiting(&mut sketches)?;
                count = 0;
            }
            let values = reader.read_f64(chunk);
            mark_gaps(values.as_chunks_mut().0, nodata);
            for (run, &group) in values[..chunk.len].chunks(run_len).zip(self.traversal.run_groups()) {
                let waiting = &mut self.waiting[usize::from(group)];
                // With room for the NaNs that fill the last step.
                reserve(waiting, run.len() + STEP)?;
                match run {
                    &[value] => waiting.push(value),
                    _ => waiting.extend_from_slice(run),
                }
            }
            count += chunk.len;
        }
        self.count_waiting(&mut sketches).map(|()| sketches)
    }

    fn count_waiting(&mut self, sketches: &mut [Vec<Mark>]) -> Result<()> {
        for (sketch, waiting) in sketches.iter_mut().zip(&mut self.waiting) {
            waiting.resize(waiting.len().next_multiple_of(STEP), f64::NAN);
            *sketch = merge(sketch, &sketch_of(waiting, total(sketch))?, self.groups)?;
            sketch.shrink_to_fit();
            waiting.clear();
        }
        Ok(())
    }
}
