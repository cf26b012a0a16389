//! Converting stored rows of any pixel format to planar RGB or greyscale.

use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::rows::{Rows, Shape};
use crate::base::buffer::Input;
use crate::base::geometry::Orientation;
use crate::kernel::color::GrayWeights;
use crate::kernel::transpose::{ColumnPair, PixelBlock, transpose_pixels};
use crate::kernel::yuv::{Chroma, ChromaTerms, Converter};
use crate::kernel::{BLOCK, color};
use crate::pixels::{Arrangement, MAX_PLANES, Picture, Storage};
use crate::simd::U8x16;

/// How many bytes one read may take beyond its first row. More would push the row being decoded out of the L1 cache.
const READ_AHEAD: usize = 24 << 10;
/// The largest gap between two rows for which one read of both, gap included, is still cheaper than two reads.
const MAX_READ_GAP: usize = 2 << 10;

/// The input's format and layout, and the planes to convert it to.
#[derive(Clone, Copy, Debug)]
pub struct DecodePlan {
    pub picture: Picture,
    pub storage: Storage,
    /// The colour to composite over.
    pub background: Option<[u8; 3]>,
    /// 1 for grey, or 3 for RGB.
    pub planes: usize,
    /// The weights for converting RGB to that one plane, if it is converted.
    pub gray: Option<GrayWeights>,
}

/// A staging buffer, which holds a range of rows of one plane as they are stored.
struct Staging<'a> {
    bytes: &'a mut [u8],
    rows: Range<usize>,
}

pub struct Decoder<'a> {
    decode_plan: &'a DecodePlan,
    input: &'a dyn Input,
    converter: Converter,
    staging: [Staging<'a>; MAX_PLANES],
    /// Scratch rows for intermediate planes: alpha, and green and blue if the result is greyscale.
    scratch: Rows<'a, U8x16>,
    columns: Range<usize>,
    /// A cache of the chroma terms of the latest chroma row, and that row's index.
    chroma: &'a mut [ChromaTerms],
    chroma_row: Option<usize>,
}

impl DecodePlan {
    /// The buffers for decoding up to `width` columns: the shape of the scratch rows, and the bytes of one plane's
    /// staging buffer.
    fn buffer_sizes(&self, width: usize) -> (Shape, usize) {
        let scratch = Shape::new(3, 1, width);
        let row = scratch.stride * size_of::<PixelBlock>();
        let band = if self.is_upright_rgbx() { BLOCK * self.band_stride(row).max(row) } else { 0 };
        (scratch, band.max(READ_AHEAD + row))
    }

    /// The stride of a staged band with rows of `row` bytes. It is the input's own unless the gaps are long: from
    /// main memory, one copy of a band with its gaps is a quarter faster than a copy of each row.
    fn band_stride(&self, row: usize) -> usize {
        let stride = self.storage.planes[0].stride;
        if stride <= row * 5 / 2 { stride } else { row }
    }

    /// Whether the fast paths apply: four-byte RGB or BGR pixels, with no orientation, compositing or greyscale
    /// conversion.
    pub fn is_upright_rgbx(&self) -> bool {
        let Picture { format, orientation, .. } = self.picture;
        matches!(format.arrangement, Arrangement::Packed { bytes: 4, .. })
            && (orientation, self.background, self.planes) == (Orientation::default(), None, 3)
    }

    /// Whether [`Decoder::read_halved`] can be used for rows of `width`. It needs four rows to fit in one read.
    pub fn can_halve(&self, width: usize) -> bool {
        self.is_upright_rgbx() && self.storage.planes[0].stride <= (4 * width + MAX_READ_GAP).min(READ_AHEAD / 3)
    }

    pub fn bytes(&self, width: usize) -> usize {
        let (scratch, staging) = self.buffer_sizes(width);
        scratch.bytes::<U8x16>() + scratch.stride * size_of::<ChromaTerms>() + staging * self.picture.format.planes()
    }
}

impl<'a> Decoder<'a> {
    pub fn new(decode_plan: &'a DecodePlan, input: &'a dyn Input, width: usize, memory: &'a mut [u8]) -> Self {
        let (scratch, staging) = decode_plan.buffer_sizes(width);
        let (scratch_memory, rest) = memory.split_at_mut(scratch.bytes::<U8x16>());
        let (chroma, rest) = rest.split_at_mut(scratch.stride * size_of::<ChromaTerms>());
        let mut staging = rest.chunks_exact_mut(staging);
        Self {
            decode_plan,
            input,
            converter: Converter::new(decode_plan.picture.matrix, decode_plan.picture.full_range),
            staging: std::array::from_fn(|_| Staging { bytes: staging.next().unwrap_or_default(), rows: 0..0 }),
            scratch: scratch.view(scratch_memory),
            columns: 0..0,
            chroma: cast_slice_mut(chroma),
            chroma_row: None,
        }
    }

    /// Chooses the stored columns to decode, which must start on a chroma sample.
    pub fn select(&mut self, columns: Range<usize>) {
        (self.columns, self.chroma_row) = (columns, None);
        self.staging.iter_mut().for_each(|staging| staging.rows = 0..0);
    }

    /// Decodes the stored rows `ys` into `rows`, from row `first` on.
    pub fn decode(&mut self, ys: &[usize], rows: &mut Rows<'_, U8x16>, first: usize) {
        let mut next = first;
        for run in ys.chunk_by(|a, b| a.abs_diff(*b) <= 1) {
            for &y in run {
                self.row(y, run[run.len() - 1], rows.row(next));
                next += 1;
            }
        }
    }

    /// Decodes stored rows `y` and `y + 1`, fused with a 2x2 box downscale. Calls must come in row order, and `last`
    /// bounds the read-ahead.
    pub fn read_halved(&mut self, y: usize, last: usize, [red, green, blue]: [&mut [U8x16]; 3]) {
        let (upper, stride) = (self.stage(0, y, last.min(y + 3)), self.decode_plan.storage.planes[0].stride);
        let bgr = matches!(self.decode_plan.picture.format.arrangement, Arrangement::Packed { bgr: true, .. });
        let rows = &self.staging[0].bytes[upper..];
        color::halve_and_deinterleave4(
            rows,
            &rows[stride..],
            if bgr { [blue, green, red] } else { [red, green, blue] },
        );
    }

    /// Decodes up to 16 stored rows straight into a transposed band. It requires [`DecodePlan::is_upright_rgbx`].
    pub fn read_transposed(&mut self, ys: &[i32], into: &mut [ColumnPair]) {
        let DecodePlan { picture, storage, .. } = self.decode_plan;
        let (layout, len) = (storage.planes[0], 4 * self.columns.len());
        let stride = self.decode_plan.band_stride(self.scratch.shape.stride * size_of::<PixelBlock>());
        let left = layout.offset + 4 * (self.columns.start - storage.rect.x);
        let mut rest = &mut *self.staging[0].bytes;
        for run in ys.chunk_by(|a, b| a + 1 == *b) {
            let rows;
            (rows, rest) = rest.split_at_mut(run.len() * stride);
            let offset = left + (run[0] as usize - storage.rect.y) * layout.stride;
            if stride == layout.stride {
                self.input.read(offset, &mut rows[..(run.len() - 1) * stride + len]);
            } else {
                self.input.read_rows(offset, layout.stride, len, rows, stride);
            }
        }
        let bgr = matches!(picture.format.arrangement, Arrangement::Packed { bgr: true, .. });
        transpose_pixels(self.staging[0].bytes, stride, bgr, into);
    }

    /// Loads row `y` of a plane into its staging buffer unless it is there, reading ahead towards row `until`. Returns
    /// the row's byte offset in that buffer.
    fn stage(&mut self, plane: usize, y: usize, until: usize) -> usize {
        let DecodePlan { picture, storage, .. } = self.decode_plan;
        let (sampling, layout, staging) =
            (picture.format.sampling(plane), storage.planes[plane], &mut self.staging[plane]);
        let [y, until] = [y, until].map(|y| (y - storage.rect.y) >> sampling.shift_y);
        if !staging.rows.contains(&y) {
            let high_bit_depth = match picture.format.arrangement {
                Arrangement::Yuv { bits, .. } if bits > 8 => Some(bits),
                _ => None,
            };
            let len = sampling.row_bytes(self.columns.len());
            let ahead = if layout.stride - len <= MAX_READ_GAP && high_bit_depth.is_none() {
                READ_AHEAD / layout.stride
            } else {
                0
            };
            staging.rows = until.min(y).max(y.saturating_sub(ahead))..until.max(y).min(y + ahead) + 1;
            let left = sampling.row_bytes(self.columns.start - storage.rect.x);
            let into = &mut staging.bytes[..(staging.rows.len() - 1) * layout.stride + len];
            self.input.read(layout.offset + staging.rows.start * layout.stride + left, into);
            if let Some(bits) = high_bit_depth {
                color::to_eight_bits(cast_slice_mut(&mut staging.bytes[..len.next_multiple_of(2 * BLOCK)]), bits);
            }
        }
        (y - staging.rows.start) * layout.stride
    }

    /// Decodes stored row `y`. `until` bounds the read-ahead.
    fn row(&mut self, y: usize, until: usize, [red, green, blue]: [&mut [U8x16]; 3]) {
        let DecodePlan { picture: Picture { format, .. }, background, planes, .. } = *self.decode_plan;
        let background = background.filter(|_| format.alpha);
        let mut starts = [0; MAX_PLANES];
        for (plane, start) in
            starts.iter_mut().enumerate().take(format.planes().min(3 + usize::from(background.is_some())))
        {
            *start = self.stage(plane, y, until);
        }
        let stored: [&[u8]; MAX_PLANES] = std::array::from_fn(|plane| &self.staging[plane].bytes[starts[plane]..]);
        let copy = |plane: usize, row: &mut [U8x16]| {
            let len = size_of_val(row);
            cast_slice_mut(row).copy_from_slice(&stored[plane][..len]);
        };
        let [scratch_green, scratch_blue, alpha] = self.scratch.row(0);
        let [green, blue] = if planes == 1 { [scratch_green, scratch_blue] } else { [green, blue] };
        match format.arrangement {
            Arrangement::Gray if planes == 1 => return copy(0, red),
            Arrangement::Gray => [&mut *red, green, blue].into_iter().for_each(|row| copy(0, row)),
            Arrangement::Planar => [&mut *red, green, blue].into_iter().enumerate().for_each(|(i, row)| copy(i, row)),
            Arrangement::Packed { bytes, bgr } => {
                let in_order = if bgr { [&mut *blue, green, red] } else { [&mut *red, green, blue] };
                (if bytes == 4 { color::deinterleave4 } else { color::deinterleave3 })(stored[0], in_order);
            }
            Arrangement::Yuv { shift_x, shift_y, interleaved, .. } => {
                let chroma = match (interleaved, shift_x) {
                    (true, _) => Chroma::Interleaved(stored[1]),
                    (false, 0) => Chroma::Full(stored[1], stored[2]),
                    (false, _) => Chroma::Half(stored[1], stored[2]),
                };
                if self.chroma_row.replace(y >> shift_y) != Some(y >> shift_y) {
                    self.converter.chroma_row(chroma, self.chroma);
                }
                self.converter.row(stored[0], self.chroma, [red, green, blue]);
            }
        }
        if let Some(background) = background {
            if format.planes() == 1 {
                color::extract_alpha(stored[0], alpha)
            } else {
                copy(3, alpha)
            }
            for (row, level) in [&mut *red, green, blue].into_iter().zip(background) {
                color::composite(row, alpha, level);
            }
        }
        if let Some(gray) = &self.decode_plan.gray {
            gray.apply_u8(red, green, blue);
        }
    }
}
