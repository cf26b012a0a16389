//! The JPEGs that cameras write, taken from zune-jpeg as planes of YCbCr.
//!
//! Its own upsampling and colour conversion have no wasm SIMD in version 0.5.19, and take half of its time. Ours give
//! the same bytes, and run only on the pixels that are asked for.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use zune_jpeg::{PlaneInfo, RawImcuRowStatus};

use super::Decoder;
use crate::decode::codecs::{Codec, CodecError};
use crate::decode::file::File;
use crate::kernel::BLOCK;
use crate::kernel::ycbcr::{ChromaRow, to_rgba};
use crate::simd::U8x16;

/// The side of a block of DCT coefficients.
const DCT_SIDE: usize = 8;

/// One component's part of a row of MCUs, the units that a JPEG is coded in. The last row of the part before is kept
/// above it, and each row has a copy of its edge sample on both sides.
struct Plane {
    width: usize,
    stride: usize,
    /// The rows of the component that it holds, besides the one that is kept.
    rows: Range<usize>,
    samples: Vec<u8>,
}

impl Plane {
    fn new(info: &PlaneInfo) -> Self {
        let stride = info.width.next_multiple_of(BLOCK) + 2;
        let samples = vec![0; (1 + DCT_SIDE * info.vertical_sampling_factor) * stride];
        Self { width: info.width, stride, rows: 0..0, samples }
    }

    /// Keeps the last row, and gives the place for the next ones.
    fn make_room(&mut self) -> &mut [u8] {
        let last = self.rows.len() * self.stride;
        self.samples.copy_within(last..last + self.stride, 0);
        &mut self.samples[self.stride + 1..]
    }

    fn add_rows(&mut self, count: usize) {
        self.rows = self.rows.end..self.rows.end + count;
        for row in self.samples.chunks_exact_mut(self.stride) {
            (row[0], row[self.width + 1]) = (row[1], row[self.width]);
        }
    }

    /// Row `y`, from the sample before `x` on.
    fn row(&self, y: usize, x: usize) -> &[u8] {
        &self.samples[(y + 1 - self.rows.start) * self.stride..][x..self.stride]
    }
}

pub struct Planar<'a> {
    file: File<'a>,
    decoder: Decoder<'a>,
    planes: [Plane; 3],
    height: usize,
    is_half_width: bool,
    is_half_height: bool,
    rgba: Vec<[U8x16; 4]>,
}

impl<'a> Planar<'a> {
    /// Whether the sampling is 4:4:4, 4:2:2 or 4:2:0. libjpeg has other filters for the rest, and for narrow chroma.
    pub fn accepts([luma, cb, cr, _]: &[PlaneInfo; 4]) -> bool {
        let factors = |info: &PlaneInfo| (info.horizontal_sampling_factor, info.vertical_sampling_factor);
        matches!([luma, cb, cr].map(factors), [(1, 1) | (2, 1) | (2, 2), (1, 1), (1, 1)]) && cb.width > 2
    }

    pub fn new(file: File<'a>, decoder: Decoder<'a>, [luma, cb, cr, _]: &[PlaneInfo; 4]) -> Self {
        Self {
            file,
            decoder,
            planes: [luma, cb, cr].map(Plane::new),
            height: luma.height,
            is_half_width: luma.horizontal_sampling_factor == 2,
            is_half_height: luma.vertical_sampling_factor == 2,
            rgba: vec![Zeroable::zeroed(); luma.width.div_ceil(BLOCK)],
        }
    }
}

impl Codec for Planar<'_> {
    fn decode_band(&mut self) -> Result<usize, CodecError> {
        let strides = self.planes.each_ref().map(|plane| plane.stride);
        let mut room = self.planes.each_mut().map(Plane::make_room);
        let RawImcuRowStatus::RowReady { rows_written } =
            self.decoder.raw_output().decode_next_imcu_row(&mut room, &strides)?
        else {
            return Err(self.file.cut_off().into());
        };
        self.planes.iter_mut().zip(rows_written).for_each(|(plane, count)| plane.add_rows(count));
        // The last row waits for the chroma below it.
        let end = self.planes[0].rows.end;
        Ok(end - usize::from(end < self.height))
    }

    fn pixels(&mut self, y: usize, columns: Range<usize>) -> &[u8] {
        let [luma, cb, cr] = &self.planes;
        let x = columns.start / BLOCK * BLOCK;
        let (near, far) = match (self.is_half_height, y % 2) {
            (false, _) => (y, y),
            (true, 0) => (y / 2, (y / 2).saturating_sub(1)),
            (true, _) => (y / 2, (y / 2 + 1).min(cb.rows.end - 1)),
        };
        let is_half_height = self.is_half_height;
        let [cb, cr] = [cb, cr].map(|plane| match self.is_half_width {
            true => ChromaRow::Half { near: plane.row(near, x / 2), far: plane.row(far, x / 2), is_half_height },
            false => ChromaRow::Full(plane.row(y, x + 1)),
        });
        to_rgba(luma.row(y, x + 1), cb, cr, &mut self.rgba[..(columns.end - x).div_ceil(BLOCK)]);
        &cast_slice(&self.rgba)[4 * (columns.start - x)..][..4 * columns.len()]
    }
}
