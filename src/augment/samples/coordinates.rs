//! Moving boxes and points. It is all float32, a step at a time, so that the roundings are torchvision's.

use super::params::SampleParams;
use super::planes::Geometry;

/// Moves the `x0, y0, x1, y1` that a record starts with. A crop and a turn each clamp it to the picture.
pub fn move_box(params: &SampleParams, geometry: &Geometry, record: &mut [f32]) {
    let first = moved(params, geometry, [record[0], record[1]], true);
    let second = moved(params, geometry, [record[2], record[3]], true);
    for (axis, is_reversed) in [geometry.turn.reverse_x, geometry.turn.reverse_y].into_iter().enumerate() {
        let (low, high) = if is_reversed { (second, first) } else { (first, second) };
        [record[axis], record[axis + 2]] = [low[axis], high[axis]];
    }
}

/// Moves the `x, y` that a record starts with.
pub fn move_point(params: &SampleParams, geometry: &Geometry, record: &mut [f32]) {
    let point = moved(params, geometry, [record[0], record[1]], false);
    record[..2].copy_from_slice(&point);
}

fn moved(
    params: &SampleParams,
    &Geometry { crop, resized, .. }: &Geometry,
    point: [f32; 2],
    is_corner: bool,
) -> [f32; 2] {
    let within = |value: f32, side: usize| if is_corner { value.clamp(0.0, side as f32) } else { value };
    let [mut x, mut y] = point;
    if params.crop.is_some() {
        [x, y] = [within(x - crop.x as f32, crop.width), within(y - crop.y as f32, crop.height)];
    }
    x *= (resized.width as f64 / crop.width as f64) as f32;
    y *= (resized.height as f64 / crop.height as f64) as f32;

    // torchvision flips a point as the index of a pixel, and a corner as the edge between two.
    let flipped = |value: f32, side: usize| (side - usize::from(!is_corner)) as f32 - value;
    let (mut width, mut height) = (resized.width, resized.height);
    if params.horizontal_flip {
        x = flipped(x, width);
    }
    if params.vertical_flip {
        y = flipped(y, height);
    }
    for _ in 0..params.quarter_turns {
        [x, y] = [within(y, height), within(width as f32 - x, width)];
        (width, height) = (height, width);
    }
    [x, y]
}
