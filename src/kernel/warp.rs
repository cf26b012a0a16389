//! Affine and perspective warps of a plane by inverse mapping, as in `cv2.warpAffine` and `cv2.warpPerspective`.
//!
//! The output is split into tiles, each of which reads a small rectangle of the input, its *patch*. The caller fills in
//! the border where a patch overhangs the input, so the inner loops need no border handling.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast, cast_ref};

use super::BLOCK;
use super::planes::Floats;
use super::weights::Filter;
use crate::base::geometry::{Rect, Size};
use crate::base::transform::Transform;
use crate::simd::{F32x4, I32x4};

/// The most samples in a patch. A tile that would read more is split in two.
pub const PATCH_SAMPLES: usize = 1 << 18;

/// Positions are clamped to this distance outside the input. Beyond it, every tap reads the border anyway.
const CLAMP_MARGIN: f64 = 2.0;

/// The inverse mapping, from output coordinates to input coordinates, and how to interpolate there.
#[derive(Clone, Copy, Debug)]
pub struct Warp {
    pub to_input: Transform,
    /// Nearest, bilinear or bicubic.
    pub filter: Filter,
    /// The bounds of the input.
    pub input: Rect,
}

/// The input columns and rows that a tile reads. They may overhang the input by a few pixels.
#[derive(Clone, Debug)]
pub struct Patch {
    pub columns: Range<i32>,
    pub rows: Range<i32>,
}

impl Patch {
    pub fn size(&self) -> Size {
        Size::new(self.columns.len(), self.rows.len())
    }
}

/// The source positions of one block of outputs: the index in the patch of the sample above and to the left of each,
/// and the fractional offsets from it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Positions {
    pub indices: [i32; BLOCK],
    fraction_x: [F32x4; 4],
    fraction_y: [F32x4; 4],
}

impl Positions {
    /// One output's index in the patch, and its horizontal and vertical fraction.
    pub fn get(&self, output: usize) -> (i32, [f32; 2]) {
        let lane = |fractions: &[F32x4; 4]| cast_ref::<_, [f32; BLOCK]>(fractions)[output];
        (self.indices[output], [lane(&self.fraction_x), lane(&self.fraction_y)])
    }
}

impl Warp {
    /// The bounding box of the input that `tile` reads, with a margin for the filter's taps.
    pub fn patch(&self, tile: Rect) -> Patch {
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        let ([a, b, c], mut w_signs) = (self.to_input.rows()[2], 0);
        for corner in 0..4 {
            let x = (tile.x + corner % 2 * (tile.width - 1)) as f64;
            let y = (tile.y + corner / 2 * (tile.height - 1)) as f64;
            w_signs += i32::from(a * x + b * y + c > 0.0) - i32::from(a * x + b * y + c < 0.0);
            for (axis, position) in self.to_input.apply([x, y]).into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(position), high[axis].max(position));
            }
        }
        // The mapped corners bound the tile only if the homogeneous `w` has the same sign at all four. Otherwise the
        // horizon of the perspective crosses the tile, and it may read anything.
        if w_signs.abs() < 4 && tile.size().area() > 1 {
            (low, high) = ([f64::NEG_INFINITY; 2], [f64::INFINITY; 2]);
        }
        let input_range = |axis: usize, input: Range<usize>| {
            let (first, last) = (input.start as f64 - CLAMP_MARGIN, input.end as f64 - 1.0 + CLAMP_MARGIN);
            let [low, high] = [low[axis], high[axis].max(low[axis])].map(|x| x.max(first).min(last).floor() as i32);
            // `locate` keeps positions 2 from the start and 3 from the end, which leaves room for bicubic taps.
            low - 2..high + 4
        };
        Patch { columns: input_range(0, self.input.columns()), rows: input_range(1, self.input.rows()) }
    }

    /// Calls `visit` for tiles that cover `area`, with at most `max_blocks` of outputs each.
    pub fn for_each_tile(&self, area: Rect, max_blocks: usize, visit: &mut dyn FnMut(Rect, &Patch)) {
        let patch = self.patch(area);
        if patch.size().area() <= PATCH_SAMPLES as u64 && area.width.div_ceil(BLOCK) * area.height <= max_blocks {
            return visit(area, &patch);
        }
        let halves = |range: Range<usize>| {
            [range.start..range.start + range.len() / 2, range.start + range.len() / 2..range.end]
        };
        let left_right = halves(area.columns()).map(|columns| Rect::spanning(columns, area.rows()));
        let top_bottom = halves(area.rows()).map(|rows| Rect::spanning(area.columns(), rows));
        // Take the split whose halves read less input. On a tie, split the longer side.
        let cost = |halves: [Rect; 2]| match halves[0].size().area() {
            0 => u64::MAX,
            _ => self.patch(halves[0]).size().area() + self.patch(halves[1]).size().area(),
        };
        let split =
            if (cost(left_right), area.height) < (cost(top_bottom), area.width) { left_right } else { top_bottom };
        for half in split {
            self.for_each_tile(half, max_blocks, visit);
        }
    }

    /// Whether an output pixel maps to a position inside the input.
    pub fn maps_inside(&self, x: usize, y: usize) -> bool {
        let [u, v] = match self.filter {
            Filter::Nearest => self.nearest(x, y).map(f64::from),
            _ => self.to_input.apply([x as f64, y as f64]),
        };
        let within = |at: f64, samples: Range<usize>| (samples.start as f64..samples.end as f64).contains(&(at + 0.5));
        within(u, self.input.columns()) && within(v, self.input.rows())
    }

    /// The input sample that is nearest to an output. OpenCV breaks ties differently for each kind of transform.
    fn nearest(&self, x: usize, y: usize) -> [i32; 2] {
        let (x, y) = (x as f64, y as f64);
        if self.to_input.is_affine() {
            // Affine: float64, rounding half up, except that the input's far edge still counts as inside.
            let ([u, v], end) = (self.to_input.apply([x, y]), [self.input.columns().end, self.input.rows().end]);
            let round = |at: f64, end: usize| if at + 0.5 == end as f64 { at.floor() } else { (at + 0.5).floor() };
            return [round(u, end[0]) as i32, round(v, end[1]) as i32];
        }
        // Perspective: float32 with a final fused multiply-add, rounding half to even.
        let [u, v, w] = self.to_input.rows().map(|[a, b, c]| {
            let start = b as f32 * y as f32 + c as f32;
            (f64::from(a as f32) * x + f64::from(start)) as f32
        });
        // `max` turns NaN into a position far outside the input.
        [u / w, v / w].map(|at| at.max(f32::MIN).round_ties_even() as i32)
    }

    /// Computes the source positions for output row `y`, from column `x` on, in a patch with a row stride of `stride`
    /// samples.
    pub fn locate(&self, (x, y): (usize, usize), patch: &Patch, stride: usize, blocks: &mut [Positions]) {
        let (origin, size) = ([patch.columns.start, patch.rows.start], patch.size());
        let last = [size.width as i32 - 3, size.height as i32 - 3];
        if self.filter == Filter::Nearest {
            for (index, x) in blocks.iter_mut().flat_map(|block| &mut block.indices).zip(x..) {
                let nearest = self.nearest(x, y);
                let inside = |axis: usize| nearest[axis].saturating_sub(origin[axis]).min(last[axis]).max(2);
                *index = inside(1) * stride as i32 + inside(0);
            }
            return;
        }
        // Relative to the patch's corner and the row's start, the coordinates are small enough for float32.
        let rows = self.to_input.then_shifted(origin.map(|start| -f64::from(start))).rows();
        let lines = rows.map(|[a, b, c]| [a, a * x as f64 + b * y as f64 + c].map(|term| F32x4::splat(term as f32)));
        let last = last.map(|last| F32x4::splat(last as f32));
        let mut steps = F32x4::new([0.0, 1.0, 2.0, 3.0]);
        for block in blocks {
            for quarter in 0..4 {
                let along = |i: usize| lines[i][0] * steps + lines[i][1];
                let split = |axis: usize| {
                    let position = F32x4::splat(2.0).max(along(axis) / along(2)).min(last[axis]);
                    let nearest = position.round();
                    let before = nearest.to_f32().if_above(position, nearest - I32x4::splat(1), nearest);
                    (before, position - before.to_f32())
                };
                let ((column, fraction_x), (row, fraction_y)) = (split(0), split(1));
                block.indices.as_chunks_mut().0[quarter] = (row * I32x4::splat(stride as i32) + column).lanes();
                (block.fraction_x[quarter], block.fraction_y[quarter]) = (fraction_x, fraction_y);
                steps = steps + F32x4::splat(4.0);
            }
        }
    }

    /// Interpolates a `patch` at one block of positions.
    pub fn sample<T: Sample>(&self, patch: &[T], stride: usize, positions: &Positions) -> Floats {
        let mut samples = [F32x4::zeroed(); 4];
        for (quarter, sample) in samples.iter_mut().enumerate() {
            let indices = positions.indices.as_chunks::<4>().0[quarter];
            let (fraction_x, fraction_y) = (positions.fraction_x[quarter], positions.fraction_y[quarter]);
            let pairs = |offset: isize| T::pairs(patch, indices.map(|index| (index as isize + offset) as usize));
            *sample = match self.filter {
                Filter::Nearest => pairs(0)[0],
                Filter::Bilinear => {
                    lerp([lerp(pairs(0), fraction_x), lerp(pairs(stride as isize), fraction_x)], fraction_y)
                }
                _ => {
                    let [a, b, c, d] = cubic_weights(fraction_x);
                    cubic_weights(fraction_y).into_iter().zip(-1..).fold(F32x4::zeroed(), |sum, (weight, row)| {
                        let (left, right) = (pairs(row * stride as isize - 1), pairs(row * stride as isize + 1));
                        sum + (left[0] * a + left[1] * b + right[0] * c + right[1] * d) * weight
                    })
                }
            };
        }
        cast(samples)
    }
}

/// The element type of a patch.
pub trait Sample: Sized {
    /// Gathers the samples at four indices, and their neighbours to the right.
    fn pairs(patch: &[Self], indices: [usize; 4]) -> [F32x4; 2];
}

impl Sample for u8 {
    #[inline(always)]
    fn pairs(patch: &[Self], [a, b, c, d]: [usize; 4]) -> [F32x4; 2] {
        let pair = |index: usize| i32::from(u16::from_le_bytes(patch[index..index + 2].as_chunks().0[0]));
        let pairs = I32x4::new([pair(a), pair(b), pair(c), pair(d)]);
        [(pairs & I32x4::splat(255)).to_f32(), (pairs >> 8).to_f32()]
    }
}

impl Sample for f32 {
    #[inline(always)]
    fn pairs(patch: &[Self], [a, b, c, d]: [usize; 4]) -> [F32x4; 2] {
        let right = F32x4::new([patch[a + 1], patch[b + 1], patch[c + 1], patch[d + 1]]);
        [F32x4::new([patch[a], patch[b], patch[c], patch[d]]), right]
    }
}

#[inline(always)]
fn lerp([from, to]: [F32x4; 2], fraction: F32x4) -> F32x4 {
    from * (F32x4::splat(1.0) - fraction) + to * fraction
}

/// The four weights of Keys' cubic with a parameter of -0.75, at a fraction `t` past the second tap.
#[inline(always)]
fn cubic_weights(t: F32x4) -> [F32x4; 4] {
    let (splat, rest) = (F32x4::splat, F32x4::splat(1.0) - t);
    let near = |x: F32x4| (splat(1.25) * x - splat(2.25)) * x * x + splat(1.0);
    let far = splat(-0.75) * t * rest;
    [far * rest, near(t), near(rest), far * t]
}
