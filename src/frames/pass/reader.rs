//! The upright rows that the output needs, a band at a time. Orientation ends here: later stages never see it.

use std::array::from_fn;

use super::decoder::{Decoder, Decoding};
use super::rows::{Rows, Shape};
use crate::buffer::Input;
use crate::geometry::Rect;
use crate::kernel::BLOCK;
use crate::kernel::transpose::{Tile, mirror};
use crate::simd::U8x16;

/// A picture that lies on its side is turned upright a slab of stored columns at a time. This is the size of a slab, in
/// samples of one plane. Each slab costs a read for every stored row, so they are large.
const SLAB_SAMPLES: usize = 1 << 20;

/// What to read for one plan.
pub struct Reading {
    pub decoding: Decoding,
    /// The stored pixels that matter.
    pub region: Rect,
    /// The upright rows of that region to deliver, in order.
    pub rows: Vec<usize>,
}

impl Reading {
    /// The width of the delivered rows.
    pub fn width(&self) -> usize {
        self.decoding.picture.orientation.turn(self.region.size()).width
    }

    /// The stored columns that are decoded at once, then the shapes of a stored band and of an upright slab.
    fn parts(&self) -> (usize, Shape, Shape) {
        if !self.decoding.picture.orientation.transpose {
            return (self.region.width, Shape::default(), Shape::default());
        }
        let columns = (SLAB_SAMPLES / self.width()).max(128).min(self.region.width).next_multiple_of(2 * BLOCK);
        let planes = self.decoding.planes;
        (columns, Shape::new(planes, BLOCK, columns), Shape::new(planes, columns, self.width()))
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
        let Reading { decoding, region, rows } = self.reading;
        let orientation = decoding.picture.orientation;
        let rows = &rows[first..rows.len().min(first + BLOCK.min(into.shape.depth))];
        if orientation.transpose {
            for (i, &y) in rows.iter().enumerate() {
                let column = flipped(y, region.width, orientation.reverse_y);
                self.turn_slab(column / self.slab.shape.depth);
                for (to, from) in into.row(first + i).into_iter().zip(self.slab.row(column)) {
                    to[..from.len()].copy_from_slice(from);
                }
            }
            return;
        }
        let stored = |i: usize| region.y + flipped(rows[i.min(rows.len() - 1)], region.height, orientation.reverse_y);
        self.decoder.decode(&from_fn::<_, BLOCK, _>(stored)[..rows.len()], into, first);
        if orientation.reverse_x {
            for y in first..first + rows.len() {
                for row in into.row(y).into_iter().take(decoding.planes) {
                    mirror(row, region.width);
                }
            }
        }
    }

    /// Delivers row `y` of the region at half its size, where [`Decoding::can_halve`] allows that.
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

fn flipped(index: usize, len: usize, reverse: bool) -> usize {
    if reverse { len - 1 - index } else { index }
}
