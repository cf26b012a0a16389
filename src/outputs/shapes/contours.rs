//! The outermost borders of a bitmap, by the second algorithm of Suzuki and Abe's "Topological Structural Analysis of
//! Digitized Binary Images by Border Following" (1985).
//!
//! A raster scan starts a border wherever it enters unmarked foreground. Following a border marks its pixels, and the
//! last mark in a row then tells the scan whether it is inside a shape, where it starts none.

use super::bitmap::Bitmap;
use super::hull::{Point, cross};
use crate::base::checks::check_count;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::memory::reserve;

const BACKGROUND: u8 = 0;
const UNMARKED: u8 = 1;
/// A border pixel after which the row is inside the shape.
const INSIDE: u8 = 2;
/// A border pixel with the outside of the shape to its right.
const EXIT: u8 = 3;

/// The step to each neighbour, anticlockwise from the right. A direction is an index into this.
const STEPS: [Point; 8] = [[1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1]];
const LEFT: usize = 4;

/// Visits each outer contour in the order of their first pixels, with the points of `CHAIN_APPROX_SIMPLE`: those at
/// which it turns.
pub fn for_each_contour(mut bitmap: Bitmap, visit: &mut dyn FnMut(&[Point]) -> Result<()>) -> Result<()> {
    let mut contour = Vec::new();
    for y in 0..bitmap.size.height {
        let start = bitmap.row_start(y);
        let (end, mut is_inside) = (start + bitmap.size.width, false);
        let mut at = end_of_run(&bitmap.pixels, start - 1, end);
        while at < end {
            if bitmap.pixels[at] == UNMARKED && bitmap.pixels[at - 1] == BACKGROUND && !is_inside {
                contour.clear();
                follow_border(&mut bitmap, at, [(at - start) as i32, y as i32], &mut contour)?;
                visit(&contour)?;
            }
            if bitmap.pixels[at] > UNMARKED {
                is_inside = bitmap.pixels[at] == INSIDE;
            }
            at = end_of_run(&bitmap.pixels, at, end);
        }
    }
    Ok(())
}

/// The index of the next pixel that differs from the one at `at`. It is at least `end` if there is none before that.
fn end_of_run(pixels: &[u8], at: usize, end: usize) -> usize {
    let run = u64::from_le_bytes([pixels[at]; 8]);
    let mut next = at + 1;
    while let Some(&word) = pixels[next..].first_chunk().filter(|_| next < end) {
        match u64::from_le_bytes(word) ^ run {
            0 => next += 8,
            difference => return next + difference.trailing_zeros() as usize / 8,
        }
    }
    end
}

/// Follows the border through the pixel at index `first` and position `point`, whose left neighbour is background.
fn follow_border(bitmap: &mut Bitmap, first: usize, mut point: Point, contour: &mut Vec<Point>) -> Result<()> {
    let offsets = STEPS.map(|[x, y]| x as isize + y as isize * bitmap.stride as isize);
    let (pixels, neighbour) = (&mut bitmap.pixels[..], |at: usize, to: usize| at.wrapping_add_signed(offsets[to % 8]));
    // The border's last pixel is the first neighbour clockwise from the left.
    let Some(to_last) = (1..8).map(|turn| (LEFT + 8 - turn) % 8).find(|&to| pixels[neighbour(first, to)] != BACKGROUND)
    else {
        pixels[first] = EXIT;
        return push(contour, point);
    };
    let (mut at, mut back) = (first, to_last);
    loop {
        // Anticlockwise from the previous pixel. A search that gets past 8 has seen background to the right.
        let mut ahead = back + 1;
        while pixels[neighbour(at, ahead)] == BACKGROUND {
            ahead += 1;
        }
        if ahead > 8 {
            pixels[at] = EXIT;
        } else if pixels[at] == UNMARKED {
            pixels[at] = INSIDE;
        }
        if ahead != back + 4 {
            push(contour, point)?;
        }
        (at, back) = (neighbour(at, ahead), (ahead + 4) % 8);
        point = [point[0] + STEPS[ahead % 8][0], point[1] + STEPS[ahead % 8][1]];
        if at == first && back == to_last {
            return Ok(());
        }
    }
}

fn push(contour: &mut Vec<Point>, point: Point) -> Result<()> {
    if contour.len() == contour.capacity() {
        make_room_for_points(contour, 1)?;
    }
    contour.push(point);
    Ok(())
}

/// Reserves space for `more` points, within the limit.
pub fn make_room_for_points(points: &mut Vec<Point>, more: usize) -> Result<()> {
    check_count(&"the number of points in the contours", points.len() + more, 0, limits::NUMBERS)?;
    reserve(points, more)
}

/// The area of a polygon, by the shoelace formula.
pub fn polygon_area(points: &[Point]) -> f64 {
    let edges = points.iter().zip(points.iter().cycle().skip(1));
    edges.map(|(&from, &to)| cross(from, to)).sum::<i64>().abs() as f64 / 2.0
}
