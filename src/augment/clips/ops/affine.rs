//! `Image.transform` with an affine map, bicubic sampling and a grey fill.

use bytemuck::cast_ref;

use super::bicubic::{FILL, Interpolation, Positions, sample_contiguous};
use super::frame::{NeededPixels, PlanarFrame};
use crate::base::geometry::{Rect, Size};
use crate::kernel::BLOCK;
use crate::simd::{F64x2, I32x4};

/// Pillow's six coefficients of the inverse mapping, from the centre of an output pixel to a position in the input.
#[derive(Clone, Copy)]
pub struct AffineMap(pub [f64; 6]);

impl AffineMap {
    /// `Image.rotate`: anticlockwise about the centre.
    pub fn rotation(degrees: f64, size: Size) -> Self {
        let angle = -degrees.rem_euclid(360.0).to_radians();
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

    fn interpolation(&self) -> Interpolation {
        match self.0 {
            [_, _, _, 0.0, 1.0, 0.0] => Interpolation::Horizontal,
            [1.0, 0.0, 0.0, _, _, _] => Interpolation::Vertical,
            _ => Interpolation::Both,
        }
    }

    /// A superset of the input pixels that the `needed` outputs read.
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
        match self.interpolation() {
            Interpolation::Horizontal => source.rows = needed.rows.clone(),
            Interpolation::Vertical => source.columns = needed.columns.clone(),
            Interpolation::Both => {}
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
            // Pad the last group of four by repeating a column.
            columns.resize(columns.len().next_multiple_of(4), needed.columns[0]);
            self.apply_to_groups(from, to, columns.as_chunks().0, row);
        }
    }

    /// The fast path for a block of adjacent outputs, which applies if they all map outside the input, or all read
    /// contiguous input. Returns whether it applied.
    #[inline(always)]
    fn apply_to_block(&self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, left: usize, row: usize) -> bool {
        let (Size { width, height }, area) = (from.size, from.area());
        if left + BLOCK > width {
            return false;
        }
        let (x, y) = (F64x2::splat(left as f64), F64x2::splat(row as f64));
        let ends = x + F64x2::new([0.0, BLOCK as f64 - 1.0]);
        let (source_x, source_y) = (self.position(0, ends, y), self.position(1, ends, y));
        let is_outside = |[a, b]: [f64; 2], len: usize| a < 0.0 && b < 0.0 || a >= len as f64 && b >= len as f64;
        let at = row * width + left;
        if is_outside(source_x.lanes(), width) || is_outside(source_y.lanes(), height) {
            (0..3).for_each(|plane| to.bytes[plane * area + at..][..BLOCK].copy_from_slice(&[FILL; BLOCK]));
            return true;
        }

        // The one axis that the map shifts pixels along: its stride and length, the source positions of the block's
        // ends, the block's own coordinate, and the distance between its ends.
        let (axis, stride, len, ends, coordinate, distance) = match self.0 {
            [1.0, _, _, 0.0, 1.0, 0.0] => (0, 1, width, source_x, left, BLOCK as f64 - 1.0),
            [1.0, 0.0, 0.0, 0.0, _, _] => (1, width, height, source_y, row, 0.0),
            _ => return false,
        };
        let [first, last] = (ends - F64x2::splat(0.5)).floor().lanes();
        // Rounding can push positions on to the next sample. It does so for all columns from some point on, so checking
        // the two ends is enough.
        let is_contiguous = last - first == distance;
        if !(is_contiguous && first >= 1.0 && last + 2.0 < len as f64) {
            return false;
        }
        let mut fractions = [x; BLOCK / 2];
        let mut pair = x + F64x2::new([0.0, 1.0]);
        for fraction in &mut fractions {
            let position = self.position(axis, pair, y) - F64x2::splat(0.5);
            (*fraction, pair) = (position - position.floor(), pair + F64x2::splat(2.0));
        }
        let start = at - coordinate * stride + (first as usize - 1) * stride;
        for plane in 0..3 {
            let levels = sample_contiguous(&from.bytes[plane * area + start..], stride, cast_ref(&fractions));
            to.bytes[plane * area + at..][..BLOCK].copy_from_slice(&levels.lanes());
        }
        true
    }

    /// The general path: samples any pixels of a row, four at a time.
    fn apply_to_groups(&self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, groups: &[[usize; 4]], row: usize) {
        let (size, area, y, interpolation) = (from.size, from.area(), F64x2::splat(row as f64), self.interpolation());
        for &[a, b, c, d] in groups {
            let [low, high] = I32x4::new([a as i32, b as i32, c as i32, d as i32]).to_f64();
            let along = |axis: usize| [self.position(axis, low, y), self.position(axis, high, y)];
            let positions = Positions::new(along(0), along(1), size);
            for plane in 0..3 {
                let to = &mut to.bytes[plane * area + row * size.width..];
                [to[a], to[b], to[c], to[d]] = positions.sample(&from.bytes[plane * area..], interpolation);
            }
        }
    }
}

/// Python's `round(value, 15)`, by which Pillow makes right angles exact.
fn to_15_decimals(value: f64) -> f64 {
    let scaled = value * 1e15;
    // The product may have been rounded to exactly a half. Its rounding error, which a fused multiply-add gives
    // exactly, then breaks the tie.
    let error = libm::fma(value, 1e15, -scaled);
    let nudge = if scaled.fract().abs() == 0.5 && error != 0.0 { 0.25_f64.copysign(error) } else { 0.0 };
    (scaled + nudge).round_ties_even() / 1e15
}
