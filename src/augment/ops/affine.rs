//! `Image.transform` with an affine map, bicubic sampling and a grey fill.

use bytemuck::cast_ref;

use super::bicubic::{Between, FILL, Positions, sample_neighbours};
use super::frame::{NeededPixels, PlanarFrame};
use crate::geometry::{Rect, Size};
use crate::kernel::BLOCK;
use crate::simd::{F64x2, I32x4};

/// Pillow's six coefficients, which take the centre of an output pixel to a position in the input.
#[derive(Clone, Copy)]
pub struct AffineMap(pub [f64; 6]);

impl AffineMap {
    /// `Image.rotate`: anticlockwise about the centre.
    pub fn rotation(degrees: f64, size: Size) -> Self {
        let angle = -within_one_turn(degrees).to_radians();
        let [cos, sin] = [libm::cos(angle), libm::sin(angle)].map(to_15_decimals);
        let (x, y) = (size.width as f64 / 2.0, size.height as f64 / 2.0);
        Self([cos, sin, cos * -x + sin * -y + x, -sin, cos, -sin * -x + cos * -y + y])
    }

    /// Where the centres of two output pixels lie in the input, along one `axis`.
    #[inline(always)]
    fn position(&self, axis: usize, x: F64x2, y: F64x2) -> F64x2 {
        let (term, half) = (|index: usize| F64x2::splat(self.0[3 * axis + index]), F64x2::splat(0.5));
        term(0) * (x + half) + term(1) * (y + half) + term(2)
    }

    fn between(&self) -> Between {
        match self.0 {
            [_, _, _, 0.0, 1.0, 0.0] => Between::Columns,
            [1.0, 0.0, 0.0, _, _, _] => Between::Rows,
            _ => Between::Both,
        }
    }

    /// The input that the `needed` outputs read, and some more.
    pub fn source(&self, needed: &NeededPixels, size: Size) -> NeededPixels {
        let ends = |list: &[usize]| [list[0] as f64, list[list.len() - 1] as f64];
        let (sides, [top, bottom]) = (F64x2::new(ends(&needed.columns)), ends(&needed.rows));
        let span = |axis: usize, len: usize| {
            let (top, bottom) =
                (self.position(axis, sides, F64x2::splat(top)), self.position(axis, sides, F64x2::splat(bottom)));
            let ([a, b], [c, d]) = (top.min(bottom).lanes(), top.max(bottom).lanes());
            ((a.min(b) - 3.0) as usize).min(len - 1)..((c.max(d) + 3.0) as usize).min(len - 1) + 1
        };
        let mut source = NeededPixels::all_of(Rect::spanning(span(0, size.width), span(1, size.height)));
        match self.between() {
            Between::Columns => source.rows = needed.rows.clone(),
            Between::Rows => source.columns = needed.columns.clone(),
            Between::Both => {}
        }
        source
    }

    pub fn apply(&self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, needed: &NeededPixels) {
        let blocks: Vec<_> = needed.columns.chunk_by(|a, b| a / BLOCK == b / BLOCK).collect();
        let mut columns = Vec::new();
        for &row in &needed.rows {
            columns.clear();
            for block in &blocks {
                if !self.apply_to_block(from, to, block[0] / BLOCK * BLOCK, row) {
                    columns.extend_from_slice(block);
                }
            }
            // The last group repeats a column to be full.
            columns.resize(columns.len().next_multiple_of(4), needed.columns[0]);
            self.apply_to_groups(from, to, columns.as_chunks().0, row);
        }
    }

    /// Makes a block of neighbouring pixels, if all of them lie outside the input or are neighbours there too. Says
    /// whether it did.
    #[inline(always)]
    fn apply_to_block(&self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, left: usize, row: usize) -> bool {
        let (Size { width, height }, area) = (from.size, from.area());
        if left + BLOCK > width {
            return false;
        }
        let (x, y) = (F64x2::splat(left as f64), F64x2::splat(row as f64));
        let ends = x + F64x2::new([0.0, BLOCK as f64 - 1.0]);
        let (across, down) = (self.position(0, ends, y), self.position(1, ends, y));
        let is_outside = |[a, b]: [f64; 2], len: usize| a < 0.0 && b < 0.0 || a >= len as f64 && b >= len as f64;
        let at = row * width + left;
        if is_outside(across.lanes(), width) || is_outside(down.lanes(), height) {
            (0..3).for_each(|plane| to.bytes[plane * area + at..][..BLOCK].copy_from_slice(&[FILL; BLOCK]));
            return true;
        }

        // The axis that the map moves pixels along, and the block's place and spread on it.
        let (axis, step, len, ends, place, spread) = match self.0 {
            [1.0, _, _, 0.0, 1.0, 0.0] => (0, 1, width, across, left, BLOCK as f64 - 1.0),
            [1.0, 0.0, 0.0, 0.0, _, _] => (1, width, height, down, row, 0.0),
            _ => return false,
        };
        let [first, last] = (ends - F64x2::splat(0.5)).floor().lanes();
        // Rounding can move a position on to the next sample. It does so to all from some column on, or to none.
        let is_in_step = last - first == spread;
        if !(is_in_step && first >= 1.0 && last + 2.0 < len as f64) {
            return false;
        }
        let mut fractions = [x; BLOCK / 2];
        let mut pair = x + F64x2::new([0.0, 1.0]);
        for fraction in &mut fractions {
            let position = self.position(axis, pair, y) - F64x2::splat(0.5);
            (*fraction, pair) = (position - position.floor(), pair + F64x2::splat(2.0));
        }
        let start = at - place * step + (first as usize - 1) * step;
        for plane in 0..3 {
            let levels = sample_neighbours(&from.bytes[plane * area + start..], step, cast_ref(&fractions));
            to.bytes[plane * area + at..][..BLOCK].copy_from_slice(&levels.lanes());
        }
        true
    }

    /// Makes any pixels of a row, four at a time.
    fn apply_to_groups(&self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, groups: &[[usize; 4]], row: usize) {
        let (size, area, y, between) = (from.size, from.area(), F64x2::splat(row as f64), self.between());
        for &[a, b, c, d] in groups {
            let [low, high] = I32x4::new([a as i32, b as i32, c as i32, d as i32]).to_f64();
            let along = |axis: usize| [self.position(axis, low, y), self.position(axis, high, y)];
            let positions = Positions::new(along(0), along(1), size);
            for plane in 0..3 {
                let to = &mut to.bytes[plane * area + row * size.width..];
                [to[a], to[b], to[c], to[d]] = positions.sample(&from.bytes[plane * area..], between);
            }
        }
    }
}

/// Python's `degrees % 360`, by long division, in which every step is exact. The `%` of Rust takes a kilobyte of wasm.
fn within_one_turn(degrees: f64) -> f64 {
    let mut rest = degrees.abs();
    while rest >= 360.0 {
        let mut turns = 360.0;
        while turns <= rest / 2.0 {
            turns *= 2.0;
        }
        rest -= turns;
    }
    if degrees < 0.0 && rest > 0.0 { 360.0 - rest } else { rest }
}

/// Python's `round(value, 15)`, by which Pillow makes right angles exact.
fn to_15_decimals(value: f64) -> f64 {
    let scaled = value * 1e15;
    // The product may have been rounded to exactly a half. Its rounding error then says which way is nearest.
    let dropped = error_of_product(value, 1e15);
    let nudge = if scaled.fract().abs() == 0.5 && dropped != 0.0 { 0.25_f64.copysign(dropped) } else { 0.0 };
    (scaled + nudge).round_ties_even() / 1e15
}

/// The exact rounding error of `a * b`, by Dekker's method: factors of half the bits multiply without error.
fn error_of_product(a: f64, b: f64) -> f64 {
    let halves = |value: f64| {
        let spread = value * f64::from((1 << 27) + 1);
        let high = spread - (spread - value);
        (high, value - high)
    };
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
}
