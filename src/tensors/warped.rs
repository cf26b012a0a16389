//! Resampling through a transform, a tile at a time.

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::Job;
use super::sink::Sink;
use crate::buffer::Output;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, Floats};
use crate::kernel::warp::{PATCH_SAMPLES, Patch, Positions, Warp};
use crate::memory::{Scratch, repeat};

/// The most blocks in a tile: 128 x 128 pixels.
const TILE_BLOCKS: usize = 1024;
/// The same over all its classes.
const CLASS_BLOCKS: usize = 16 * TILE_BLOCKS;

pub(super) struct Warped {
    /// Taps are clamped to its input.
    pub warp: Warp,
    /// The outputs that may see the input.
    pub area: Rect,
    /// An output sees the input if this takes it inside. It is `warp` at the tensor's resolution, whose pixels may be
    /// finer than the map's cells.
    pub view: Warp,
}

impl Warped {
    pub fn run(&self, job: &Job, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let (dtype, max_blocks) = (job.store.dtype(), (CLASS_BLOCKS / job.classes).clamp(1, TILE_BLOCKS));
        let [sink, samples, positions, values, seen] = scratch.split([
            Sink::bytes(job.output.width, dtype),
            PATCH_SAMPLES * job.working_dtype().size(),
            max_blocks * size_of::<Positions>(),
            max_blocks * job.classes * size_of::<Floats>(),
            max_blocks * BLOCK,
        ])?;
        let mut sink = Sink::new(output, dtype, sink);
        let (positions, values): (&mut [Positions], &mut [Floats]) =
            (cast_slice_mut(positions), cast_slice_mut(values));
        sink.fill(0..job.index(job.planes(), 0, 0), &job.fill);

        self.warp.for_each_tile(self.area, max_blocks, &mut |tile, patch| {
            if !self.mark_seen(tile, patch, seen) {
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
                    if !job.copies {
                        for (value, block) in values.iter_mut().skip(class).step_by(job.classes).zip(&*positions) {
                            *value = self.warp.sample::<f32>(cast_slice(samples), stride, block);
                        }
                    }
                }
                for (row, y) in tile.rows().enumerate() {
                    let piece = sink.piece(job.index(plane, tile.x, y), tile.width);
                    if job.copies {
                        for (block, into) in positions[row * blocks..].iter().zip(piece.chunks_exact_mut(BLOCK * size))
                        {
                            planes::gather(size, samples, &block.indices, into);
                        }
                    } else {
                        let len = blocks * job.classes;
                        job.store.finish(&values[row * len..][..len], job.classes, piece);
                    }
                    let elements = piece.chunks_exact_mut(size).zip(&seen[row * tile.width..][..tile.width]);
                    elements
                        .filter(|(_, seen)| **seen == 0)
                        .for_each(|(out, _)| out.copy_from_slice(&job.fill[..size]));
                }
            }
        });
        sink.flush();
        Ok(())
    }

    /// Sets a 1 for each output of `tile` that sees the input, and says whether any does.
    fn mark_seen(&self, tile: Rect, patch: &Patch, seen: &mut [u8]) -> bool {
        let input = [self.warp.input.columns(), self.warp.input.rows()];
        // A patch reaches two samples past the tile's positions, so one that only just meets the input is not in it.
        let is_apart = |axis: usize, reach: &std::ops::Range<i32>| {
            reach.end - 2 <= input[axis].start as i32 || reach.start + 2 >= input[axis].end as i32
        };
        if is_apart(0, &patch.columns) || is_apart(1, &patch.rows) {
            return false;
        }
        let seen = &mut seen[..tile.width * tile.height];
        for (y, row) in tile.rows().zip(seen.chunks_exact_mut(tile.width)) {
            row.iter_mut().zip(tile.columns()).for_each(|(flag, x)| *flag = self.view.sees(x, y).into());
        }
        seen.contains(&1)
    }

    /// Reads a patch of one plane, in which the input's edge repeats. It must share a column with the input.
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
