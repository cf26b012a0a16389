//! Summarising the groups of a block.

use super::{Block, Reader, Tiling, Workspace};
use crate::data::Number;
use crate::error::{Result, fail};
use crate::kernel::moments::{self, Measure, Summary, Tally};
use crate::simd::F64x2;
use crate::tensor::DType;

/// Summarises one block at a time.
pub struct Gatherer<'a> {
    tiling: &'a Tiling,
    measure: Measure,
    /// Without runs, each place in the tile is tallied apart, and joins its group only at the end of the block.
    tallies: &'a mut [Tally],
    summaries: &'a mut [Summary],
}

impl<'a> Gatherer<'a> {
    /// Takes its buffers from `space`.
    #[inline(never)]
    pub fn new(measure: Measure, space: &mut Workspace<'a>) -> Self {
        let tiling = space.tiling;
        let tallies = space.take(if tiling.run() == 1 { tiling.room() / 2 } else { 0 });
        Self { tiling, measure, tallies, summaries: space.per_group() }
    }

    /// Summarises each group of a block, leaving out nodata.
    #[inline(never)]
    pub fn gather(&mut self, block: &Block, reader: &mut Reader) -> &[Summary] {
        self.start();
        let (tiling, nodata) = (self.tiling, reader.nodata());
        for tile in tiling.tiles(block) {
            if self.is_plain(nodata) && matches!(reader.dtype(), DType::Float32 | DType::Uint8) {
                self.add_runs(&reader.singles(tile)[..tile.len], &|run| moments::moments(run, F64x2::widen));
            } else {
                self.add(reader.doubles(tile), tile.len, nodata);
            }
        }
        self.finish(block)
    }

    /// Begins a block.
    #[inline(never)]
    pub fn start(&mut self) {
        self.tallies.fill(Tally::new(self.measure));
        bytemuck::fill_zeroes(self.summaries);
    }

    /// Takes in a tile of `len` values as a [`Reader`] lends it, and spoils it.
    #[inline(never)]
    pub fn add(&mut self, values: &mut [f64], len: usize, nodata: Option<f64>) {
        if self.is_plain(nodata) {
            return self.add_runs(&values[..len], &|run| moments::moments(run, F64x2::new));
        }
        moments::mark_gaps(values.as_chunks_mut().0, nodata);
        let measure = self.measure;
        if self.tiling.run() == 1 {
            values[len..].fill(f64::NAN);
            moments::tally_lanes(values.as_chunks().0, self.tallies, measure);
        } else {
            self.add_runs(&values[..len], &|run| moments::summarise_with_gaps(run, measure));
        }
    }

    /// Ends a block, and gives the summary of each of its groups.
    #[inline(never)]
    pub fn finish(&mut self, block: &Block) -> &[Summary] {
        if self.tiling.run() == 1 {
            for (place, &owner) in self.tiling.owners().iter().enumerate() {
                let summary = self.tallies[place / 2].summary(place % 2, self.measure);
                self.summaries[usize::from(owner)].merge(summary, self.measure);
            }
        }
        &self.summaries[..block.groups.len()]
    }

    fn is_plain(&self, nodata: Option<f64>) -> bool {
        self.tiling.run() > 1 && self.measure == Measure::Moments && nodata.is_none()
    }

    #[inline(never)]
    fn add_runs<T>(&mut self, values: &[T], summarise: &dyn Fn(&[T]) -> Summary) {
        for (run, &owner) in values.chunks(self.tiling.run()).zip(self.tiling.owners()) {
            self.summaries[usize::from(owner)].merge(summarise(run), self.measure);
        }
    }
}

/// Fails, naming the element that kept the statistics of a block from being finite.
#[cold]
pub fn not_finite(block: &Block, tiling: &Tiling, reader: &mut Reader) -> Result<()> {
    let (name, nodata) = (reader.tensor.name, reader.nodata());
    for tile in tiling.tiles(block) {
        for (index, &x) in (tile.start..).zip(&reader.doubles(tile)[..tile.len]) {
            if !x.is_finite() && !nodata.is_some_and(|nodata| x == nodata || (x.is_nan() && nodata.is_nan())) {
                fail!(InvalidArgument, "{name}.data[{index}] must be finite, but is {}", Number(x));
            }
        }
    }
    fail!(InvalidArgument, "{name}.data must have a finite variance, but it overflows float64")
}
