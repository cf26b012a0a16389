//! Convex hulls of points on the pixel grid, in exact arithmetic.

use crate::base::error::Result;
use crate::base::memory::reserve;

/// `x, y`, with `y` downwards.
pub type Point = [i32; 2];

/// Positive if `b` is clockwise from `a` on the screen.
pub fn cross(a: Point, b: Point) -> i64 {
    i64::from(a[0]) * i64::from(b[1]) - i64::from(a[1]) * i64::from(b[0])
}

/// The step `from` one point `to` another.
pub fn step(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

/// The buffers for one hull at a time.
#[derive(Default)]
pub struct HullFinder {
    /// The points, each packed so that they sort by `x` and then `y`.
    sorted: Vec<u64>,
    hull: Vec<Point>,
}

impl HullFinder {
    /// The corners of the hull of at least one point, by Andrew's monotone chain. They go clockwise from
    /// the lowest of the rightmost.
    pub fn hull_of(&mut self, points: &[Point]) -> Result<&[Point]> {
        let Self { sorted, hull } = self;
        sorted.clear();
        hull.clear();
        reserve(sorted, points.len())?;
        reserve(hull, points.len() + 1)?;
        let biased = |coordinate: i32| u64::from((coordinate ^ i32::MIN) as u32);
        sorted.extend(points.iter().map(|&[x, y]| biased(x) << 32 | biased(y)));
        sorted.sort_unstable();
        sorted.dedup();
        let unpack = |&packed: &u64| [(packed >> 32) as i32 ^ i32::MIN, packed as i32 ^ i32::MIN];
        add_chain(hull, sorted.iter().rev().map(unpack));
        if sorted.len() > 1 {
            // Each chain ends where the other starts.
            hull.pop();
            add_chain(hull, sorted.iter().map(unpack));
            hull.pop();
        }
        Ok(hull)
    }
}

/// Appends those of the sorted `points` that make a chain which only turns clockwise.
fn add_chain(hull: &mut Vec<Point>, points: impl Iterator<Item = Point>) {
    let start = hull.len();
    for point in points {
        while let [.., before, last] = hull[start..]
            && cross(step(before, last), step(last, point)) <= 0
        {
            hull.pop();
        }
        hull.push(point);
    }
}
