//! Cache blocking: the order in which a tensor is visited for a reduction over any axes.

use std::ops::Range;

use super::axes::AxisSet;
use crate::base::limits::RANK;

/// The shortest run of one group's elements that is worth its own inner loop.
const MIN_RUN: usize = 16;
/// The most elements in a chunk of such runs.
const CHUNK_OF_RUNS: usize = 8192;
/// The same where runs are shorter. Each element then has its own accumulator or coefficients, which need cache too.
const MIXED_CHUNK: usize = 1024;
/// The length that short chunks are coalesced up to. As float32 they fit the L1 cache beside their coefficients.
const COALESCED_CHUNK: usize = 4096;

/// A contiguous range of elements, by flat index.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub start: usize,
    pub len: usize,
}

/// All the elements of a range of consecutive groups.
#[derive(Clone, Debug)]
pub struct Block {
    index: usize,
    /// The groups, numbered in row-major order of the kept axes.
    pub groups: Range<usize>,
}

/// A tensor split into blocks and chunks.
///
/// A chunk is a slice of `steps` indices along the *split axis*, with the whole of every later axis. So a chunk is
/// large however short the last axes are, and every chunk has the same pattern of groups. The last slice may be
/// shorter.
pub struct Traversal {
    /// The shape after coalescing adjacent axes that are both reduced or both kept, padded with leading 1s.
    dims: [usize; RANK],
    reduced: AxisSet,
    split_axis: usize,
    /// The length of a full chunk along the split axis.
    steps: usize,
    /// The same for one of [`Self::coalesced_chunks`].
    coalesced_steps: usize,
    /// The stride of the split axis, in elements.
    step_stride: usize,
    /// The number of groups within one step along the split axis.
    step_groups: usize,
    is_empty: bool,
    run: usize,
    run_groups: Vec<u16>,
}

impl Traversal {
    /// For a tensor of `shape` that is reduced over `axes`.
    pub fn new(shape: &[usize], axes: AxisSet) -> Self {
        let (mut dims, mut reduced, mut first) = ([1; RANK], AxisSet::default(), RANK);
        for (axis, &len) in shape.iter().enumerate().rev().filter(|(_, len)| **len > 1) {
            if first == RANK || reduced.has(first) != axes.has(axis) {
                first -= 1;
                reduced = if axes.has(axis) { reduced.with(first) } else { reduced };
            }
            dims[first] *= len;
        }

        let has_runs = reduced.has(RANK - 1) && dims[RANK - 1] >= MIN_RUN;
        let capacity = if has_runs { CHUNK_OF_RUNS } else { MIXED_CHUNK };
        let (mut split_axis, mut step_stride, mut step_groups, mut chunk) = (RANK - 1, 1, 1, [1; RANK]);
        while split_axis > 0 && dims[split_axis] <= capacity / step_stride {
            chunk[split_axis] = dims[split_axis];
            step_stride *= dims[split_axis];
            step_groups *= if reduced.has(split_axis) { 1 } else { dims[split_axis] };
            split_axis -= 1;
        }
        let steps = dims[split_axis].min(capacity / step_stride);
        chunk[split_axis] = steps;
        let run = if has_runs { std::mem::replace(&mut chunk[RANK - 1], 1) } else { 1 };

        let repeats = if reduced.has(split_axis) { (COALESCED_CHUNK / (steps * step_stride)).max(1) } else { 1 };
        let (coalesced_steps, is_empty) = (dims[split_axis].min(steps * repeats), shape.contains(&0));
        let run_groups = broadcast_groups(&chunk, reduced);
        Self { dims, reduced, split_axis, steps, coalesced_steps, step_stride, step_groups, is_empty, run, run_groups }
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
    pub fn has_one_run_per_group(&self) -> bool {
        self.run_groups.len() == self.step_groups * if self.reduced.has(self.split_axis) { 1 } else { self.steps }
    }

    /// The number of elements in a full chunk.
    pub fn chunk_len(&self) -> usize {
        self.steps * self.step_stride
    }

    /// The elements in the longest of [`Self::coalesced_chunks`], rounded up to whole vectors of any type.
    pub fn capacity(&self) -> usize {
        (self.coalesced_steps * self.step_stride).next_multiple_of(16)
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
        let steps =
            if self.reduced.has(self.split_axis) { 1 } else { self.chunk(block, 0, self.steps).len / self.step_stride };
        steps * self.step_groups
    }

    /// The chunks of a block.
    pub fn chunks(&self, block: &Block) -> impl Iterator<Item = Chunk> {
        self.chunks_of(block, self.steps)
    }

    /// The same elements with adjacent chunks coalesced, so that they take fewer reads and writes.
    pub fn coalesced_chunks(&self, block: &Block) -> impl Iterator<Item = Chunk> {
        self.chunks_of(block, self.coalesced_steps)
    }

    fn chunks_of(&self, block: &Block, steps: usize) -> impl Iterator<Item = Chunk> {
        (0..self.count(true, steps)).map(move |index| self.chunk(block.index, index, steps))
    }

    /// How many chunks of so many `steps` lie along the reduced axes, or along the kept ones.
    fn count(&self, reduced: bool, steps: usize) -> usize {
        let axes = (0..=self.split_axis).filter(|&axis| self.reduced.has(axis) == reduced);
        axes.map(|axis| self.dims[axis].div_ceil(chunk_span(axis, self.split_axis, steps))).product()
    }

    /// Chunk `index` of a block. Over the axes up to the split axis, `block` is a row-major index into the kept axes,
    /// and `index` one into the reduced axes.
    fn chunk(&self, mut block: usize, mut index: usize, steps: usize) -> Chunk {
        let (mut chunk, mut stride) = (Chunk { start: 0, len: 0 }, self.step_stride);
        for axis in (0..=self.split_axis).rev() {
            let (len, span) = (self.dims[axis], chunk_span(axis, self.split_axis, steps));
            let counter = if self.reduced.has(axis) { &mut index } else { &mut block };
            let position = *counter % len.div_ceil(span) * span;
            *counter /= len.div_ceil(span);
            if axis == self.split_axis {
                chunk.len = span.min(len - position) * stride;
            }
            chunk.start += position * stride;
            stride *= len;
        }
        chunk
    }
}

/// The extent of a chunk along an axis up to the split axis.
fn chunk_span(axis: usize, split_axis: usize, steps: usize) -> usize {
    if axis == split_axis { steps } else { 1 }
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
