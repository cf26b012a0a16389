//! Reducing each group of a block to its summary.

use super::reader::Reader;
use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::base::error::{Number, Result, fail};
use crate::base::tensor::{DType, is_nodata};
use crate::kernel::moments::{self, Accumulator, Summary, SummaryKind};
use crate::simd::F64x2;

pub struct Summarizer<'a> {
    traversal: &'a Traversal,
    kind: SummaryKind,
    /// With a run length of 1, each position in a chunk has its own accumulator lane. [`Self::finish`] merges them by
    /// group.
    accumulators: &'a mut [Accumulator],
    summaries: &'a mut [Summary],
}

impl<'a> Summarizer<'a> {
    pub fn new(kind: SummaryKind, space: &mut Workspace<'a>) -> Self {
        let traversal = space.traversal;
        let accumulators =
            space.take(if traversal.run_len() == 1 { traversal.chunk_len().next_multiple_of(16) / 2 } else { 0 });
        Self { traversal, kind, accumulators, summaries: space.per_group() }
    }

    /// Summarises each group of a block, leaving out nodata.
    pub fn summarize(&mut self, block: &Block, reader: &mut Reader) -> &[Summary] {
        self.start();
        let (traversal, nodata) = (self.traversal, reader.nodata());
        for chunk in traversal.chunks(block) {
            if self.has_fast_path(nodata) && matches!(reader.dtype(), DType::Float32 | DType::Uint8) {
                self.add_runs(&reader.read_f32(chunk)[..chunk.len], |run| moments::moments(run, F64x2::widen));
            } else {
                self.add(reader.read_f64(chunk), chunk.len, nodata);
            }
        }
        self.finish(block)
    }

    pub fn start(&mut self) {
        self.accumulators.fill(Accumulator::new(self.kind));
        bytemuck::fill_zeroes(self.summaries);
    }

    /// Adds a chunk from a [`Reader`]: `len` values, and then padding. It may overwrite both.
    pub fn add(&mut self, values: &mut [f64], len: usize, nodata: Option<f64>) {
        if self.has_fast_path(nodata) {
            return self.add_runs(&values[..len], |run| moments::moments(run, F64x2::new));
        }
        moments::mask_nodata(values.as_chunks_mut().0, nodata);
        let kind = self.kind;
        if self.traversal.run_len() == 1 {
            values[len..].fill(f64::NAN);
            moments::accumulate_lanes(values.as_chunks().0, self.accumulators, kind);
        } else {
            self.add_runs(&values[..len], |run| moments::summarize_masked(run, kind));
        }
    }

    /// Ends a block, and gives the summary of each of its groups.
    pub fn finish(&mut self, block: &Block) -> &[Summary] {
        if self.traversal.run_len() == 1 {
            for (accumulator, groups) in self.accumulators.iter().zip(self.traversal.run_groups().chunks(2)) {
                let [first, second] = accumulator.summaries(self.kind);
                self.summaries[usize::from(groups[0])].merge(first, self.kind);
                if let Some(&group) = groups.get(1) {
                    self.summaries[usize::from(group)].merge(second, self.kind);
                }
            }
        }
        &self.summaries[..block.groups.len()]
    }

    /// Whether the fast path applies: moments of long runs, without nodata.
    fn has_fast_path(&self, nodata: Option<f64>) -> bool {
        self.traversal.run_len() > 1 && self.kind == SummaryKind::Moments && nodata.is_none()
    }

    fn add_runs<T>(&mut self, values: &[T], summarize: impl Fn(&[T]) -> Summary) {
        for (run, &group) in values.chunks(self.traversal.run_len()).zip(self.traversal.run_groups()) {
            self.summaries[usize::from(group)].merge(summarize(run), self.kind);
        }
    }
}

/// Always fails, with an error that names the element that made a block's statistics non-finite.
#[cold]
pub fn fail_non_finite(block: &Block, traversal: &Traversal, reader: &mut Reader) -> Result<()> {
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
