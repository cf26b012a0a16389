//! The order in which a tensor is visited.

use std::ops::Range;

use super::axes::AxisSet;
use crate::limits::RANK;

/// The shortest run of one group's elements that is worth a loop of its own.
const SHORTEST_RUN: usize = 16;
/// The most elements in a chunk of such runs.
const CHUNK_OF_RUNS: usize = 8192;
/// The same where runs are shorter. Each element then has sums or terms of its own, which must stay in the cache too.
const MIXED_CHUNK: usize = 1024;
/// How many elements short chunks are joined up to. As float32 they fit the L1 cache beside their terms.
const LONG_CHUNK: usize = 4096;

/// Neighbouring elements.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    /// The index of the first.
    pub start: usize,
    /// How many there are.
    pub len: usize,
}

/// All the elements of some neighbouring groups.
#[derive(Clone, Debug)]
pub struct Block {
    index: usize,
    /// The groups, numbered in row-major order of the kept axes.
    pub groups: Range<usize>,
}

/// A tensor cut into blocks and chunks.
///
/// One axis is *cut*: a chunk is some steps along it, with the whole of every later axis. So a chunk is large however
/// short the last axes are, and the groups fall in the same pattern in every chunk. The last one may end early.
pub struct Traversal {
    /// The lengths once neighbouring axes that are both reduced, or both kept, are joined. Leading 1s pad it.
    dims: [usize; RANK],
    reduced: AxisSet,
    cut: usize,
    /// The steps along the cut axis in a whole chunk.
    steps: usize,
    /// The same for one of [`Self::long_chunks`].
    long_steps: usize,
    /// The elements in one such step.
    step_len: usize,
    /// The groups that they belong to.
    step_groups: usize,
    is_empty: bool,
    run: usize,
    run_groups: Vec<u16>,
}

impl Traversal {
    /// For a tensor of `shape` whose statistics are taken over `axes`.
    pub fn new(shape: &[usize], axes: AxisSet) -> Self {
        let (mut dims, mut reduced, mut first) = ([1; RANK], AxisSet::default(), RANK);
        for (axis, &len) in shape.iter().enumerate().rev().filter(|(_, len)| **len > 1) {
            if first == RANK || reduced.has(first) != axes.has(axis) {
                first -= 1;
                reduced = if axes.has(axis) { reduced.with(first) } else { reduced };
            }
            dims[first] *= len;
        }

        let has_runs = reduced.has(RANK - 1) && dims[RANK - 1] >= SHORTEST_RUN;
        let capacity = if has_runs { CHUNK_OF_RUNS } else { MIXED_CHUNK };
        let (mut cut, mut step_len, mut step_groups, mut chunk) = (RANK - 1, 1, 1, [1; RANK]);
        while cut > 0 && dims[cut] <= capacity / step_len {
            chunk[cut] = dims[cut];
            step_len *= dims[cut];
            step_groups *= if reduced.has(cut) { 1 } else { dims[cut] };
            cut -= 1;
        }
        let steps = dims[cut].min(capacity / step_len);
        chunk[cut] = steps;
        let run = if has_runs { std::mem::replace(&mut chunk[RANK - 1], 1) } else { 1 };

        let repeats = if reduced.has(cut) { (LONG_CHUNK / (steps * step_len)).max(1) } else { 1 };
        let (long_steps, is_empty) = (dims[cut].min(steps * repeats), shape.contains(&0));
        let run_groups = broadcast_groups(&chunk, reduced);
        Self { dims, reduced, cut, steps, long_steps, step_len, step_groups, is_empty, run, run_groups }
    }

    /// The length of the runs that a chunk consists of, each within one group. It is 1 where they would be short.
    pub fn run_len(&self) -> usize {
        self.run
    }

    /// The group of each run of a chunk, counted from the first of its block.
    pub fn run_groups(&self) -> &[u16] {
        &self.run_groups
    }

    /// Whether run `i` of a chunk is in group `i` of its block.
    pub fn has_a_run_for_each_group(&self) -> bool {
        self.run_groups.len() == self.step_groups * if self.reduced.has(self.cut) { 1 } else { self.steps }
    }

    /// The elements in a whole chunk.
    pub fn chunk_len(&self) -> usize {
        self.steps * self.step_len
    }

    /// The elements in the longest of [`Self::long_chunks`], rounded up to whole vectors of any type.
    pub fn capacity(&self) -> usize {
        (self.long_steps * self.step_len).next_multiple_of(16)
    }

    /// The blocks, in the order of their groups.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let mut end = 0;
        (0..if self.is_empty { 0 } else { self.count(false, self.steps) }).map(move |index| {
            let start = end;
            end += self.group_count(index);
            Block { index, groups: start..end }
        })
    }

    fn group_count(&self, block: usize) -> usize {
        let steps = if self.reduced.has(self.cut) { 1 } else { self.chunk(block, 0, self.steps).len / self.step_len };
        steps * self.step_groups
    }

    /// The chunks of a block.
    pub fn chunks(&self, block: &Block) -> impl Iterator<Item = Chunk> {
        self.cut_into(block, self.steps)
    }

    /// The same elements with neighbouring chunks joined, so that they take fewer reads and writes.
    pub fn long_chunks(&self, block: &Block) -> impl Iterator<Item = Chunk> {
        self.cut_into(block, self.long_steps)
    }

    fn cut_into(&self, block: &Block, steps: usize) -> impl Iterator<Item = Chunk> {
        (0..self.count(true, steps)).map(move |index| self.chunk(block.index, index, steps))
    }

    /// How many chunks of so many `steps` lie along the reduced axes, or along the kept ones.
    fn count(&self, reduced: bool, steps: usize) -> usize {
        let axes = (0..=self.cut).filter(|&axis| self.reduced.has(axis) == reduced);
        axes.map(|axis| self.dims[axis].div_ceil(chunk_span(axis, self.cut, steps))).product()
    }

    /// Chunk `index` of a block. Up to the cut axis, `block` counts through the kept axes in row-major order, and
    /// `index` counts through the reduced ones.
    fn chunk(&self, mut block: usize, mut index: usize, steps: usize) -> Chunk {
        let (mut chunk, mut stride) = (Chunk { start: 0, len: 0 }, self.step_len);
        for axis in (0..=self.cut).rev() {
            let (len, span) = (self.dims[axis], chunk_span(axis, self.cut, steps));
            let counter = if self.reduced.has(axis) { &mut index } else { &mut block };
            let position = *counter % len.div_ceil(span) * span;
            *counter /= len.div_ceil(span);
            if axis == self.cut {
                chunk.len = span.min(len - position) * stride;
            }
            chunk.start += position * stride;
            stride *= len;
        }
        chunk
    }
}

/// How far a chunk reaches along an axis up to the cut one.
fn chunk_span(axis: usize, cut: usize, steps: usize) -> usize {
    if axis == cut { steps } else { 1 }
}

/// The group of each position in `dims`, in row-major order.
///
/// The list is built from the last axis to the first, by repeating it for each step along the next axis. If that axis
/// is kept, each repeat gets new group numbers.
fn broadcast_groups(dims: &[usize], reduced: AxisSet) -> Vec<u16> {
    let (mut run_groups, mut groups) = (vec![0_u16], 1);
    for (axis, &len) in dims.iter().enumerate().rev() {
        let (pattern, stride) = (std::mem::take(&mut run_groups), if reduced.has(axis) { 0 } else { groups });
        for step in 0..len {
            run_groups.extend(pattern.iter().map(|&group| group + (step * stride) as u16));
        }
        groups += (len - 1) * stride;
    }
    run_groups
}
