//! Reads the upright rows that the output needs, a band at a time. It applies the orientation and adds the border, so
//! later stages handle neither.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::decoder::{DecodePlan, Decoder};
use super::rows::{Rows, Shape};
use crate::base::buffer::Input;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size, flipped};
use crate::frames::gray::Gray;
use crate::frames::spec::Spec;
use crate::kernel::BLOCK;
use crate::kernel::color::GrayWeights;
use crate::kernel::transpose::{ColumnPair, Transpose, flip_row};
use crate::pixels::{Arrangement, Picture, PixelFormat, Storage};
use crate::simd::U8x16;

/// A picture that is stored rotated by 90 or 270 degrees is transposed in *slabs*, which are groups of stored columns.
/// This is the size of a slab, in samples of one plane. Each slab costs a read for every stored row, so they are large.
const SLAB_SAMPLES: usize = 1 << 20;

/// A picture, with the colour conversion and the border that the pass applies to it.
pub struct Source {
    pub picture: Picture,
    /// 1 for grey, or 3 for RGB.
    pub planes: usize,
    /// The weights of a greyscale conversion before the resize, if there is one.
    pub gray_before_resize: Option<GrayWeights>,
    /// The same for after it.
    pub gray_after_resize: Option<GrayWeights>,
    background: Option<[u8; 3]>,
    /// The constant border value of each plane. Without it, the edge is replicated.
    pub border: Option<[u8; 3]>,
}

impl Source {
    pub fn new(spec: &Spec, picture: Picture, border: Option<[u8; 3]>) -> Self {
        let is_gray = picture.format.arrangement == Arrangement::Gray && border.is_none_or(|rgb| rgb == [rgb[0]; 3]);
        // No library applies its greyscale weights to a picture that has one channel.
        let (gray_before_resize, gray_after_resize) = match spec.graying().filter(|_| !is_gray) {
            Some(gray) if gray.runs_after_resize() => (None, Some(gray.weights())),
            gray => (gray.map(Gray::weights), None),
        };
        let planes = if gray_before_resize.is_some() || is_gray { 1 } else { 3 };
        Self { picture, planes, gray_before_resize, gray_after_resize, background: spec.background, border }
    }

    /// The same picture for a warp that precedes the spec, and so its greyscale conversion.
    pub fn without_gray(&self) -> Self {
        let planes = if self.gray_before_resize.is_some() { 3 } else { self.planes };
        Self { planes, gray_before_resize: None, gray_after_resize: None, ..*self }
    }

    /// The result of that warp, tightly packed, with the greyscale conversion still to come.
    pub fn rectified(&self, size: Size, format: PixelFormat) -> Result<Self> {
        let mut picture = Picture::new(size, format)?;
        picture.storage = Some(Storage::tight(format, size.rect()));
        Ok(Self { picture, background: None, border: None, ..*self })
    }
}

/// Which pixels a [`Reader`] reads, and how it decodes them.
pub struct ReadPlan {
    pub decode_plan: DecodePlan,
    /// The upright column that delivered rows start at.
    pub first_column: i32,
    /// The stored pixels to read.
    region: Rect,
    /// The same pixels in the upright picture.
    upright: Rect,
    /// The upright rows to deliver, in order.
    rows: Vec<i32>,
    /// How many columns of border go before and after those of the picture.
    margins: [usize; 2],
    border: Option<[u8; 3]>,
}

impl ReadPlan {
    /// For some upright `columns` and `rows`, which may lie outside the picture.
    pub fn new(source: &Source, columns: Range<i32>, rows: Vec<i32>) -> Self {
        let Source { picture, planes, gray_before_resize: gray, background, border, .. } = *source;
        let inside = picture.upright_size().clamp_rect(columns.clone(), rows[0]..rows[rows.len() - 1] + 1);
        let region = picture.stored_region(inside);
        let upright = picture.orientation.to_upright(region, picture.upright_size());
        let margins = [upright.x as i32 - columns.start, columns.end - upright.columns().end as i32].map(|n| n.max(0));
        let decode_plan = DecodePlan { picture, storage: picture.storage_for(region), background, planes, gray };
        let first_column = upright.x as i32 - margins[0];
        Self { decode_plan, first_column, region, upright, rows, margins: margins.map(|n| n as usize), border }
    }

    /// The width of the delivered rows.
    pub fn width(&self) -> usize {
        self.margins[0] + self.upright.width + self.margins[1]
    }

    /// The stored rows that are read to deliver the rows at `indices`.
    pub fn stored_rows(&self, indices: Range<usize>) -> Range<usize> {
        let picture = self.decode_plan.picture;
        let [first, last] =
            [indices.start, indices.end.min(self.rows.len()) - 1].map(|i| self.nearest_row(self.rows[i]));
        let upright = Rect { y: self.upright.y + first, height: last + 1 - first, ..self.upright };
        picture.orientation.to_stored(upright, picture.upright_size()).rows()
    }

    /// Whether [`Reader::read_transposed`] can be used.
    pub fn is_upright_rgbx(&self) -> bool {
        !self.overhangs() && self.decode_plan.is_upright_rgbx()
    }

    /// Whether [`Reader::read_halved`] can be used.
    pub fn can_halve(&self) -> bool {
        !self.overhangs() && self.decode_plan.can_halve(self.width())
    }

    fn overhangs(&self) -> bool {
        self.margins != [0; 2] || self.is_outside(self.rows[0]) || self.is_outside(self.rows[self.rows.len() - 1])
    }

    fn is_outside(&self, y: i32) -> bool {
        !self.upright.rows().contains(&(y as usize))
    }

    /// Clamps the picture's row `y` to the upright region, and gives its index there.
    fn nearest_row(&self, y: i32) -> usize {
        ((y - self.upright.y as i32).max(0) as usize).min(self.upright.height - 1)
    }

    /// Shifts a row that was decoded to the front of `samples` past the left margin, and fills both margins.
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

    /// The number of stored columns that are decoded at once, and the shapes of the two buffers for transposing: a band
    /// of stored rows, and an upright slab.
    fn buffer_sizes(&self) -> (usize, Shape, Shape) {
        if !self.decode_plan.picture.orientation.transpose {
            return (self.width(), Shape::default(), Shape::default());
        }
        let columns = (SLAB_SAMPLES / self.upright.width).max(128).min(self.region.width).next_multiple_of(2 * BLOCK);
        let planes = self.decode_plan.planes;
        (columns, Shape::new(planes, BLOCK, columns), Shape::new(planes, columns, self.upright.width))
    }

    /// The memory that a [`Reader`] needs.
    pub fn bytes(&self) -> usize {
        let (columns, band, slab) = self.buffer_sizes();
        band.bytes::<U8x16>() + slab.bytes::<U8x16>() + self.decode_plan.bytes(columns)
    }
}

pub struct Reader<'a> {
    read_plan: &'a ReadPlan,
    decoder: Decoder<'a>,
    band: Rows<'a, U8x16>,
    slab: Rows<'a, U8x16>,
    slab_index: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(read_plan: &'a ReadPlan, input: &'a dyn Input, memory: &'a mut [u8]) -> Self {
        let (columns, band, slab) = read_plan.buffer_sizes();
        let (band_memory, rest) = memory.split_at_mut(band.bytes::<U8x16>());
        let (slab_memory, rest) = rest.split_at_mut(slab.bytes::<U8x16>());
        let mut decoder = Decoder::new(&read_plan.decode_plan, input, columns, rest);
        decoder.select(read_plan.region.columns());
        Self { read_plan, decoder, band: band.view(band_memory), slab: slab.view(slab_memory), slab_index: None }
    }

    /// Reads up to 16 rows, starting at index `first` of [`ReadPlan::rows`], into the ring buffer `into` at the same
    /// indices.
    pub fn band(&mut self, first: usize, into: &mut Rows<'_, U8x16>) {
        let read_plan = self.read_plan;
        let rows = &read_plan.rows[first..read_plan.rows.len().min(first + BLOCK.min(into.shape.height))];
        self.decode(rows, first, into);
        if read_plan.overhangs() {
            for (index, &y) in (first..).zip(rows) {
                for (plane, row) in into.row(index).into_iter().enumerate().take(read_plan.decode_plan.planes) {
                    read_plan.add_border(y, plane, cast_slice_mut(row));
                }
            }
        }
    }

    /// Reads the same rows straight into a transposed band. It requires [`ReadPlan::is_upright_rgbx`].
    pub fn read_transposed(&mut self, first: usize, into: &mut [ColumnPair]) {
        let rows = &self.read_plan.rows;
        self.decoder.read_transposed(&rows[first..rows.len().min(first + BLOCK)], into);
    }

    /// Decodes upright `rows`, each clamped to the picture, without their margins.
    fn decode(&mut self, rows: &[i32], first: usize, into: &mut Rows<'_, U8x16>) {
        let read_plan @ ReadPlan { decode_plan, region, .. } = self.read_plan;
        let orientation = decode_plan.picture.orientation;
        if orientation.transpose {
            for (i, &y) in rows.iter().enumerate() {
                let column = flipped(read_plan.nearest_row(y), region.width, orientation.reverse_y);
                self.load_slab(column / self.slab.shape.height);
                for (to, from) in into.row(first + i).into_iter().zip(self.slab.row(column)) {
                    to[..from.len()].copy_from_slice(from);
                }
            }
            return;
        }
        let row = |i: usize| read_plan.nearest_row(rows[i.min(rows.len() - 1)]);
        let stored = |i: usize| region.y + flipped(row(i), region.height, orientation.reverse_y);
        self.decoder.decode(&from_fn::<_, BLOCK, _>(stored)[..rows.len()], into, first);
        if orientation.reverse_x {
            for y in first..first + rows.len() {
                for row in into.row(y).into_iter().take(decode_plan.planes) {
                    flip_row(row, region.width);
                }
            }
        }
    }

    /// Reads row `y` of the region downscaled by 2. It requires [`ReadPlan::can_halve`].
    pub fn read_halved(&mut self, y: usize, into: [&mut [U8x16]; 3]) {
        let rows = self.read_plan.region.rows();
        self.decoder.read_halved(rows.start + 2 * y, rows.end - 1, into);
    }

    /// Loads slab `index` unless it is cached, transposing its stored columns into rows.
    fn load_slab(&mut self, index: usize) {
        if self.slab_index.replace(index) == Some(index) {
            return;
        }
        let ReadPlan { decode_plan, region, .. } = self.read_plan;
        let Shape { planes, height, stride } = self.slab.shape;
        let left = region.x + index * height;
        self.decoder.select(left..region.columns().end.min(left + height));
        for block in 0..region.height.div_ceil(BLOCK) {
            let x = |i: usize| (block * BLOCK + i).min(region.height - 1);
            let stored = |i| region.y + flipped(x(i), region.height, decode_plan.picture.orientation.reverse_x);
            self.decoder.decode(&from_fn::<_, BLOCK, _>(stored), &mut self.band, 0);
            let tiles = self.band.shape.stride;
            for plane in 0..planes {
                let band = self.band.plane_from(plane, 0);
                for tile in 0..tiles {
                    let into = &mut self.slab.plane_from(plane, tile * BLOCK)[block..];
                    U8x16::transpose(&from_fn(|row| band[row * tiles + tile]), into, stride);
                }
            }
        }
    }
}
