//! Gathering the values of each group of a block into its sketch.

use super::histogram::{UNROLL, sketch_of};
use super::sketch::{SketchEntry, merge, total};
use crate::base::error::Result;
use crate::base::memory::reserve;
use crate::kernel::moments::mask_nodata;
use crate::scaling::statistics::{Block, Reader, Traversal};

/// How many of a block's values are buffered before a flush. Fewer would not amortise the histogram and the merge.
const BUFFERED_VALUES: usize = 1 << 19;

pub struct Sketcher<'a> {
    traversal: &'a Traversal,
    /// How many sketches the caller holds at once, which share one budget of entries.
    groups: usize,
    /// For each group of the block, its values that are not in its sketch yet.
    buffers: Vec<Vec<f64>>,
}

impl<'a> Sketcher<'a> {
    pub fn new(traversal: &'a Traversal, groups: usize) -> Self {
        Self { traversal, groups, buffers: Vec::new() }
    }

    /// Adds the values of each group of a block to that group's sketch, skipping nodata.
    pub fn sketch(
        &mut self,
        block: &Block,
        reader: &mut Reader,
        mut sketches: Vec<Vec<SketchEntry>>,
    ) -> Result<Vec<Vec<SketchEntry>>> {
        self.buffers.resize_with(sketches.len(), Vec::new);
        let (nodata, run_len, mut count) = (reader.nodata(), self.traversal.run_len(), 0);
        // Integers have no NaN.
        let may_have_gaps = nodata.is_some() || reader.dtype().is_float();
        for chunk in self.traversal.chunks(block) {
            // A merge is linear in the size of the sketch, so buffer at least as many values as that.
            if count >= BUFFERED_VALUES && count >= sketches.iter().map(Vec::len).sum() {
                self.flush(&mut sketches)?;
                count = 0;
            }
            let values = reader.read_f64(chunk);
            if may_have_gaps {
                mask_nodata(values.as_chunks_mut().0, nodata);
            }
            for (run, &group) in values[..chunk.len].chunks(run_len).zip(self.traversal.run_groups()) {
                let buffer = &mut self.buffers[usize::from(group)];
                // With room for the NaN padding that `flush` adds.
                reserve(buffer, run.len() + UNROLL)?;
                match run {
                    &[value] => buffer.push(value),
                    _ => buffer.extend_from_slice(run),
                }
            }
            count += chunk.len;
        }
        self.flush(&mut sketches).map(|()| sketches)
    }

    fn flush(&mut self, sketches: &mut [Vec<SketchEntry>]) -> Result<()> {
        for (sketch, buffer) in sketches.iter_mut().zip(&mut self.buffers) {
            buffer.resize(buffer.len().next_multiple_of(UNROLL), f64::NAN);
            *sketch = merge(sketch, &sketch_of(buffer, total(sketch))?, self.groups)?;
            sketch.shrink_to_fit();
            buffer.clear();
        }
        Ok(())
    }
}
