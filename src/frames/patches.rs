//! Storing a picture as a list of patches or tiles, while its rows stream out of the pass.

use std::ops::Range;

use crate::base::buffer::{Buffer, InputOutput, Output};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::zeroed;

/// A patch whose rows have at least this many bytes is written to the output row by row. Narrower ones are buffered
/// first.
const DIRECT_BYTES: usize = 1024;

/// How a tensor is cut into patches, which then follow each other in reading order. A tile is a large patch.
///
/// A patch is `[channel, frame, row, column]`, or `[frame, row, column, channel]` with
/// [`Layout::Nhwc`](crate::Layout::Nhwc).
///
/// ```
/// use tensorprep::{Patches, Size};
///
/// let qwen2_vl = Patches { merge: 2, frames: 2, ..Patches::new(Size::square(14)) };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patches {
    /// The size of a patch.
    pub size: Size,
    /// The spatial merge size: each group of `merge` by `merge` patches is stored contiguously, for a model that merges
    /// them.
    pub merge: usize,
    /// The temporal patch size: how many frames a patch spans.
    pub frames: usize,
}

impl Patches {
    /// Of one frame, and not merged.
    pub fn new(size: Size) -> Self {
        Self { size, merge: 1, frames: 1 }
    }

    /// The columns and rows of patches in a tensor of `size`, which they must fill.
    pub fn grid(&self, size: Size) -> Result<Size> {
        self.size.check(&"patches.size", limits::SIDE)?;
        check_count(&"patches.merge", self.merge, 1, limits::SIDE)?;
        check_count(&"patches.frames", self.frames, 1, limits::BATCH)?;
        let group = Size::new(self.size.width * self.merge, self.size.height * self.merge);
        if !(size.width.is_multiple_of(group.width) && size.height.is_multiple_of(group.height)) {
            fail!(InvalidArgument, "a {size} picture cannot be cut into patches: it must be a multiple of {group}");
        }
        Ok(Size::new(size.width / self.size.width, size.height / self.size.height))
    }
}

/// Takes the rows of a tensor in order, one channel of one row at a time, and stores them as patches.
pub(super) struct PatchWriter<'a> {
    pub patches: Patches,
    /// The temporal slots of each patch that this picture fills.
    pub frames: Range<usize>,
    pub output: &'a mut dyn InputOutput,
    /// The offset of the first patch in `output`.
    pub start: usize,
    /// The planes of the tensor: one for each channel, or one in all if they are interleaved.
    pub planes: usize,
    pub size: Size,
    pub pixel_bytes: usize,
    /// The buffer for one row of merge groups, which is contiguous in the output. It is empty if rows are written
    /// directly.
    pub band: Vec<u8>,
}

impl PatchWriter<'_> {
    pub fn with_band(mut self) -> Result<Self> {
        if self.run_bytes() < DIRECT_BYTES {
            self.band = zeroed(self.band_bytes())?;
        }
        Ok(self)
    }

    /// The bytes in one row of one plane of a patch.
    fn run_bytes(&self) -> usize {
        self.patches.size.width * self.pixel_bytes
    }

    fn band_rows(&self) -> usize {
        self.patches.size.height * self.patches.merge
    }

    fn band_bytes(&self) -> usize {
        self.planes * self.patches.frames * self.band_rows() * self.size.width * self.pixel_bytes
    }
}

impl Buffer for PatchWriter<'_> {
    fn byte_len(&self) -> usize {
        self.planes * self.size.height * self.size.width * self.pixel_bytes
    }
}

impl Output for PatchWriter<'_> {
    fn write(&mut self, offset: usize, row: &[u8]) {
        let (Patches { size: Size { height, .. }, merge, frames }, run) = (self.patches, self.run_bytes());
        let index = offset / (self.size.width * self.pixel_bytes);
        let (plane, y) = (index / self.size.height, index % self.size.height);
        let (band_start, y) = (self.start + y / self.band_rows() * self.band_bytes(), y % self.band_rows());
        let is_buffered = !self.band.is_empty();
        // Read the band back first, to keep the temporal slots that other frames fill.
        if is_buffered && (plane, y) == (0, 0) && self.frames.len() < frames {
            self.output.read(band_start, &mut self.band);
        }

        let patch_bytes = self.planes * frames * height * run;
        for frame in self.frames.clone() {
            let first = y / height * merge * patch_bytes + ((plane * frames + frame) * height + y % height) * run;
            for (group, runs) in row.chunks_exact(merge * run).enumerate() {
                for (patch, from) in (group * merge * merge..).zip(runs.chunks_exact(run)) {
                    let at = first + patch * patch_bytes;
                    if is_buffered {
                        copy_short(from, &mut self.band[at..][..run]);
                    } else {
                        self.output.write(band_start + at, from);
                    }
                }
            }
        }
        if is_buffered && (plane + 1, y + 1) == (self.planes, self.band_rows()) {
            self.output.write(band_start, &self.band);
        }
    }
}

/// Copies 16 bytes at a time, with an overlapping last copy. At these lengths that beats the call overhead of
/// WebAssembly's `memory.copy`.
#[inline(always)]
fn copy_short(from: &[u8], into: &mut [u8]) {
    let Some(last) = from.len().checked_sub(16) else { return into.copy_from_slice(from) };
    for at in (0..from.len()).step_by(16) {
        let at = at.min(last);
        into[at..at + 16].copy_from_slice(&from[at..at + 16]);
    }
}
