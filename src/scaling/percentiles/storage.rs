//! A fit's sketches can take hundreds of megabytes. So they stay with the caller, and pass through one at a time.

use bytemuck::cast_slice_mut;

use super::sketch::Mark;
use crate::buffer::Input;
use crate::error::{Result, fail};
use crate::limits;
use crate::memory::reserve;

/// The most marks that are read at once.
const PIECE: usize = 4096;

/// Reads sketches that follow each other.
pub struct SketchReader<'a> {
    marks: &'a dyn Input,
    /// In bytes.
    offset: usize,
}

impl<'a> SketchReader<'a> {
    /// From the first of `marks`.
    pub fn new(marks: &'a dyn Input) -> Self {
        Self { marks, offset: 0 }
    }

    /// The next sketch, which stands for `count` values.
    pub fn read(&mut self, count: f64) -> Result<Vec<Mark>> {
        let (mut sketch, mut missing) = (Vec::new(), count);
        loop {
            // Each mark stands for at least one value.
            let (start, left) = (sketch.len(), (self.marks.byte_len() - self.offset) / size_of::<Mark>());
            let more = PIECE.min(left).min(missing.ceil() as usize);
            if more == 0 {
                sketch.shrink_to_fit();
                return Ok(sketch);
            }
            reserve(&mut sketch, more)?;
            sketch.resize(start + more, Mark::default());
            self.marks.read(self.offset, cast_slice_mut(&mut sketch[start..]));
            let mut end = start;
            while missing > 0.0 && end < sketch.len() {
                missing -= sketch[end].count;
                end += 1;
            }
            sketch.truncate(end);
            self.offset += size_of_val(&sketch[start..]);
        }
    }
}

/// Where the caller collects the [marks](crate::Fit::marks) of a new fit.
pub trait MarkStore {
    /// How many it holds.
    fn count(&self) -> usize;

    /// Adds some at the end, and says whether there was memory for them.
    fn append(&mut self, marks: &[Mark]) -> bool;
}

impl MarkStore for Vec<Mark> {
    fn count(&self) -> usize {
        self.len()
    }

    fn append(&mut self, marks: &[Mark]) -> bool {
        self.try_reserve(marks.len()).map(|()| self.extend_from_slice(marks)).is_ok()
    }
}

/// Adds the sketch of one more group, within the limit.
pub fn store_sketch(store: &mut dyn MarkStore, sketch: &[Mark]) -> Result<()> {
    let (count, limit) = (store.count() + sketch.len(), limits::STATISTICS);
    if count > limit {
        fail!(
            TooLarge,
            "these percentiles need to keep values past the limit of {limit}; fit fewer features at a time"
        );
    }
    if !store.append(sketch) {
        fail!(TooLarge, "out of memory: {count} values could not be kept for percentiles");
    }
    Ok(())
}
