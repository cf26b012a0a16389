//! Stored rows of any format to planar RGB or grey.

use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::rows::{Rows, Shape};
use crate::buffer::Input;
use crate::geometry::Orientation;
use crate::kernel::color::GrayWeights;
use crate::kernel::transpose::{Columns, PixelBlock, pixels_to_pairs};
use crate::kernel::yuv::{Chroma, Converter, Offsets};
use crate::kernel::{BLOCK, color};
use crate::pixels::{Arrangement, MAX_PLANES, Picture, Storage};
use crate::simd::U8x16;

/// How many bytes one read may take beyond its first row. More would push the row being decoded out of the L1 cache.
const READ_AHEAD: usize = 24 << 10;
/// The most unwanted bytes between two rows for which one read of both is still cheaper than two reads.
const CHEAP_GAP: usize = 2 << 10;

/// What is stored, and which colour is wanted from it.
#[derive(Clone, Copy, Debug)]
pub struct Decoding {
    pub picture: Picture,
    pub storage: Storage,
    /// The colour to composite over.
    pub background: Option<[u8; 3]>,
    /// 1 for grey, or 3 for RGB.
    pub planes: usize,
    /// How colours become the one plane of grey.
    pub gray: Option<GrayWeights>,
}

/// Some rows of one plane, copied in.
struct Staging<'a> {
    bytes: &'a mut [u8],
    rows: Range<usize>,
}

pub struct Decoder<'a> {
    decoding: &'a Decoding,
    input: &'a dyn Input,
    converter: Converter,
    staging: [Staging<'a>; MAX_PLANES],
    /// Rows for what is decoded but not handed on: alpha, and green and blue where the result is grey.
    spare: Rows<'a, U8x16>,
    columns: Range<usize>,
    /// The latest row of chroma, converted, and its number.
    chroma: &'a mut [Offsets],
    chroma_row: Option<usize>,
}

impl Decoding {
    /// The memory for decoding up to `width` columns: the shape of the spare rows, and the bytes of one plane's staging.
    fn parts(&self, width: usize) -> (Shape, usize) {
        let spare = Shape::new(3, 1, width);
        let band = if self.is_plain() { BLOCK * band_stride(spare) * size_of::<PixelBlock>() } else { 0 };
        (spare, band.max(READ_AHEAD + spare.stride * size_of::<PixelBlock>()))
    }

    /// Whether it has four-byte pixels that are upright, and whose colours are wanted as they are.
    pub fn is_plain(&self) -> bool {
        let Picture { format, orientation, .. } = self.picture;
        matches!(format.arrangement, Arrangement::Packed { bytes: 4, .. })
            && (orientation, self.background, self.planes) == (Orientation::default(), None, 3)
    }

    /// Whether [`Decoder::halved`] serves rows of `width`: plain ones, of which four come in one read.
    pub fn can_halve(&self, width: usize) -> bool {
        self.is_plain() && self.storage.planes[0].stride <= (4 * width + CHEAP_GAP).min(READ_AHEAD / 3)
    }

    pub fn bytes(&self, width: usize) -> usize {
        let (spare, staging) = self.parts(width);
        spare.bytes::<U8x16>() + spare.stride * size_of::<Offsets>() + staging * self.picture.format.planes()
    }
}

/// The blocks in each staged row of a band. It is odd, so that the rows do not compete for the same cache lines.
fn band_stride(rows: Shape) -> usize {
    rows.stride | 1
}

impl<'a> Decoder<'a> {
    pub fn new(decoding: &'a Decoding, input: &'a dyn Input, width: usize, memory: &'a mut [u8]) -> Self {
        let (spare, staging) = decoding.parts(width);
        let (spare_memory, rest) = memory.split_at_mut(spare.bytes::<U8x16>());
        let (chroma, rest) = rest.split_at_mut(spare.stride * size_of::<Offsets>());
        let mut staging = rest.chunks_exact_mut(staging);
        Self {
            decoding,
            input,
            converter: Converter::new(decoding.picture.matrix, decoding.picture.full_range),
            staging: std::array::from_fn(|_| Staging { bytes: staging.next().unwrap_or_default(), rows: 0..0 }),
            spare: spare.over(spare_memory),
            columns: 0..0,
            chroma: cast_slice_mut(chroma),
            chroma_row: None,
        }
    }

    /// Chooses the stored columns to decode. They start on a chroma sample.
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

    /// Decodes the means of 2x2 blocks in the stored rows `y` and `y + 1`. Pairs come in order, up to row `last`.
    pub fn halved(&mut self, y: usize, last: usize, [red, green, blue]: [&mut [U8x16]; 3]) {
        let (upper, stride) = (self.stage(0, y, last.min(y + 3)), self.decoding.storage.planes[0].stride);
        let bgr = matches!(self.decoding.picture.format.arrangement, Arrangement::Packed { bgr: true, .. });
        let rows = &self.staging[0].bytes[upper..];
        color::halve_four(rows, &rows[stride..], if bgr { [blue, green, red] } else { [red, green, blue] });
    }

    /// Decodes up to 16 stored rows of a [plain](Decoding::is_plain) picture, and turns them on their side.
    pub fn turned(&mut self, ys: &[i32], into: &mut [Columns]) {
        let Decoding { picture, storage, .. } = self.decoding;
        let (place, stride) = (storage.planes[0], band_stride(self.spare.shape));
        let (left, row_bytes) =
            (place.offset + 4 * (self.columns.start - storage.rect.x), stride * size_of::<PixelBlock>());
        let band = &mut self.staging[0].bytes[..BLOCK * row_bytes];
        let mut rest = &mut *band;
        for run in ys.chunk_by(|a, b| a + 1 == *b) {
            let rows;
            (rows, rest) = rest.split_at_mut(run.len() * row_bytes);
            let offset = left + (run[0] as usize - storage.rect.y) * place.stride;
            self.input.read_rows(offset, place.stride, 4 * self.columns.len(), rows, row_bytes);
        }
        let bgr = matches!(picture.format.arrangement, Arrangement::Packed { bgr: true, .. });
        pixels_to_pairs(cast_slice_mut(band), stride, bgr, into);
    }

    /// Makes sure that a plane's staging holds row `y`, reading ahead towards row `until`, and says where it is.
    fn stage(&mut self, plane: usize, y: usize, until: usize) -> usize {
        let Decoding { picture, storage, .. } = self.decoding;
        let (sampling, place, staging) =
            (picture.format.sampling(plane), storage.planes[plane], &mut self.staging[plane]);
        let [y, until] = [y, until].map(|y| (y - storage.rect.y) >> sampling.shift_y);
        if !staging.rows.contains(&y) {
            let deep_bits = match picture.format.arrangement {
                Arrangement::Yuv { bits, .. } if bits > 8 => Some(bits),
                _ => None,
            };
            let len = sampling.row_bytes(self.columns.len());
            let ahead =
                if place.stride - len <= CHEAP_GAP && deep_bits.is_none() { READ_AHEAD / place.stride } else { 0 };
            staging.rows = until.min(y).max(y.saturating_sub(ahead))..until.max(y).min(y + ahead) + 1;
            let left = sampling.row_bytes(self.columns.start - storage.rect.x);
            let into = &mut staging.bytes[..(staging.rows.len() - 1) * place.stride + len];
            self.input.read(place.offset + staging.rows.start * place.stride + left, into);
            if let Some(bits) = deep_bits {
                color::to_eight_bits(cast_slice_mut(&mut staging.bytes[..len.next_multiple_of(2 * BLOCK)]), bits);
            }
        }
        (y - staging.rows.start) * place.stride
    }

    fn row(&mut self, y: usize, until: usize, [red, green, blue]: [&mut [U8x16]; 3]) {
        let Decoding { picture: Picture { format, .. }, background, planes, .. } = *self.decoding;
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
        let [spare_green, spare_blue, alpha] = self.spare.row(0);
        let [green, blue] = if planes == 1 { [spare_green, spare_blue] } else { [green, blue] };
        match format.arrangement {
            Arrangement::Gray if planes == 1 => return copy(0, red),
            Arrangement::Gray => [&mut *red, green, blue].into_iter().for_each(|row| copy(0, row)),
            Arrangement::Planar => [&mut *red, green, blue].into_iter().enumerate().for_each(|(i, row)| copy(i, row)),
            Arrangement::Packed { bytes, bgr } => {
                let in_order = if bgr { [&mut *blue, green, red] } else { [&mut *red, green, blue] };
                (if bytes == 4 { color::split_four } else { color::split_three })(stored[0], in_order);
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
                color::split_alpha(stored[0], alpha)
            } else {
                copy(3, alpha)
            }
            for (row, level) in [&mut *red, green, blue].into_iter().zip(background) {
                color::composite(row, alpha, level);
            }
        }
        if let Some(gray) = &self.decoding.gray {
            gray.apply_to_levels(red, green, blue);
        }
    }
}
