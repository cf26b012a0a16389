//! The three terms of each group's map, laid out for the kernels.

use bytemuck::{Pod, cast_slice_mut};

use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::kernel::linear::{self, Exceptions, Kernel, Linear};

/// Three lists with a term for each group of a block, and the same broadcast to the runs of a chunk.
pub struct Terms<'a, T> {
    traversal: &'a Traversal,
    of_groups: &'a mut [T],
    of_runs: &'a mut [T],
}

fn thirds<T>(lists: &mut [T]) -> [&mut [T]; 3] {
    let len = lists.len() / 3;
    let (first, rest) = lists.split_at_mut(len);
    let (second, third) = rest.split_at_mut(len);
    [first, second, third]
}

impl<'a, T: Pod> Terms<'a, T> {
    /// Takes its buffers from `space`.
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (of_groups, of_runs) = (space.per_group::<[T; 3]>(), space.per_group::<[T; 3]>());
        Self {
            traversal: space.traversal,
            of_groups: of_groups.as_flattened_mut(),
            of_runs: of_runs.as_flattened_mut(),
        }
    }

    /// The terms of each group, to be filled in before [`Self::broadcast`]. The lists may be longer than the block.
    pub fn of_groups(&mut self) -> [&mut [T]; 3] {
        thirds(self.of_groups)
    }

    /// Fills them in by each group's place in the block.
    pub fn fill(&mut self, block: &Block, terms: &dyn Fn(usize) -> [T; 3]) {
        let [a, b, c] = self.of_groups();
        for index in 0..block.groups.len() {
            [a[index], b[index], c[index]] = terms(index);
        }
    }

    /// Gives each run of a chunk the terms of its group. That leaves any values in [`Self::of_groups`].
    pub fn broadcast(&mut self) {
        if self.traversal.has_a_run_for_each_group() {
            return std::mem::swap(&mut self.of_groups, &mut self.of_runs);
        }
        for (of_runs, of_groups) in thirds(self.of_runs).into_iter().zip(thirds(self.of_groups)) {
            for (term, &group) in of_runs.iter_mut().zip(self.traversal.run_groups()) {
                *term = of_groups[usize::from(group)];
            }
        }
    }

    /// Runs a kernel of [`linear`] on each chunk in `values`.
    pub fn map(&mut self, values: &mut [T], kernel: Kernel<T>) {
        let [a, b, c] = thirds(self.of_runs);
        for chunk in values.chunks_mut(self.traversal.chunk_len()) {
            kernel(chunk, self.traversal.run_len(), [a, b, c]);
        }
    }

    /// The bytes of [`Self::of_groups`].
    pub fn bytes(&mut self) -> &mut [u8] {
        cast_slice_mut(self.of_groups)
    }
}

impl Terms<'_, f64> {
    /// Takes the map of each group of a block, and broadcasts it.
    pub fn load(&mut self, block: &Block, maps: &[Linear]) {
        self.fill(block, &|index| bytemuck::cast(maps[index]));
        self.broadcast();
    }

    /// Maps the chunks that a reader has lent.
    pub fn apply(&mut self, values: &mut [f64], exceptions: Exceptions) {
        self.map(values, &|values, run, terms| linear::map_f64(values, run, terms, exceptions));
    }
}
