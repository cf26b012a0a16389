//! The order in which a tensor is visited.

use std::ops::Range;

use ndarray::aview1;

use crate::error::{Result, fail};
use crate::limits::RANK;
use crate::tensor::Dims;

/// The shortest run of one group's elements that is worth a loop of its own.
const SHORTEST_RUN: usize = 16;
/// The most elements in a tile of such runs.
const RUN_TILE: usize = 8192;
/// The most elements in any other tile, where each has sums or terms of its own that must stay in the cache too.
const LANE_TILE: usize = 1024;

/// A set of axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisSet(u8);

impl AxisSet {
    /// Every axis.
    pub const ALL: Self = Self(u8::MAX);

    /// Whether `axis` is one of them.
    pub fn has(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    /// These and `axis`.
    pub fn with(self, axis: usize) -> Self {
        Self(self.0 | 1 << axis)
    }

    /// These but for `axis`.
    pub fn without(self, axis: usize) -> Self {
        Self(self.0 & !(1 << axis))
    }

    /// What is left of `dims` when these axes are reduced to a length of 1.
    #[inline(never)]
    pub fn reduce(self, dims: &[usize]) -> Vec<usize> {
        let mut dims = dims.to_vec();
        dims.iter_mut().enumerate().filter(|(axis, _)| self.has(*axis)).for_each(|(_, len)| *len = 1);
        dims
    }

    /// The axis of `dims` that `axis` means, counting from the end if it is negative. Errors call it `name`.
    #[inline(never)]
    pub fn resolve(name: &str, axis: i64, dims: &[usize]) -> Result<usize> {
        let rank = dims.len() as i64;
        if !(-rank..rank).contains(&axis) {
            fail!(InvalidArgument, "{name} names axis {axis}, which is out of range for dims {}", Dims(dims));
        }
        Ok((if axis < 0 { axis + rank } else { axis }) as usize)
    }
}

/// Neighbouring elements.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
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

/// A tensor cut into tiles that all have one pattern of groups, or the start of it.
///
/// A tile is some steps along one axis, the cut one, with the whole of every later axis. Thus it is large however
/// short the last axes are.
pub struct Tiling {
    /// The lengths once neighbouring axes of a kind are joined, with ones in front.
    dims: [usize; RANK],
    reduced: AxisSet,
    cut: usize,
    /// The steps along the cut axis in a whole tile.
    steps: usize,
    /// The elements in one such step, and the groups.
    step_len: usize,
    step_groups: usize,
    blocks: usize,
    tiles_per_block: usize,
    run: usize,
    owners: Vec<u16>,
}

impl Tiling {
    /// For a tensor of `shape` whose groups are what the `axes` are reduced to.
    #[inline(never)]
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
        let room = if has_runs { RUN_TILE } else { LANE_TILE };
        let (mut cut, mut step_len, mut step_groups, mut tile) = (RANK - 1, 1, 1, [1; RANK]);
        while cut > 0 && dims[cut] <= room / step_len {
            tile[cut] = dims[cut];
            step_len *= dims[cut];
            step_groups *= if reduced.has(cut) { 1 } else { dims[cut] };
            cut -= 1;
        }
        let steps = dims[cut].min(room / step_len);
        tile[cut] = steps;
        let run = if has_runs { std::mem::replace(&mut tile[RANK - 1], 1) } else { 1 };

        let (mut blocks, mut tiles_per_block) = (usize::from(!shape.contains(&0)), 1);
        for (axis, len) in dims[..=cut].iter().enumerate() {
            let count = if reduced.has(axis) { &mut tiles_per_block } else { &mut blocks };
            *count *= len.div_ceil(tile_span(axis, cut, steps));
        }
        let owners = broadcast_groups(&tile, reduced);
        Self { dims, reduced, cut, steps, step_len, step_groups, blocks, tiles_per_block, run, owners }
    }

    /// The length of the runs that a tile consists of, each within one group. It is 1 where they would be short.
    pub fn run(&self) -> usize {
        self.run
    }

    /// The group of each run of a tile, counted from the first of its block.
    pub fn owners(&self) -> &[u16] {
        &self.owners
    }

    /// The elements in the largest tile, rounded up to whole vectors of any type.
    pub fn room(&self) -> usize {
        (self.steps * self.step_len).next_multiple_of(16)
    }

    /// The blocks, in the order of their groups.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let mut end = 0;
        (0..self.blocks).map(move |index| {
            let start = end;
            end += self.group_count(index);
            Block { index, groups: start..end }
        })
    }

    #[inline(never)]
    fn group_count(&self, block: usize) -> usize {
        let steps = if self.reduced.has(self.cut) { 1 } else { self.tile(block, 0).len / self.step_len };
        steps * self.step_groups
    }

    /// The tiles of a block.
    pub fn tiles(&self, block: &Block) -> impl Iterator<Item = Tile> {
        (0..self.tiles_per_block).map(|index| self.tile(block.index, index))
    }

    /// `block` counts through the kept axes up to the cut one, and `index` through the reduced ones.
    #[inline(never)]
    fn tile(&self, mut block: usize, mut index: usize) -> Tile {
        let (mut tile, mut stride) = (Tile { start: 0, len: 0 }, self.step_len);
        for axis in (0..=self.cut).rev() {
            let (len, span) = (self.dims[axis], tile_span(axis, self.cut, self.steps));
            let counter = if self.reduced.has(axis) { &mut index } else { &mut block };
            let position = *counter % len.div_ceil(span) * span;
            *counter /= len.div_ceil(span);
            if axis == self.cut {
                tile.len = span.min(len - position) * stride;
            }
            tile.start += position * stride;
            stride *= len;
        }
        tile
    }
}

/// How far a tile reaches along an axis up to the cut one.
fn tile_span(axis: usize, cut: usize, steps: usize) -> usize {
    if axis == cut { steps } else { 1 }
}

/// The group of each position in `dims`. From the last axis to the first, the pattern so far is broadcast along the
/// next, and moves on to new groups with each step unless that axis is reduced.
fn broadcast_groups(dims: &[usize], reduced: AxisSet) -> Vec<u16> {
    let (mut owners, mut groups) = (vec![0_u16], 1);
    for (axis, &len) in dims.iter().enumerate().rev() {
        let (pattern, stride) = (std::mem::take(&mut owners), if reduced.has(axis) { 0 } else { groups });
        if let Some(rows) = aview1(&pattern).broadcast((len, pattern.len())) {
            for ((step, _), &group) in rows.indexed_iter() {
                owners.push(group + (step * stride) as u16);
            }
        }
        groups += (len - 1) * stride;
    }
    owners
}
