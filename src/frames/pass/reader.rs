//! The upright rows that the output needs, a band at a time. Orientation and borders end here: later stages never
//! see them.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::decoder::{Decoder, Decoding};
use super::rows::{Rows, Shape};
use crate::buffer::Input;
use crate::frames::gray::Gray;
use crate::frames::spec::Spec;
use crate::geometry::{Rect, flipped};
use crate::kernel::BLOCK;
use crate::kernel::color::GrayWeights;
use crate::kernel::transpose::{Columns, Tile, mirror};
use crate::pixels::{Arrangement, Picture};
use crate::simd::U8x16;

/// A picture that lies on its side is turned upright a slab of stored columns at a time. This is the size of a slab, in
/// samples of one plane. Each slab costs a read for every stored row, so they are large.
const SLAB_SAMPLES: usize = 1 << 20;

/// A picture as the pass sees it.
pub struct Source {
    pub picture: Picture,
    /// 1 for grey, or 3 for RGB.
    pub planes: usize,
    /// How colours become grey before the resize, if they do.
    pub early_gray: Option<GrayWeights>,
    /// The same for after it.
    pub late_gray: Option<GrayWeights>,
    background: Option<[u8; 3]>,
    /// The level of each plane outside the picture. Without it, the edge repeats.
    pub border: Option<[u8; 3]>,
}

impl Source {
    pub fn new(spec: &Spec, picture: Picture, border: Option<[u8; 3]>) -> Self {
        let is_gray = picture.format.arrangement == Arrangement::Gray && border.is_none_or(|rgb| rgb == [rgb[0]; 3]);
        // Every library leaves a picture of one channel as it is.
        let (early_gray, late_gray) = match spec.graying().filter(|_| !is_gray) {
            Some(gray) if gray.is_late() => (None, Some(gray.weights())),
            gray => (gray.map(Gray::weights), None),
        };
        let planes = if early_gray.is_some() || is_gray { 1 } else { 3 };
        Self { picture, planes, early_gray, late_gray, background: spec.background, border }
    }
}

/// What to read for one plan.
pub struct Reading {
    pub decoding: Decoding,
    /// The upright column that delivered rows start at.
    pub first_column: i32,
    /// The stored pixels that matter.
    region: Rect,
    /// The same pixels in the upright picture.
    upright: Rect,
    /// The upright rows to deliver, in order.
    rows: Vec<i32>,
    /// How many columns of border go before and after those of the picture.
    margins: [usize; 2],
    border: Option<[u8; 3]>,
}

impl Reading {
    /// For some upright `columns` and `rows`, which may lie outside the picture.
    pub fn new(source: &Source, columns: Range<i32>, rows: Vec<i32>) -> Self {
        let Source { picture, planes, early_gray: gray, background, border, .. } = *source;
        let inside = picture.upright_size().nearest_part(columns.clone(), rows[0]..rows[rows.len() - 1] + 1);
        let region = picture.stored_region(inside);
        let upright = picture.orientation.to_upright(region, picture.upright_size());
        let margins = [upright.x as i32 - columns.start, columns.end - upright.columns().end as i32].map(|n| n.max(0));
        let decoding = Decoding { picture, storage: picture.storage_for(region), background, planes, gray };
        let first_column = upright.x as i32 - margins[0];
        Self { decoding, first_column, region, upright, rows, margins: margins.map(|n| n as usize), border }
    }

    /// The width of the delivered rows.
    pub fn width(&self) -> usize {
        self.margins[0] + self.upright.width + self.margins[1]
    }

    /// Whether [`Reader::turned`] serves it.
    pub fn is_plain(&self) -> bool {
        !self.overhangs() && self.decoding.is_plain()
    }

    /// Whether [`Reader::halved`] serves it.
    pub fn can_halve(&self) -> bool {
        !self.overhangs() && self.decoding.can_halve(self.width())
    }

    fn overhangs(&self) -> bool {
        self.margins != [0; 2] || self.is_outside(self.rows[0]) || self.is_outside(self.rows[self.rows.len() - 1])
    }

    fn is_outside(&self, y: i32) -> bool {
        !self.upright.rows().contains(&(y as usize))
    }

    /// Which row of the upright region is nearest to the picture's row `y`.
    fn nearest_row(&self, y: i32) -> usize {
        ((y - self.upright.y as i32).max(0) as usize).min(self.upright.height - 1)
    }

    /// Moves a row that was decoded to the front of `samples` into place, and adds the border.
    fn add_border(&self, y: i32, plane: usize, samples: &mut [u8]) {
        let ([before, after], inside) = (self.margins, self.upright.width);
        let level = self.border.map(|levels| levels[plane]);
        if let Some(level) = level.filter(|_| self.is_outside(y)) {
            return samples.fill(level);
        }
        let (first, last) = (samples[0], samples[inside - 1]);
        samples.copy_within(..inside, before);
        samples[..before].fill(level.unwrap_or(first));
        samples[before + inside..][..after].fill(level.unwrap_or(last));
    }

    /// The stored columns that are decoded at once, then the shapes of a stored band and of an upright slab.
    fn parts(&self) -> (usize, Shape, Shape) {
        if !self.decoding.picture.orientation.transpose {
            return (self.width(), Shape::default(), Shape::default());
        }
        let columns = (SLAB_SAMPLES / self.upright.width).max(128).min(self.region.width).next_multiple_of(2 * BLOCK);
        let planes = self.decoding.planes;
        (columns, Shape::new(planes, BLOCK, columns), Shape::new(planes, columns, self.upright.width))
    }

    /// The memory that a [`Reader`] needs.
    pub fn bytes(&self) -> usize {
        let (columns, band, slab) = self.parts();
        band.bytes::<U8x16>() + slab.bytes::<U8x16>() + self.decoding.bytes(columns)
    }
}

pub struct Reader<'a> {
    reading: &'a Reading,
    decoder: Decoder<'a>,
    band: Rows<'a, U8x16>,
    slab: Rows<'a, U8x16>,
    slab_index: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(reading: &'a Reading, input: &'a dyn Input, memory: &'a mut [u8]) -> Self {
        let (columns, band, slab) = reading.parts();
        let (band_memory, rest) = memory.split_at_mut(band.bytes::<U8x16>());
        let (slab_memory, rest) = rest.split_at_mut(slab.bytes::<U8x16>());
        let mut decoder = Decoder::new(&reading.decoding, input, columns, rest);
        decoder.select(reading.region.columns());
        Self { reading, decoder, band: band.over(band_memory), slab: slab.over(slab_memory), slab_index: None }
    }

    /// Delivers the next 16 of [`Reading::rows`], or as many as are left or as fit. Item `first` of that list goes to
    /// row `first` of `into`, and so on.
    pub fn band(&mut self, first: usize, into: &mut Rows<'_, U8x16>) {
        let reading = self.reading;
        let rows = &reading.rows[first..reading.rows.len().min(first + BLOCK.min(into.shape.depth))];
        self.decode(rows, first, into);
        if reading.overhangs() {
            for (index, &y) in (first..).zip(rows) {
                for (plane, row) in into.row(index).into_iter().enumerate().take(reading.decoding.planes) {
                    reading.add_border(y, plane, cast_slice_mut(row));
                }
            }
        }
    }

    /// Delivers the same rows on their side, where [`Reading::is_plain`] allows that.
    pub fn turned(&mut self, first: usize, into: &mut [Columns]) {
        let rows = &self.reading.rows;
        self.decoder.turned(&rows[first..rows.len().min(first + BLOCK)], into);
    }

    /// Delivers the picture's part of some `rows`, or of the nearest ones that it has.
    fn decode(&mut self, rows: &[i32], first: usize, into: &mut Rows<'_, U8x16>) {
        let reading @ Reading { decoding, region, .. } = self.reading;
        let orientation = decoding.picture.orientation;
        if orientation.transpose {
            for (i, &y) in rows.iter().enumerate() {
                let column = flipped(reading.nearest_row(y), region.width, orientation.reverse_y);
                self.turn_slab(column / self.slab.shape.depth);
                for (to, from) in into.row(first + i).into_iter().zip(self.slab.row(column)) {
                    to[..from.len()].copy_from_slice(from);
                }
            }
            return;
        }
        let row = |i: usize| reading.nearest_row(rows[i.min(rows.len() - 1)]);
        let stored = |i: usize| region.y + flipped(row(i), region.height, orientation.reverse_y);
        self.decoder.decode(&from_fn::<_, BLOCK, _>(stored)[..rows.len()], into, first);
        if orientation.reverse_x {
            for y in first..first + rows.len() {
                for row in into.row(y).into_iter().take(decoding.planes) {
                    mirror(row, region.width);
                }
            }
        }
    }

    /// Delivers row `y` of the region at half its size, where [`Reading::can_halve`] allows that.
    pub fn halved(&mut self, y: usize, into: [&mut [U8x16]; 3]) {
        let rows = self.reading.region.rows();
        self.decoder.halved(rows.start + 2 * y, rows.end - 1, into);
    }

    /// Makes `slab` hold that group of stored columns as rows.
    fn turn_slab(&mut self, index: usize) {
        if self.slab_index.replace(index) == Some(index) {
            return;
        }
        let Reading { decoding, region, .. } = self.reading;
        let Shape { planes, depth, stride } = self.slab.shape;
        let left = region.x + index * depth;
        self.decoder.select(left..region.columns().end.min(left + depth));
        for block in 0..region.height.div_ceil(BLOCK) {
            let x = |i: usize| (block * BLOCK + i).min(region.height - 1);
            let stored = |i| region.y + flipped(x(i), region.height, decoding.picture.orientation.reverse_x);
            self.decoder.decode(&from_fn::<_, BLOCK, _>(stored), &mut self.band, 0);
            let tiles = self.band.shape.stride;
            for plane in 0..planes {
                let band = self.band.from(plane, 0);
                for tile in 0..tiles {
                    let into = &mut self.slab.from(plane, tile * BLOCK)[block..];
                    U8x16::transpose(&from_fn(|row| band[row * tiles + tile]), into, stride);
                }
            }
        }
    }
}
