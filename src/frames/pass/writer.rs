//! Buffers output rows in strips that stay in cache, adds the padding, and writes each strip to the output.

use bytemuck::cast_slice_mut;

use super::encoding::Encoding;
use crate::base::buffer::Output;
use crate::base::memory::repeat;
use crate::frames::placement::Placement;
use crate::kernel::BLOCK;
use crate::simd::F32x4;

/// The size of a strip, over all channels. Smaller ones cost more writes, and larger ones fall out of cache.
const STRIP_BYTES: usize = 192 << 10;

/// Where one picture goes in a larger tensor, counted in elements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// The picture's first element.
    pub start: usize,
    /// Elements to skip from the end of one of its planes to the start of the next. In a `[C, T, H, W]` clip, the other
    /// frames lie there.
    pub gap: usize,
    /// Whether to write one row of one plane at a time, and all planes of a row before the next row.
    pub by_row: bool,
}

/// The shape of a strip. A segment is the part that is contiguous in the tensor: one channel, or all if interleaved.
#[derive(Clone, Copy)]
pub struct Strip {
    segments: usize,
    rows: usize,
    row_bytes: usize,
    pixel_bytes: usize,
    /// The bytes for one row of one plane as floats, for a greyscale conversion after the resize. Otherwise 0.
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

/// Where a row of padding lies relative to the crop.
#[derive(Clone, Copy, PartialEq)]
enum PaddingRow {
    OutsideCrop,
    CrossesCrop,
}

pub struct Writer<'a> {
    encoding: &'a Encoding,
    placement: &'a Placement,
    output: &'a mut dyn Output,
    target: Target,
    strip: Strip,
    memory: &'a mut [u8],
    float_rows: &'a mut [u8],
    /// The tensor's first row that has not been written to the output.
    rows_written: usize,
    /// Rows buffered in the strip.
    rows_buffered: usize,
}

impl<'a> Writer<'a> {
    /// The caller must then push the content's rows from `first_row` on. For row 0, this writes the padding above it.
    pub fn begin(
        encoding: &'a Encoding,
        placement: &'a Placement,
        first_row: usize,
        output: &'a mut dyn Output,
        target: Target,
        memory: &'a mut [u8],
    ) -> Self {
        let strip = Strip::new(encoding, placement);
        let strip = if target.by_row { Strip { rows: 1, ..strip } } else { strip };
        let (float_rows, memory) = memory[..strip.bytes()].split_at_mut(3 * strip.float_row_bytes);
        let rows_written = if first_row == 0 { 0 } else { placement.content.y + first_row };
        let mut writer =
            Self { encoding, placement, output, target, strip, memory, float_rows, rows_written, rows_buffered: 0 };
        writer.pad_until(placement.frame.y, PaddingRow::OutsideCrop);
        writer.pad_until(placement.content.y, PaddingRow::CrossesCrop);
        if placement.content.width < placement.size.width {
            // Fill the left and right padding once. Content rows never overwrite it, so every strip reuses it.
            writer.fill_padding(strip.rows, PaddingRow::CrossesCrop);
        }
        writer
    }

    /// Appends a row of 8-bit content.
    pub fn push_u8(&mut self, planes: [&[u8]; 3]) {
        if self.encoding.gray.is_none() {
            return self.encoding.encode_u8(planes, self.next_row());
        }
        let rows = std::mem::take(&mut self.float_rows);
        for (row, levels) in rows.chunks_exact_mut(self.strip.float_row_bytes).zip(planes) {
            cast_slice_mut(row).iter_mut().zip(levels).for_each(|(value, &level)| *value = f32::from(level));
        }
        let (red, rest) = rows.split_at_mut(self.strip.float_row_bytes);
        let (green, blue) = rest.split_at_mut(self.strip.float_row_bytes);
        self.push_f32([red, green, blue].map(cast_slice_mut));
        self.float_rows = rows;
    }

    /// Appends a row of unrounded float content.
    pub fn push_f32(&mut self, planes: [&mut [F32x4]; 3]) {
        self.encoding.encode_f32(planes, self.next_row());
    }

    /// Flushes the content. After its last row, this writes the padding below it.
    pub fn end(mut self) {
        self.flush();
        if self.rows_written == self.placement.content.rows().end {
            self.pad_until(self.placement.frame.rows().end, PaddingRow::CrossesCrop);
            self.pad_until(self.placement.size.height, PaddingRow::OutsideCrop);
        }
    }

    fn next_row(&mut self) -> [&mut [u8]; 3] {
        if self.rows_buffered == self.strip.rows {
            self.flush();
        }
        let (Strip { rows, row_bytes, pixel_bytes, .. }, content) = (self.strip, self.placement.content);
        let start = self.rows_buffered * row_bytes + content.x * pixel_bytes;
        self.rows_buffered += 1;
        let mut segments = self.memory.chunks_exact_mut(rows * row_bytes);
        std::array::from_fn(|_| match segments.next() {
            Some(segment) => &mut segment[start..][..content.width * pixel_bytes],
            None => &mut [],
        })
    }

    fn flush(&mut self) {
        if self.rows_buffered == 0 {
            return;
        }
        let (Strip { rows, row_bytes, .. }, element) = (self.strip, self.encoding.dtype.size());
        let plane = self.placement.size.height * row_bytes + self.target.gap * element;
        for (index, segment) in self.memory.chunks_exact(rows * row_bytes).enumerate() {
            let offset = self.target.start * element + index * plane + self.rows_written * row_bytes;
            self.output.write(offset, &segment[..self.rows_buffered * row_bytes]);
        }
        self.rows_written += std::mem::take(&mut self.rows_buffered);
    }

    /// Writes rows without content up to row `end`.
    fn pad_until(&mut self, end: usize, kind: PaddingRow) {
        if self.rows_written < end {
            self.fill_padding(self.strip.rows.min(end - self.rows_written), kind);
        }
        while self.rows_written < end {
            self.rows_buffered = self.strip.rows.min(end - self.rows_written);
            self.flush();
        }
    }

    /// Fills the first `count` rows of the strip with the pad value. In rows that cross the crop, the crop's columns
    /// get its fill value instead.
    fn fill_padding(&mut self, count: usize, kind: PaddingRow) {
        let (Strip { rows, row_bytes, pixel_bytes, .. }, frame) = (self.strip, self.placement.frame);
        let element = self.encoding.dtype.size();
        for (index, segment) in self.memory.chunks_exact_mut(rows * row_bytes).enumerate() {
            let fill_span = |span: &mut [u8], elements: &[[u8; 4]; 3]| {
                for (slot, value) in span[..pixel_bytes].chunks_exact_mut(element).zip(&elements[index..]) {
                    slot.copy_from_slice(&value[..element]);
                }
                repeat(span, pixel_bytes);
            };
            fill_span(&mut segment[..row_bytes], &self.encoding.pad);
            if kind == PaddingRow::CrossesCrop {
                fill_span(&mut segment[frame.x * pixel_bytes..][..frame.width * pixel_bytes], &self.encoding.fill);
            }
            repeat(&mut segment[..count * row_bytes], row_bytes);
        }
    }
}
