//! Finished rows of a mosaic as labels, made strip by strip so that their floats are never held twice.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::mosaic::Mosaic;
use crate::buffer::{Input, Output, check_holds};
use crate::error::{Result, fail};
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::memory::Scratch;
use crate::tensor::element_count;
use crate::tensors::{NO_CLASS, Store};

/// About how many blocks of floats are in working memory at a time.
const BLOCKS: usize = 4096;

/// Some rows of a [`Mosaic`], and what to store for their pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// Those of a strip: `[C + 1, rows, W]`.
    strip_dims: [usize; 3],
    rows: Range<usize>,
    store: Store,
    dims: Vec<usize>,
}

impl Reduction {
    /// Refuses a result that is past the limit.
    pub fn new(mosaic: &Mosaic, rows: Range<usize>, store: Store) -> Result<Self> {
        if rows.start > rows.end || rows.end > mosaic.size().height {
            fail!(InvalidArgument, "`rows` must lie inside the {} raster", mosaic.size());
        }
        store.check()?;
        let strip_dims @ [planes, _, width] = mosaic.strip_dims();
        if store == Store::Argmax {
            Store::check_classes("this stitcher", planes - 1)?;
        }
        let dims = [planes - 1, rows.len(), width][usize::from(store == Store::Argmax)..].to_vec();
        element_count(&dims, store.dtype())?;
        Ok(Self { strip_dims, rows, store, dims })
    }

    /// The result's dims: `[rows, W]` for an argmax, and else `[C, rows, W]`.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The strips that hold the rows.
    pub fn strips(&self) -> Range<usize> {
        self.rows.start / self.strip_dims[1]..self.rows.end.div_ceil(self.strip_dims[1])
    }

    /// Writes the part of the result that lies in strip `index`, which is missing if no tile has fallen on it.
    pub fn write(
        &self,
        index: usize,
        strip: Option<&dyn Input>,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let [planes, strip_rows, width] = self.strip_dims;
        let element = self.store.dtype().size();
        strip.map_or(Ok(()), |strip| check_holds("strip", strip, planes * strip_rows * width * size_of::<f32>()))?;
        check_holds("output", output, self.dims.iter().product::<usize>() * element)?;
        let top = index.saturating_mul(strip_rows);
        let rows = self.rows.start.max(top)..self.rows.end.min(top.saturating_add(strip_rows));

        // An argmax takes all classes at once, with their blocks in turn.
        let classes = if self.store == Store::Argmax { planes - 1 } else { 1 };
        let piece = (BLOCKS / classes).max(1) * BLOCK;
        let [staging, interleaved, labels] =
            scratch.split([piece * size_of::<f32>(), piece * classes * size_of::<f32>(), piece * element])?;
        let interleaved: &mut [Floats] = cast_slice_mut(interleaved);
        for plane in 0..(planes - 1) / classes {
            for done in (0..rows.len() * width).step_by(piece) {
                let count = piece.min(rows.len() * width - done);
                let start = (plane * self.rows.len() + rows.start - self.rows.start) * width + done;
                let Some(strip) = strip else {
                    let blank = if self.store == Store::Argmax { NO_CLASS } else { 0 };
                    cast_slice_mut(labels).fill(blank);
                    output.write(start * element, &labels[..count * element]);
                    continue;
                };
                let read = |plane: usize, into: &mut [u8]| {
                    let start = (plane * strip_rows + rows.start - top) * width + done;
                    strip.read(start * size_of::<f32>(), &mut into[..count * size_of::<f32>()]);
                };
                let blocks = &mut interleaved[..count.div_ceil(BLOCK) * classes];
                for class in 0..classes {
                    read(plane + class, staging);
                    for (slot, block) in blocks[class..].iter_mut().step_by(classes).zip(cast_slice(staging)) {
                        *slot = *block;
                    }
                }
                self.store.finish(blocks, classes, &mut labels[..count.next_multiple_of(BLOCK) * element]);
                if self.store == Store::Argmax {
                    read(planes - 1, staging);
                    for (label, &weight) in cast_slice_mut(labels).iter_mut().zip(cast_slice::<_, f32>(staging)) {
                        *label = if weight == 0.0 { NO_CLASS } else { *label };
                    }
                }
                output.write(start * element, &labels[..count * element]);
            }
        }
        Ok(())
    }
}
