//! Collects output rows into strips that stay in cache, surrounds them with padding, and hands them over.

use bytemuck::cast_slice_mut;

use super::encoding::Encoding;
use crate::buffer::Output;
use crate::frames::placement::Placement;
use crate::kernel::BLOCK;
use crate::memory::repeat;
use crate::simd::F32x4;

/// The size of a strip, over all channels. Smaller ones cost more writes, and larger ones fall out of cache.
const STRIP_BYTES: usize = 192 << 10;

/// Where one picture goes in a larger tensor, counted in elements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// The picture's first element.
    pub start: usize,
    /// Elements to skip between its planes, where planes of other frames lie.
    pub gap: usize,
    /// Whether each write must be one row of one plane, with all of a row before the next.
    pub by_row: bool,
}

/// The shape of a strip. A segment is the part that is contiguous in the tensor: one channel, or all if interleaved.
#[derive(Clone, Copy)]
pub struct Strip {
    segments: usize,
    rows: usize,
    row_bytes: usize,
    pixel_bytes: usize,
    /// The room for one row of one plane as floats, where levels are made grey. Otherwise 0.
    float_row_bytes: usize,
}

impl Strip {
    pub fn new(encoding: &Encoding, placement: &Placement) -> Self {
        let segments = if encoding.interleaved { 1 } else { encoding.channels };
        let pixel_bytes = encoding.dtype.size() * encoding.channels / segments;
        let row_bytes = placement.size.width * pixel_bytes;
        let rows = (STRIP_BYTES / (segments * row_bytes)).min(placement.size.height).max(1);
        let blocks = if encoding.gray.is_some() { placement.content.width.div_ceil(BLOCK) } else { 0 };
        Self { segments, rows, row_bytes, pixel_bytes, float_row_bytes: blocks * size_of::<[f32; BLOCK]>() }
    }

    pub fn bytes(self) -> usize {
        3 * self.float_row_bytes + self.segments * self.rows * self.row_bytes
    }
}

pub struct Writer<'a> {
    encoding: &'a Encoding,
    placement: &'a Placement,
    output: &'a mut dyn Output,
    target: Target,
    strip: Strip,
    memory: &'a mut [u8],
    float_rows: &'a mut [u8],
    /// Rows of the tensor that have been handed over.
    done: usize,
    /// Rows waiting in the strip.
    waiting: usize,
}

impl<'a> Writer<'a> {
    /// Writes all that lies above the content, whose rows must follow.
    pub fn begin(
        encoding: &'a Encoding,
        placement: &'a Placement,
        output: &'a mut dyn Output,
        target: Target,
        memory: &'a mut [u8],
    ) -> Self {
        let strip = Strip::new(encoding, placement);
        let strip = if target.by_row { Strip { rows: 1, ..strip } } else { strip };
        let (float_rows, memory) = memory[..strip.bytes()].split_at_mut(3 * strip.float_row_bytes);
        let mut writer = Self { encoding, placement, output, target, strip, memory, float_rows, done: 0, waiting: 0 };
        writer.blank_until(placement.frame.y, false);
        writer.blank_until(placement.content.y, true);
        if placement.content.width < placement.size.width {
            // The margins survive from strip to strip, since rows of content are written between them.
            writer.paint(strip.rows, true);
        }
        writer
    }

    /// Adds a row of content in whole levels.
    pub fn levels(&mut self, planes: [&[u8]; 3]) {
        if self.encoding.gray.is_none() {
            return self.encoding.levels(planes, self.next_row());
        }
        let rows = std::mem::take(&mut self.float_rows);
        for (row, levels) in rows.chunks_exact_mut(self.strip.float_row_bytes).zip(planes) {
            cast_slice_mut(row).iter_mut().zip(levels).for_each(|(value, &level)| *value = f32::from(level));
        }
        let (red, rest) = rows.split_at_mut(self.strip.float_row_bytes);
        let (green, blue) = rest.split_at_mut(self.strip.float_row_bytes);
        self.floats([red, green, blue].map(cast_slice_mut));
        self.float_rows = rows;
    }

    /// Adds a row of content in unrounded levels.
    pub fn floats(&mut self, planes: [&mut [F32x4]; 3]) {
        self.encoding.floats(planes, self.next_row());
    }

    /// Writes the last rows of content and all that lies below.
    pub fn end(mut self) {
        self.flush();
        self.blank_until(self.placement.frame.rows().end, true);
        self.blank_until(self.placement.size.height, false);
    }

    fn next_row(&mut self) -> [&mut [u8]; 3] {
        if self.waiting == self.strip.rows {
            self.flush();
        }
        let (Strip { rows, row_bytes, pixel_bytes, .. }, content) = (self.strip, self.placement.content);
        let start = self.waiting * row_bytes + content.x * pixel_bytes;
        self.waiting += 1;
        let mut segments = self.memory.chunks_exact_mut(rows * row_bytes);
        std::array::from_fn(|_| match segments.next() {
            Some(segment) => &mut segment[start..][..content.width * pixel_bytes],
            None => &mut [],
        })
    }

    fn flush(&mut self) {
        if self.waiting == 0 {
            return;
        }
        let (Strip { rows, row_bytes, .. }, element) = (self.strip, self.encoding.dtype.size());
        let plane = self.placement.size.height * row_bytes + self.target.gap * element;
        for (index, segment) in self.memory.chunks_exact(rows * row_bytes).enumerate() {
            let offset = self.target.start * element + index * plane + self.done * row_bytes;
            self.output.write(offset, &segment[..self.waiting * row_bytes]);
        }
        self.done += std::mem::take(&mut self.waiting);
    }

    /// Writes rows without content up to row `end`.
    fn blank_until(&mut self, end: usize, in_frame: bool) {
        if self.done < end {
            self.paint(self.strip.rows.min(end - self.done), in_frame);
        }
        while self.done < end {
            self.waiting = self.strip.rows.min(end - self.done);
            self.flush();
        }
    }

    /// Fills the first `count` rows of the strip with padding, and `in_frame` with the crop's fill between.
    fn paint(&mut self, count: usize, in_frame: bool) {
        let (Strip { rows, row_bytes, pixel_bytes, .. }, frame) = (self.strip, self.placement.frame);
        let element = self.encoding.dtype.size();
        for (index, segment) in self.memory.chunks_exact_mut(rows * row_bytes).enumerate() {
            let spread = |span: &mut [u8], elements: &[[u8; 4]; 3]| {
                for (slot, value) in span[..pixel_bytes].chunks_exact_mut(element).zip(&elements[index..]) {
                    slot.copy_from_slice(&value[..element]);
                }
                repeat(span, pixel_bytes);
            };
            spread(&mut segment[..row_bytes], &self.encoding.pad);
            if in_frame {
                spread(&mut segment[frame.x * pixel_bytes..][..frame.width * pixel_bytes], &self.encoding.fill);
            }
            repeat(&mut segment[..count * row_bytes], row_bytes);
        }
    }
}
