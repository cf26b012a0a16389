//! `Image.transform` with an affine map, bicubic sampling and a grey fill.

use super::frame::{NeededPixels, PlanarFrame};
use crate::geometry::{Rect, Size};

const FILL: u8 = 128;

/// Pillow's six coefficients, which take the centre of an output pixel to a position in the input.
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

    #[inline(always)]
    fn position(self, x: usize, y: usize) -> [f64; 2] {
        let ([a, b, c, d, e, f], x, y) = (self.0, x as f64 + 0.5, y as f64 + 0.5);
        [a * x + b * y + c, d * x + e * y + f]
    }

    /// A box around all the input that the outputs in `rect` read.
    pub fn source(self, rect: Rect, size: Size) -> Rect {
        let (right, bottom) = (rect.columns().end - 1, rect.rows().end - 1);
        let corners = [(rect.x, rect.y), (right, rect.y), (rect.x, bottom), (right, bottom)];
        let span = |axis: usize, len: usize| {
            let positions = corners.map(|(x, y)| self.position(x, y)[axis]);
            let (low, high) = positions.iter().fold((f64::MAX, f64::MIN), |(low, high), &p| (low.min(p), high.max(p)));
            ((low - 3.0) as usize).min(len - 1)..((high + 3.0) as usize).min(len - 1) + 1
        };
        Rect::spanning(span(0, size.width), span(1, size.height))
    }

    pub fn apply(self, from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, needed: &NeededPixels) {
        let (Size { width, height }, area) = (from.size, from.area());
        for &y in &needed.rows {
            for &x in &needed.columns {
                let ([u, v], at) = (self.position(x, y), y * width + x);
                if !(u >= 0.0 && u < width as f64 && v >= 0.0 && v < height as f64) {
                    (0..3).for_each(|plane| to.bytes[plane * area + at] = FILL);
                    continue;
                }
                let ((columns, across), (rows, down)) = (taps(u, width), taps(v, height));
                for plane in 0..3 {
                    let sample = |row: usize, column: usize| i32::from(from.bytes[plane * area + row * width + column]);
                    let along_row = |row| level_cubic(columns.map(|column| sample(row, column)), across);
                    // A fraction of 0 picks the second tap, so shears and translations need one cubic, not five.
                    let value = if down == 0.0 {
                        along_row(rows[1])
                    } else if across == 0.0 {
                        level_cubic(rows.map(|row| sample(row, columns[1])), down)
                    } else {
                        let [p0, p1, p2, p3] = rows.map(along_row);
                        horner([p1, p2 - p0, 2.0 * (p0 - p1) + p2 - p3, p1 - p0 - p2 + p3], down)
                    };
                    to.bytes[plane * area + at] = value as u8;
                }
            }
        }
    }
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

/// The four samples around a position, and how far past the second it is.
#[inline(always)]
fn taps(position: f64, len: usize) -> ([usize; 4], f64) {
    let before = (position - 0.5).floor();
    ([-1, 0, 1, 2].map(|i| (before as i32 + i).max(0).min(len as i32 - 1) as usize), position - 0.5 - before)
}

/// The cubic with `a = -1` through four levels. Its coefficients are exact in integers.
#[inline(always)]
fn level_cubic([p0, p1, p2, p3]: [i32; 4], t: f64) -> f64 {
    horner([p1, p2 - p0, 2 * (p0 - p1) + p2 - p3, p1 - p0 - p2 + p3].map(f64::from), t)
}

#[inline(always)]
fn horner([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    a + t * (b + t * (c + t * d))
}
