//! Overlapping tiles blended into one raster.
//!
//! Each pixel keeps a weighted mean and its weight, not a weighted sum. Tiles that agree then give their value back
//! exactly, which a float32 sum divided by its weight would not.

use std::f64::consts::PI;

use bytemuck::{cast, cast_slice_mut};

use super::floats::Floats;
use super::members::count;
use super::shape::Shape;
use super::windows::Window;
use crate::buffer::{Input, Scratch};
use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::limits;
use crate::simd::{F32x4, I32x4};
use crate::tensor::{DType, Tensor};

const FLOAT: usize = size_of::<f32>();
/// A strip holds about this many floats, unless one row is longer.
const STRIP_FLOATS: usize = 1 << 16;

/// A canvas's state, outside wasm memory. Strip `i` holds `strip_rows` rows from `i * strip_rows` on: a plane of means
/// for each channel, which start as NaN and are the result as they stand, then a plane of weights, which start as 0.
pub trait Strips {
    /// Fills `into` from byte `offset` of a strip.
    fn read(&self, strip: usize, offset: usize, into: &mut [u8]);
    /// Writes `from` at byte `offset` of a strip.
    fn write(&mut self, strip: usize, offset: usize, from: &[u8]);
}

/// The raster that tiles are blended into.
pub struct Canvas {
    /// Its size.
    pub size: Size,
    /// The channels in each tile.
    pub channels: usize,
    /// The height of each of its [`Strips`].
    pub strip_rows: usize,
    /// Whether tiles fade towards their edges.
    pub hann: bool,
}

impl Canvas {
    /// Reads the size, and the options `channels` and `blend`.
    pub fn read(size: &Field, options: &Field) -> Result<Self> {
        let size = Size::read(size, limits::RASTER_SIDE)?;
        let channels = count(options, "channels", 1, limits::BANDS)?;
        let hann = options.choose("blend", "average hann", &[false, true])?;
        let strip_rows = (STRIP_FLOATS / (channels + 1) / size.width).min(size.height).max(1);
        Shape { bands: channels + 1, size: Size { height: strip_rows, ..size } }.check_bytes(DType::Float32)?;
        Ok(Self { size, channels, strip_rows, hann })
    }

    /// The shape of a tile, which must have our channels and cover its window.
    pub fn check_tile(&self, window: Window, tile: &Tensor) -> Result<Shape> {
        let (given, least) = (Shape::of(tile, Some(4))?, Shape { bands: self.channels, size: window.size });
        if given.bands != least.bands || !given.size.holds(window.size) {
            fail!(InvalidArgument, "{}.dims must be {least}, or taller or wider, but are {given}", tile.name);
        }
        given.check_bytes(DType::Float32).map(|()| given)
    }

    /// Blends a tile in. What it has beyond its window is dropped.
    pub fn add(&self, window: Window, tile: &Tensor, strips: &mut dyn Strips, scratch: &mut Scratch) -> Result<()> {
        let (Window { size, inside }, given) = (window, self.check_tile(window, tile)?);
        let (floats, bytes) = (Floats::new(tile, 1.0), inside.width * FLOAT);
        // The lanes past the end of a row hold rubbish, and are never written out.
        let lanes = bytes.next_multiple_of(size_of::<F32x4>());
        let [taper, rows] = scratch.split([lanes, 4 * lanes])?;
        let (ratios, rows) = rows.split_at_mut(2 * lanes);
        let (held, values) = rows.split_at_mut(lanes);
        let ratios = vectors(ratios).as_chunks_mut().0;
        for (x, weight) in cast_slice_mut(taper).iter_mut().enumerate() {
            *weight = self.weight(x, size.width);
        }
        for row in 0..inside.height {
            let (strip, offset) = self.locate(self.channels, inside.y + row, inside.x);
            strips.read(strip, offset, &mut held[..bytes]);
            weigh(vectors(held), vectors(taper), self.weight(row, size.height), ratios);
            strips.write(strip, offset, &held[..bytes]);
            for channel in 0..self.channels {
                let (strip, offset) = self.locate(channel, inside.y + row, inside.x);
                strips.read(strip, offset, &mut held[..bytes]);
                floats.read((channel * given.size.height + row) * given.size.width * FLOAT, &mut values[..bytes]);
                blend(vectors(held), vectors(values), ratios);
                strips.write(strip, offset, &held[..bytes]);
            }
        }
        Ok(())
    }

    /// The strip that holds a pixel, and the byte at which `plane` has it.
    #[inline(never)]
    fn locate(&self, plane: usize, y: usize, x: usize) -> (usize, usize) {
        (y / self.strip_rows, ((plane * self.strip_rows + y % self.strip_rows) * self.size.width + x) * FLOAT)
    }

    /// The weight of pixel `index` of `len` along one axis. Taken at the pixel's centre, it is never 0.
    #[inline(never)]
    fn weight(&self, index: usize, len: usize) -> f32 {
        let sine = if self.hann { libm::sin(PI * (index as f64 + 0.5) / len as f64) } else { 1.0 };
        (sine * sine) as f32
    }
}

#[inline(never)]
fn vectors(bytes: &mut [u8]) -> &mut [F32x4] {
    cast_slice_mut(bytes)
}

/// Adds a row's weights to `totals`, and gives the parts of each new total that are old and new.
#[inline(always)]
fn weigh(totals: &mut [F32x4], taper: &[F32x4], row_weight: f32, ratios: &mut [[F32x4; 2]]) {
    for ((total, &taper), ratios) in totals.iter_mut().zip(taper).zip(ratios) {
        let (old, weight) = (*total, taper * F32x4::splat(row_weight));
        *total = old + weight;
        *ratios = [old / *total, weight / *total];
    }
}

/// Moves each mean towards its new value. One that keeps no weight is still NaN, and counts as 0.
#[inline(always)]
fn blend(means: &mut [F32x4], values: &[F32x4], ratios: &[[F32x4; 2]]) {
    for ((mean, &value), &[kept, share]) in means.iter_mut().zip(values).zip(ratios) {
        let old: F32x4 = cast(cast::<_, I32x4>(kept).if_above(0, cast(*mean), I32x4::splat(0)));
        // Old and new enter alike, so two tiles give the same bits in either order. The two shares are rounded and may
        // not add up to 1; the bounds undo that where the tiles agree.
        *mean = (old * kept + value * share).between(old, value);
    }
}
