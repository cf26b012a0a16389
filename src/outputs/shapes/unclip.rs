//! Growing a rectangle on the pixel grid, with the roundings of pyclipper, which PaddleOCR and RapidOCR use.

use std::f64::consts::{PI, TAU};

use super::hull::{HullFinder, Point, step};
use super::rectangle::Rectangle;
use crate::base::error::Result;

/// How far the chords of a rounded corner may be from its arc, in pixels.
const ARC_TOLERANCE: f64 = 0.25;

/// The least rectangle around the outline that lies `distance` outside `rectangle`. Its corners are first truncated to
/// whole pixels, and each point of the outline is rounded.
pub fn grown_in_whole_pixels(rectangle: Rectangle, distance: f64, finder: &mut HullFinder) -> Result<Rectangle> {
    let corners = finder.hull_of(&rectangle.corners().map(|corner| corner.map(|coordinate| coordinate as i32)))?;
    if corners.len() < 3 || distance == 0.0 {
        return Ok(rectangle.grown(distance));
    }
    let chords_per_turn = (PI / libm::acos(1.0 - (ARC_TOLERANCE / distance).min(ARC_TOLERANCE))).min(PI * distance);
    // The angle of the outward normal of the side that starts at a corner.
    let normal = |corner: usize| {
        let [dx, dy] = step(corners[corner % corners.len()], corners[(corner + 1) % corners.len()]).map(f64::from);
        libm::atan2(-dx, dy)
    };
    let mut outline: Vec<Point> = Vec::new();
    for side in 0..corners.len() {
        let ([x, y], from, to) = (corners[(side + 1) % corners.len()].map(f64::from), normal(side), normal(side + 1));
        let chords = (chords_per_turn * ((to - from) / TAU).rem_euclid(1.0)).round().max(1.0) as usize;
        for angle in (0..chords).map(|chord| from + chord as f64 * TAU / chords_per_turn).chain([to]) {
            let point = [x + distance * libm::cos(angle), y + distance * libm::sin(angle)];
            outline.push(point.map(|coordinate| coordinate.round() as i32));
        }
    }
    Ok(Rectangle::around(finder.hull_of(&outline)?))
}
