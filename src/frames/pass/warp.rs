//! The pass for a region that is warped, in place of the resize or before it. It makes a strip of rows at a
//! time, tile by tile.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::encoding::Encoding;
use super::reader::{ReadPlan, Reader, Source};
use super::rows::Shape;
use super::run::Workspace;
use super::stages::Stages;
use super::writer::{Strip, Target, Writer};
use crate::base::buffer::{Input, Output};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::memory::Scratch;
use crate::frames::placement::Placement;
use crate::kernel::BLOCK;
use crate::kernel::warp::{Patch, Positions, Warp};
use crate::simd::{F32x4, U8x16};

/// The pixels in a strip. The input patches of adjacent strips overlap under a rotation, so taller strips read less of
/// it twice.
const STRIP_PIXELS: usize = 1 << 17;

fn strip_rows(kept: Rect) -> usize {
    (STRIP_PIXELS / kept.width).min(kept.height)
}

/// The strips in which the outputs of `kept` are made.
pub fn strips(kept: Rect) -> impl Iterator<Item = Rect> {
    let (rows, end) = (strip_rows(kept), kept.rows().end);
    kept.rows().step_by(rows).map(move |top| Rect::spanning(kept.columns(), top..end.min(top + rows)))
}

pub struct WarpPass<'a> {
    source: &'a Source,
    warp: Warp,
    /// The outputs to make.
    kept: Rect,
}

impl<'a> WarpPass<'a> {
    pub fn new(source: &'a Source, warp: Warp, kept: Rect) -> Self {
        Self { source, warp, kept }
    }

    /// Turns the picture in `input` into its part of the tensor in `output`.
    pub fn run(
        &self,
        encoding: &Encoding,
        placement: &Placement,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut sizes = [Strip::new(encoding, placement).bytes(); 5];
        sizes[1..].copy_from_slice(&self.buffer_sizes());
        let [elements, buffers @ ..] = scratch.split(sizes)?;
        let mut writer = Writer::begin(encoding, placement, 0, output, target, elements);
        self.for_each_row(input, buffers, &mut |_, planes| writer.push_u8(planes));
        writer.end();
        Ok(())
    }

    /// Warps the picture in `input` to tightly packed planes in scratch memory, and runs `stages` on those.
    pub fn run_before(
        &self,
        stages: &Stages,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (workspace, Rect { width, height, .. }) = (Workspace::new(stages)?, self.kept);
        let mut sizes = [self.source.planes * width * height; 12];
        sizes[1..5].copy_from_slice(&self.buffer_sizes());
        sizes[5..].copy_from_slice(&workspace.sizes);
        let [warped, reader, samples, positions, levels, buffers @ ..] = scratch.split(sizes)?;
        self.for_each_row(input, [reader, samples, positions, levels], &mut |y, planes| {
            for (plane, row) in warped.chunks_exact_mut(width * height).zip(planes) {
                plane[y * width..][..width].copy_from_slice(&row[..width]);
            }
        });
        stages.run_in(&workspace, 0..stages.placement.kept.height, &warped, output, target, buffers);
        Ok(())
    }

    /// The shape of one strip of results.
    fn levels(&self) -> Shape {
        // One extra block in each row, since a tile may start at any column and writes whole blocks.
        Shape::new(self.source.planes, strip_rows(self.kept), self.kept.width + BLOCK)
    }

    /// The bytes of each buffer, in the order that [`Self::for_each_row`] takes them.
    fn buffer_sizes(&self) -> [usize; 4] {
        let (mut reader_bytes, mut patch_bytes) = (0, 0);
        for strip in strips(self.kept) {
            self.warp.for_each_tile(strip, usize::MAX, &mut |_, patch| {
                let (read_plan, shape) = self.read_plan(patch);
                (reader_bytes, patch_bytes) =
                    (read_plan.bytes().max(reader_bytes), shape.bytes::<U8x16>().max(patch_bytes));
            });
        }
        let levels = self.levels();
        [reader_bytes, patch_bytes, levels.stride * size_of::<Positions>(), levels.bytes::<U8x16>()]
    }

    /// Calls `visit` with the index and the planes of each output row, from the top.
    fn for_each_row(
        &self,
        input: &dyn Input,
        [reader, samples, positions, levels]: [&mut [u8]; 4],
        visit: &mut dyn FnMut(usize, [&[u8]; 3]),
    ) {
        let (kept, planes) = (self.kept, self.source.planes);
        let (positions, mut levels) = (cast_slice_mut::<_, Positions>(positions), self.levels().view::<U8x16>(levels));
        for strip in strips(kept) {
            self.warp.for_each_tile(strip, usize::MAX, &mut |tile, patch| {
                let (read_plan, shape) = self.read_plan(patch);
                let mut samples = shape.view::<U8x16>(&mut samples[..shape.bytes::<U8x16>()]);
                let mut reader = Reader::new(&read_plan, input, reader);
                (0..shape.height).step_by(BLOCK).for_each(|first| reader.band(first, &mut samples));
                // The reader may have started a column early, to align with a chroma sample.
                let (skip, stride) = ((patch.columns.start - read_plan.first_column) as usize, shape.stride * BLOCK);
                let positions = &mut positions[..tile.width.div_ceil(BLOCK)];
                for y in tile.rows() {
                    self.warp.locate((tile.x, y), patch, stride, positions);
                    for (plane, row) in levels.row(y - strip.y).into_iter().enumerate().take(planes) {
                        let samples = &cast_slice::<_, u8>(samples.plane_from(plane, 0))[skip..];
                        // Tiles come from left to right, so the next one replaces what this one writes past its end.
                        let row = cast_slice_mut::<_, u8>(row)[tile.x - kept.x..].as_chunks_mut().0;
                        for (into, block) in row.iter_mut().zip(&*positions) {
                            let values: [F32x4; 4] = cast(self.warp.sample(samples, stride, block));
                            *into = U8x16::narrow_i32(values.map(F32x4::round)).lanes();
                        }
                    }
                }
            });
            strip.rows().for_each(|y| visit(y, levels.row(y - strip.y).map(|row| cast_slice(row))));
        }
    }

    /// The read plan for a patch, and the shape of the buffer that it is read into.
    fn read_plan(&self, patch: &Patch) -> (ReadPlan, Shape) {
        let read_plan = ReadPlan::new(self.source, patch.columns.clone(), patch.rows.clone().collect());
        let shape = Shape::new(self.source.planes, patch.rows.len(), read_plan.width());
        (read_plan, shape)
    }
}
