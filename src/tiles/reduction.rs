//! Flushed rows reduced to labels by an argmax or a threshold. It goes strip by strip, so that their floats are
//! never held twice.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::strips::StripShape;
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::error::Result;
use crate::base::memory::Scratch;
use crate::base::tensor::element_count;
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::outputs::{NO_CLASS, Store};

/// About how many blocks of floats are in working memory at a time.
const BLOCKS: usize = 4096;

/// The argmax or the threshold of some rows of a raster.
pub(super) struct Reduction {
    strip: StripShape,
    rows: Range<usize>,
    store: Store,
    /// The result's dims: `[rows, W]` for an argmax, and else `[C, rows, W]`.
    pub dims: Vec<usize>,
}

impl Reduction {
    /// Refuses a result that is past the limit.
    pub fn new(strip: StripShape, rows: Range<usize>, store: Store) -> Result<Self> {
        store.check()?;
        let dims = if store == Store::Argmax {
            Store::check_classes("this stitcher", strip.channels)?;
            vec![rows.len(), strip.width]
        } else {
            vec![strip.channels, rows.len(), strip.width]
        };
        element_count(&dims, store.dtype())?;
        Ok(Self { strip, rows, store, dims })
    }

    /// Writes the part of the result that lies in strip `index`, which is missing if no tile has fallen on it.
    pub fn write(
        &self,
        index: usize,
        strip: Option<&dyn Input>,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let StripShape { channels, width, .. } = self.strip;
        let element = self.store.dtype().size();
        strip.map_or(Ok(()), |strip| check_byte_len("strip", strip, self.strip.bytes()?))?;
        check_byte_len("output", output, self.dims.iter().product::<usize>() * element)?;
        let rows = self.strip.rows_in_strip(index, self.rows.clone());

        // An argmax takes all classes at once, with their blocks interleaved.
        let classes = if self.store == Store::Argmax { channels } else { 1 };
        let chunk = (BLOCKS / classes).max(1) * BLOCK;
        let [staging, interleaved, labels] =
            scratch.split([chunk * size_of::<f32>(), chunk * classes * size_of::<f32>(), chunk * element])?;
        let interleaved: &mut [Floats] = cast_slice_mut(interleaved);
        for plane in 0..channels / classes {
            for done in (0..rows.len() * width).step_by(chunk) {
                let count = chunk.min(rows.len() * width - done);
                let start = (plane * self.rows.len() + rows.start - self.rows.start) * width + done;
                let Some(strip) = strip else {
                    let blank = if self.store == Store::Argmax { NO_CLASS } else { 0 };
                    cast_slice_mut(labels).fill(blank);
                    output.write(start * element, &labels[..count * element]);
                    continue;
                };
                let read = |plane: usize, into: &mut [u8]| {
                    let start = self.strip.offset(plane, rows.start) + done;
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
                    read(channels, staging);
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
