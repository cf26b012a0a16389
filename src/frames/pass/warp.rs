//! The pass for a region that is warped rather than resized. It makes a strip of rows at a time, tile by tile.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::encoding::Encoding;
use super::reader::{ReadPlan, Reader, Source};
use super::rows::Shape;
use super::writer::{Strip, Target, Writer};
use crate::base::buffer::{Input, Output};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::memory::Scratch;
use crate::frames::placement::Placement;
use crate::frames::spec::{OutputType, Spec};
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
    placement: Placement,
    encoding: Encoding,
}

impl<'a> WarpPass<'a> {
    pub fn new(spec: &Spec, output: OutputType, source: &'a Source, warp: Warp, placement: Placement) -> Self {
        Self { source, warp, placement, encoding: Encoding::new(spec, output, source) }
    }

    /// Turns the picture in `input` into its part of the tensor in `output`.
    pub fn run(&self, input: &dyn Input, output: &mut dyn Output, target: Target, scratch: &mut Scratch) -> Result<()> {
        let (kept, planes) = (self.placement.kept, self.source.planes);
        // One extra block in each row, since a tile may start at any column and writes whole blocks.
        let levels = Shape::new(planes, strip_rows(kept), kept.width + BLOCK);
        let (mut reader_bytes, mut patch_bytes) = (0, 0);
        for strip in strips(kept) {
            self.warp.for_each_tile(strip, usize::MAX, &mut |_, patch| {
                let (read_plan, shape) = self.read_plan(patch);
                (reader_bytes, patch_bytes) =
                    (read_plan.bytes().max(reader_bytes), shape.bytes::<U8x16>().max(patch_bytes));
            });
        }
        let [reader, samples, positions, strip_levels, elements] = scratch.split([
            reader_bytes,
            patch_bytes,
            levels.stride * size_of::<Positions>(),
            levels.bytes::<U8x16>(),
            Strip::new(&self.encoding, &self.placement).bytes(),
        ])?;
        let (positions, mut levels) = (cast_slice_mut::<_, Positions>(positions), levels.view::<U8x16>(strip_levels));
        let mut writer = Writer::begin(&self.encoding, &self.placement, 0, output, target, elements);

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
            (0..strip.height).for_each(|y| writer.push_u8(levels.row(y).map(|row| cast_slice(row))));
        }
        writer.end();
        Ok(())
    }

    /// The read plan for a patch, and the shape of the buffer that it is read into.
    fn read_plan(&self, patch: &Patch) -> (ReadPlan, Shape) {
        let read_plan = ReadPlan::new(self.source, patch.columns.clone(), patch.rows.clone().collect());
        let shape = Shape::new(self.source.planes, patch.rows.len(), read_plan.width());
        (read_plan, shape)
    }
}
