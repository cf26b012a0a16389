//! A fit's sketches can take hundreds of megabytes. So they stay in the caller's memory, and are streamed one at a
//! time.

use bytemuck::cast_slice_mut;

use super::sketch::SketchEntry;
use crate::base::buffer::Input;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::reserve;

/// The most entries that are read at once.
const READ_CHUNK: usize = 4096;

/// Reads concatenated sketches in order.
pub struct SketchReader<'a> {
    entries: &'a dyn Input,
    /// In bytes.
    offset: usize,
}

impl<'a> SketchReader<'a> {
    pub fn new(entries: &'a dyn Input) -> Self {
        Self { entries, offset: 0 }
    }

    /// The next sketch, whose counts add up to `count`.
    pub fn read(&mut self, count: f64) -> Result<Vec<SketchEntry>> {
        let (mut sketch, mut missing) = (Vec::new(), count);
        loop {
            // Each entry has a count of at least 1.
            let (start, left) = (sketch.len(), (self.entries.byte_len() - self.offset) / size_of::<SketchEntry>());
            let more = READ_CHUNK.min(left).min(missing.ceil() as usize);
            if more == 0 {
                sketch.shrink_to_fit();
                return Ok(sketch);
            }
            reserve(&mut sketch, more)?;
            sketch.resize(start + more, SketchEntry::default());
            self.entries.read(self.offset, cast_slice_mut(&mut sketch[start..]));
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

/// Where the caller collects the [sketches](crate::Fit::sketches) of a new fit.
pub trait SketchStore {
    /// The number of entries so far.
    fn count(&self) -> usize;

    /// Appends entries. Returns false if memory ran out.
    fn append(&mut self, entries: &[SketchEntry]) -> bool;
}

impl SketchStore for Vec<SketchEntry> {
    fn count(&self) -> usize {
        self.len()
    }

    fn append(&mut self, entries: &[SketchEntry]) -> bool {
        self.try_reserve(entries.len()).map(|()| self.extend_from_slice(entries)).is_ok()
    }
}

/// Adds the sketch of one more group, within the limit.
pub fn store_sketch(store: &mut dyn SketchStore, sketch: &[SketchEntry]) -> Result<()> {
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
