//! The rotated rectangle of least area around a convex polygon.

use std::ops::Range;

use super::hull::{Point, cross, step};

/// A rectangle, as the ranges of its projections on a direction and on the perpendicular, clockwise from that.
///
/// The direction is an edge of the hull, and is not normalised. So the projections of pixels are integers, and it is
/// exact which of them lie inside.
#[derive(Clone, Copy)]
pub struct Rectangle {
    direction: [f64; 2],
    along: [f64; 2],
    across: [f64; 2],
}

impl Rectangle {
    /// `cv2.minAreaRect` of a `hull` from [`HullFinder`](super::hull::HullFinder).
    pub fn around(hull: &[Point]) -> Self {
        let direction @ [dx, dy] = match *hull {
            [_] => [1, 0],
            [from, to] => step(from, to),
            _ => best_direction(hull),
        };
        let range = |project: &dyn Fn(Point) -> i64| {
            let projections = hull.iter().map(|&point| project(point) as f64);
            projections.fold([f64::INFINITY, f64::NEG_INFINITY], |[min, max], next| [min.min(next), max.max(next)])
        };
        let (along, across) = (range(&|point| cross([dy, -dx], point)), range(&|point| cross(direction, point)));
        Self { direction: direction.map(f64::from), along, across }
    }

    /// The area over the perimeter, or 0 for a point.
    pub fn area_per_perimeter(&self) -> f64 {
        let [length, breadth] = [self.along, self.across].map(|[min, max]| (max - min) / self.squared_norm().sqrt());
        if length > 0.0 { length * breadth / (2.0 * (length + breadth)) } else { 0.0 }
    }

    /// With each side moved outwards by `distance`.
    pub fn grown(self, distance: f64) -> Self {
        let margin = distance * self.squared_norm().sqrt();
        let [along, across] = [self.along, self.across].map(|[min, max]| [min - margin, max + margin]);
        Self { along, across, ..self }
    }

    /// The corners, clockwise from the top of the leftmost side. So a tilted line of text is read along its length.
    pub fn corners(&self) -> [[f64; 2]; 4] {
        let ([dx, dy], norm) = (self.direction, self.squared_norm());
        let mut corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[i, j]| {
            let (along, across) = (self.along[i], self.across[j]);
            // Adding 0 turns -0 into 0.
            [(dx * along - dy * across) / norm + 0.0, (dy * along + dx * across) / norm + 0.0]
        });
        // Twice the middle of the side that ends in a corner, and then of the side that starts there.
        let key = |i: usize| (corners[i][0] + corners[(i + 3) % 4][0], corners[i][1] + corners[(i + 1) % 4][1]);
        let first = (1..4).fold(0, |first, next| if key(next) < key(first) { next } else { first });
        corners.rotate_left(first);
        corners
    }

    /// The rows below `height` that cross it.
    pub fn rows(&self, height: usize) -> Range<usize> {
        let ys = self.corners().map(|[_, y]| y);
        indices_between(ys.into_iter().fold(f64::INFINITY, f64::min), ys.into_iter().fold(0.0, f64::max), height)
    }

    /// The columns below `width` that lie in it or on its edge, in one of its [`rows`](Self::rows).
    pub fn columns(&self, y: usize, width: usize) -> Range<usize> {
        let ([dx, dy], y) = (self.direction, y as f64);
        let (mut left, mut right) = (f64::NEG_INFINITY, f64::INFINITY);
        // Each projection is `slope * x + offset`.
        for (range, slope, offset) in [(self.along, dx, dy * y), (self.across, -dy, dx * y)] {
            if slope != 0.0 {
                let [a, b] = range.map(|bound| (bound - offset) / slope);
                (left, right) = (left.max(a.min(b)), right.min(a.max(b)));
            }
        }
        indices_between(left, right, width)
    }

    fn squared_norm(&self) -> f64 {
        self.direction[0] * self.direction[0] + self.direction[1] * self.direction[1]
    }
}

/// The indices in `0..len` from `min` to `max` inclusive.
fn indices_between(min: f64, max: f64, len: usize) -> Range<usize> {
    let end = ((max.floor() + 1.0) as usize).min(len);
    (min.ceil() as usize).min(end)..end
}

/// The direction of a side of the least rectangle, by Toussaint's rotating calipers.
///
/// Four calipers start on the hull's top, right, bottom and left, and turn clockwise by a quarter. Whenever one lies on
/// an edge, they are a candidate. Small shapes often have several of equal area. So areas are rounded to float32 and
/// the last least one wins, which nearly always gives OpenCV's choice.
fn best_direction(hull: &[Point]) -> Point {
    // As caliper `k` sees it: turned back by `k` quarters, so that all four start along the x axis.
    let seen_by = |k: usize, [x, y]: Point| [[x, y], [y, -x], [-x, -y], [-y, x]][k];
    let mut touched = [0, 1, 2, 3].map(|k| (0..hull.len()).min_by_key(|&i| seen_by(k, hull[i])[1]).unwrap_or(0));
    let (mut best, mut least_area) = ([1, 0], f32::INFINITY);
    for _ in hull {
        let edges = [0, 1, 2, 3].map(|k| seen_by(k, step(hull[touched[k]], hull[(touched[k] + 1) % hull.len()])));
        let next = (1..4).fold(0, |next, k| if cross(edges[next], edges[k]) < 0 { k } else { next });
        touched[next] = (touched[next] + 1) % hull.len();

        let [dx, dy] = edges[next].map(f64::from);
        let scale = (1.0 / (dx * dx + dy * dy).sqrt()) as f32;
        let (cos, sin) = (dx as f32 * scale, dy as f32 * scale);
        let [[x0, y0], [x1, y1]] =
            [(3, 1), (0, 2)].map(|(from, to)| step(hull[touched[from]], hull[touched[to]]).map(|side| side as f32));
        let area = (x0 * cos + y0 * sin) * (y1 * cos - x1 * sin);
        if area <= least_area {
            (best, least_area) = (edges[next], area);
        }
    }
    best
}
