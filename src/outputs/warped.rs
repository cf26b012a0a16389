//! Affine and perspective warps of tensors, one output tile at a time.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::Job;
use super::sink::Sink;
use crate::base::buffer::Output;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::memory::{Scratch, repeat};
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, Floats};
use crate::kernel::warp::{PATCH_SAMPLES, Patch, Positions, Warp};

/// The most blocks in a tile: 128 x 128 pixels.
const TILE_BLOCKS: usize = 1024;
/// The most blocks in a tile, summed over all the classes of an argmax.
const CLASS_BLOCKS: usize = 16 * TILE_BLOCKS;

pub(crate) struct Warped {
    /// Maps outputs to the input. Taps are clamped to its bounds.
    pub warp: Warp,
    /// The outputs that may map into the input. All others get the fill value.
    pub area: Rect,
    /// Decides which outputs are covered: those that it maps inside its bounds. It is `warp` at the tensor's
    /// resolution, which may be finer than the map's.
    pub coverage: Warp,
}

impl Warped {
    /// The most blocks in a tile. The rounding of positions depends on the tiling, so the GPU's tables use it too.
    pub fn tile_blocks(job: &Job) -> usize {
        (CLASS_BLOCKS / job.classes).clamp(1, TILE_BLOCKS)
    }

    pub fn run(&self, job: &Job, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let (dtype, max_blocks) = (job.store.dtype(), Self::tile_blocks(job));
        let [sink, samples, positions, values, covered] = scratch.split([
            Sink::bytes(job.output.width, dtype),
            PATCH_SAMPLES * job.working_dtype().size(),
            max_blocks * size_of::<Positions>(),
            max_blocks * job.classes * size_of::<Floats>(),
            max_blocks * BLOCK,
        ])?;
        let mut sink = Sink::new(output, dtype, sink);
        let (positions, values): (&mut [Positions], &mut [Floats]) =
            (cast_slice_mut(positions), cast_slice_mut(values));
        sink.fill(0..job.plane_start(job.planes()), &job.fill);

        self.warp.for_each_tile(self.area, max_blocks, &mut |tile, patch| {
            if !self.mark_covered(tile, patch, covered) {
                return;
            }
            let (blocks, stride, size) = (tile.width.div_ceil(BLOCK), patch.columns.len(), dtype.size());
            let positions = &mut positions[..blocks * tile.height];
            for (y, row) in tile.rows().zip(positions.chunks_exact_mut(blocks)) {
                self.warp.locate((tile.x, y), patch, stride, row);
            }
            for plane in 0..job.planes() {
                for class in 0..job.classes {
                    self.read_patch(job, plane * job.classes + class, patch, samples);
                    if !job.is_copy {
                        for (value, block) in values.iter_mut().skip(class).step_by(job.classes).zip(&*positions) {
                            *value = self.warp.sample::<f32>(cast_slice(samples), stride, block);
                        }
                    }
                }
                for (row, y) in tile.rows().enumerate() {
                    let slice = sink.reserve(job.index(plane, tile.x, y), tile.width);
                    if job.is_copy {
                        for (block, into) in positions[row * blocks..].iter().zip(slice.chunks_exact_mut(BLOCK * size))
                        {
                            planes::gather(size, samples, &block.indices, into);
                        }
                    } else {
                        let len = blocks * job.classes;
                        job.store.finish(&values[row * len..][..len], job.classes, slice);
                    }
                    let elements = slice.chunks_exact_mut(size).zip(&covered[row * tile.width..][..tile.width]);
                    elements
                        .filter(|(_, covered)| **covered == 0)
                        .for_each(|(out, _)| out.copy_from_slice(&job.fill[..size]));
                }
            }
        });
        sink.flush();
        Ok(())
    }

    /// Whether any output of a patch's tile may map into the input. A patch has a margin of two samples around the
    /// tile's positions, which does not count.
    pub fn overlaps_input(&self, patch: &Patch) -> bool {
        let overlaps = |patch: &Range<i32>, input: Range<usize>| {
            patch.end - 2 > input.start as i32 && patch.start + 2 < input.end as i32
        };
        overlaps(&patch.columns, self.warp.input.columns()) && overlaps(&patch.rows, self.warp.input.rows())
    }

    /// Writes a mask with 1 for each output of `tile` that maps into the input, and returns whether any does.
    pub fn mark_covered(&self, tile: Rect, patch: &Patch, covered: &mut [u8]) -> bool {
        if !self.overlaps_input(patch) {
            return false;
        }
        let covered = &mut covered[..tile.width * tile.height];
        for (y, row) in tile.rows().zip(covered.chunks_exact_mut(tile.width)) {
            row.iter_mut().zip(tile.columns()).for_each(|(flag, x)| *flag = self.coverage.maps_inside(x, y).into());
        }
        covered.contains(&1)
    }

    /// Reads a patch of one plane, replicating the input's edge. The patch must overlap the input's columns.
    fn read_patch(&self, job: &Job, plane: usize, patch: &Patch, samples: &mut [u8]) {
        let (input, size) = (self.warp.input, job.working_dtype().size());
        let first = patch.columns.start.max(input.x as i32);
        let [left, right] = [first, patch.columns.end.min(input.columns().end as i32)]
            .map(|column| (column - patch.columns.start) as usize * size);
        for (y, row) in patch.rows.clone().zip(samples.chunks_exact_mut(patch.columns.len() * size)) {
            let y = y.min(input.rows().end as i32 - 1).max(input.y as i32);
            job.read(plane, first as usize, y as usize, &mut row[left..right]);
            if left > 0 {
                row.copy_within(left..left + size, 0);
                repeat(&mut row[..left], size);
            }
            repeat(&mut row[right - size..], size);
        }
    }
}
