//! Summarising the groups of a block.

use super::reader::Reader;
use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::error::{Number, Result, fail};
use crate::kernel::moments::{self, Measure, Summary, Tally};
use crate::simd::F64x2;
use crate::tensor::{DType, is_nodata};

/// Summarises one block at a time.
pub struct Summarizer<'a> {
    traversal: &'a Traversal,
    measure: Measure,
    /// Where runs are one element long, each position in a chunk has its own tally. [`Self::finish`] merges them by group.
    tallies: &'a mut [Tally],
    summaries: &'a mut [Summary],
}

impl<'a> Summarizer<'a> {
    /// Takes its buffers from `space`.
    pub fn new(measure: Measure, space: &mut Workspace<'a>) -> Self {
        let traversal = space.traversal;
        let tallies =
            space.take(if traversal.run_len() == 1 { traversal.chunk_len().next_multiple_of(16) / 2 } else { 0 });
        Self { traversal, measure, tallies, summaries: space.per_group() }
    }

    /// Summarises each group of a block, leaving out nodata.
    pub fn summarize(&mut self, block: &Block, reader: &mut Reader) -> &[Summary] {
        self.start();
        let (traversal, nodata) = (self.traversal, reader.nodata());
        for chunk in traversal.chunks(block) {
            if self.is_plain(nodata) && matches!(reader.dtype(), DType::Float32 | DType::Uint8) {
                self.add_runs(&reader.read_f32(chunk)[..chunk.len], |run| moments::moments(run, F64x2::widen));
            } else {
                self.add(reader.read_f64(chunk), chunk.len, nodata);
            }
        }
        self.finish(block)
    }

    /// Begins a block.
    pub fn start(&mut self) {
        self.tallies.fill(Tally::new(self.measure));
        bytemuck::fill_zeroes(self.summaries);
    }

    /// Adds the chunk that a [`Reader`] has lent, whose first `len` values are real. It may overwrite any of them.
    pub fn add(&mut self, values: &mut [f64], len: usize, nodata: Option<f64>) {
        if self.is_plain(nodata) {
            return self.add_runs(&values[..len], |run| moments::moments(run, F64x2::new));
        }
        moments::mark_gaps(values.as_chunks_mut().0, nodata);
        let measure = self.measure;
        if self.traversal.run_len() == 1 {
            values[len..].fill(f64::NAN);
            moments::tally_lanes(values.as_chunks().0, self.tallies, measure);
        } else {
            self.add_runs(&values[..len], |run| moments::summarize_with_gaps(run, measure));
        }
    }

    /// Ends a block, and gives the summary of each of its groups.
    pub fn finish(&mut self, block: &Block) -> &[Summary] {
        if self.traversal.run_len() == 1 {
            for (tally, groups) in self.tallies.iter().zip(self.traversal.run_groups().chunks(2)) {
                let [first, second] = tally.summaries(self.measure);
                self.summaries[usize::from(groups[0])].merge(first, self.measure);
                if let Some(&group) = groups.get(1) {
                    self.summaries[usize::from(group)].merge(second, self.measure);
                }
            }
        }
        &self.summaries[..block.groups.len()]
    }

    /// Whether the fastest loop will do: moments of long runs, with no gaps to look for.
    fn is_plain(&self, nodata: Option<f64>) -> bool {
        self.traversal.run_len() > 1 && self.measure == Measure::Moments && nodata.is_none()
    }

    fn add_runs<T>(&mut self, values: &[T], summarize: impl Fn(&[T]) -> Summary) {
        for (run, &group) in values.chunks(self.traversal.run_len()).zip(self.traversal.run_groups()) {
            self.summaries[usize::from(group)].merge(summarize(run), self.measure);
        }
    }
}

/// Fails, naming the element that kept the statistics of a block from being finite.
#[cold]
pub fn not_finite(block: &Block, traversal: &Traversal, reader: &mut Reader) -> Result<()> {
    let (name, nodata) = (reader.tensor.name, reader.nodata());
    for chunk in traversal.chunks(block) {
        for (index, &x) in (chunk.start..).zip(&reader.read_f64(chunk)[..chunk.len]) {
            if !x.is_finite() && !nodata.is_some_and(|nodata| is_nodata(x, nodata)) {
                fail!(
                    InvalidArgument,
                    "{name}.data[{index}] must be finite, but is {}; see `options.nodata`",
                    Number(x)
                );
            }
        }
    }
    fail!(InvalidArgument, "{name}.data must have a finite variance, but it overflows float64")
}
