//! Transforming boxes and points. Each step is done separately in float32, so that the rounding is torchvision's.

use super::params::SampleParams;
use super::planes::Geometry;

/// Transforms the `x0, y0, x1, y1` that a record starts with. The crop and each rotation clamp it to the picture.
pub fn transform_box(params: &SampleParams, geometry: &Geometry, record: &mut [f32]) {
    let first = transformed(params, geometry, [record[0], record[1]], Kind::BoxCorner);
    let second = transformed(params, geometry, [record[2], record[3]], Kind::BoxCorner);
    for (axis, is_reversed) in [geometry.orientation.reverse_x, geometry.orientation.reverse_y].into_iter().enumerate()
    {
        let (low, high) = if is_reversed { (second, first) } else { (first, second) };
        [record[axis], record[axis + 2]] = [low[axis], high[axis]];
    }
}

/// Transforms the `x, y` that a record starts with.
pub fn transform_point(params: &SampleParams, geometry: &Geometry, record: &mut [f32]) {
    let point = transformed(params, geometry, [record[0], record[1]], Kind::Keypoint);
    record[..2].copy_from_slice(&point);
}

/// torchvision clamps and flips the two kinds of coordinates differently.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    BoxCorner,
    Keypoint,
}

fn transformed(
    params: &SampleParams,
    &Geometry { crop, resized, .. }: &Geometry,
    point: [f32; 2],
    kind: Kind,
) -> [f32; 2] {
    let is_corner = kind == Kind::BoxCorner;
    let clamp = |value: f32, side: usize| if is_corner { value.clamp(0.0, side as f32) } else { value };
    let [mut x, mut y] = point;
    if params.crop.is_some() {
        [x, y] = [clamp(x - crop.x as f32, crop.width), clamp(y - crop.y as f32, crop.height)];
    }
    x *= (resized.width as f64 / crop.width as f64) as f32;
    y *= (resized.height as f64 / crop.height as f64) as f32;

    // torchvision flips a keypoint as a pixel index, `side - 1 - x`, and a box corner as a continuous coordinate,
    // `side - x`.
    let flipped = |value: f32, side: usize| (side - usize::from(!is_corner)) as f32 - value;
    let (mut width, mut height) = (resized.width, resized.height);
    if params.horizontal_flip {
        x = flipped(x, width);
    }
    if params.vertical_flip {
        y = flipped(y, height);
    }
    for _ in 0..params.quarter_turns {
        [x, y] = [clamp(y, height), clamp(width as f32 - x, width)];
        (width, height) = (height, width);
    }
    [x, y]
}
