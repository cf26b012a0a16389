//! The three coefficients of each group's transform, as a struct of arrays for the kernels.

use bytemuck::{Pod, cast_slice_mut};

use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::kernel::affine::{self, Affine, Kernel, SpecialValues};

/// Three arrays with a coefficient for each group of a block, and the same broadcast to each run of a chunk.
pub struct Coefficients<'a, T> {
    traversal: &'a Traversal,
    per_group: &'a mut [T],
    per_run: &'a mut [T],
}

fn thirds<T>(arrays: &mut [T]) -> [&mut [T]; 3] {
    let len = arrays.len() / 3;
    let (first, rest) = arrays.split_at_mut(len);
    let (second, third) = rest.split_at_mut(len);
    [first, second, third]
}

impl<'a, T: Pod> Coefficients<'a, T> {
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (per_group, per_run) = (space.per_group::<[T; 3]>(), space.per_group::<[T; 3]>());
        Self {
            traversal: space.traversal,
            per_group: per_group.as_flattened_mut(),
            per_run: per_run.as_flattened_mut(),
        }
    }

    /// The per-group arrays, to be filled in before [`Self::broadcast`]. They may be longer than the block.
    pub fn per_group(&mut self) -> [&mut [T]; 3] {
        thirds(self.per_group)
    }

    /// Fills them from a function of the group's index within the block.
    pub fn fill(&mut self, block: &Block, coefficients: &dyn Fn(usize) -> [T; 3]) {
        let [a, b, c] = self.per_group();
        for index in 0..block.groups.len() {
            [a[index], b[index], c[index]] = coefficients(index);
        }
    }

    /// Gathers the per-run arrays from the per-group ones. If runs and groups correspond one to one, it swaps the
    /// buffers instead, so the per-group arrays are invalid afterwards.
    pub fn broadcast(&mut self) {
        if self.traversal.has_one_run_per_group() {
            return std::mem::swap(&mut self.per_group, &mut self.per_run);
        }
        for (per_run, per_group) in thirds(self.per_run).into_iter().zip(thirds(self.per_group)) {
            for (coefficient, &group) in per_run.iter_mut().zip(self.traversal.run_groups()) {
                *coefficient = per_group[usize::from(group)];
            }
        }
    }

    /// Runs a kernel of [`linear`] on each chunk in `values`.
    pub fn run_kernel(&mut self, values: &mut [T], kernel: Kernel<T>) {
        let [a, b, c] = thirds(self.per_run);
        for chunk in values.chunks_mut(self.traversal.chunk_len()) {
            kernel(chunk, self.traversal.run_len(), [a, b, c]);
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        cast_slice_mut(self.per_group)
    }
}

impl Coefficients<'_, f64> {
    /// Sets the transform of each group of a block, and broadcasts it.
    pub fn load(&mut self, block: &Block, affines: &[Affine]) {
        self.fill(block, &|index| bytemuck::cast(affines[index]));
        self.broadcast();
    }

    /// Applies the broadcast transforms in place, to whole chunks from a reader.
    pub fn apply(&mut self, values: &mut [f64], special: SpecialValues) {
        self.run_kernel(values, &|values, run, coefficients| affine::affine_f64(values, run, coefficients, special));
    }
}
