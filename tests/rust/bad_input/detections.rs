//! Scenarios for what follows a detector: suppression, heads, masks and shapes.

use tensorprep::ndarray::{Array2, Array3, Axis, Ix3, s};
use tensorprep::stream::{self, PaintedMask, Shapes, TensorRef};
use tensorprep::*;

use super::draw::Draw;
use super::pictures::mapping;

fn corners(draw: &mut Draw) -> [f32; 4] {
    let [x, y, width, height] = [40.0, 40.0, 30.0, 30.0].map(|max| draw.number(max) as f32);
    [x, y, x + width, y + height]
}

/// Requires the result of comparing every pair, which the spatial index must not change.
pub fn suppression(draw: &mut Draw) -> Result<()> {
    let (count, threshold) = (draw.integer(0, 60), draw.number(1.0));
    let mut boxes = draw.list(count, |draw| {
        let [x, y, width, height] = [(); 4].map(|()| draw.integer(0, 12) as f32);
        [x, y, x + width, y + height]
    });
    let mut scores = draw.list(count, |draw| draw.integer(0, 20) as f32);
    boxes.push(corners(draw));
    scores.extend(draw.list(1, |draw| draw.number(20.0) as f32));
    let labels = draw.maybe(|draw| {
        let len = draw.length(count + 1);
        draw.list(len, |draw| draw.pick(&[0, 1, u32::MAX]))
    });
    let kept = nms(&boxes, &scores, labels.as_deref(), threshold)?;

    let area = |[x0, y0, x1, y1]: [f32; 4]| (x1 - x0).max(0.0) * (y1 - y0).max(0.0);
    let matches = |i: usize, j: usize| {
        let (a, b) = (boxes[i], boxes[j]);
        let shared = area([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]);
        let iou = shared / (area(a) + area(b) - shared);
        labels.as_ref().is_none_or(|labels| labels[i] == labels[j]) && f64::from(iou) > threshold
    };
    let mut order: Vec<usize> = (0..=count).filter(|&i| !scores[i].is_nan()).collect();
    order.sort_by(|&i, &j| scores[j].partial_cmp(&scores[i]).unwrap());
    let mut expected: Vec<u32> = Vec::new();
    for next in order {
        if !expected.iter().any(|&better| matches(better as usize, next)) {
            expected.push(next as u32);
        }
    }
    assert_eq!(kept, expected);
    Ok(())
}

pub fn heads(draw: &mut Draw) -> Result<()> {
    let (mapping, classes, count, threshold) =
        (mapping(draw), draw.integer(1, 5), draw.integer(0, 40), draw.number(1.0));
    let (found, [count, classes]) = if draw.flag() {
        let options = YoloOptions {
            classes: draw.or_extreme(classes),
            threshold,
            iou: draw.number(1.0),
            limit: draw.count(1, 20),
        };
        let dims = [draw.length(1), 4 + classes + draw.integer(0, 3), count];
        let (dtype, drawn_dims, data) = draw.tensor(&dims);
        _ = TensorRef::new("t", dtype, &drawn_dims, &data).and_then(|t| stream::decode_yolo(&mapping, &t, &options));
        let mut output = draw.array(Ix3(dims[0], dims[1], dims[2]));
        output.axis_iter_mut(Axis(1)).skip(4).for_each(|mut scores| scores.mapv_inplace(|value| value.abs() % 1.0));
        (decode_yolo(&mapping, &output, &options)?, [output.dim().2, options.classes])
    } else {
        let (pictures, queries) = (draw.length(1), draw.length(count));
        let (logits, boxes) = (draw.array(Ix3(pictures, count, classes)), draw.array(Ix3(1, queries, 4)));
        let options = DetrOptions { scores: draw.variant(), threshold };
        (decode_detr(&mapping, &logits, &boxes, &options)?, [logits.dim().1, logits.dim().2])
    };
    assert!(found.scores.is_sorted_by(|a, b| a >= b) && found.scores.iter().all(|&score| score > threshold as f32));
    assert!(found.indices.iter().all(|&index| (index as usize) < count));
    assert!(found.labels.iter().all(|&label| (label as usize) < classes));
    assert_eq!(
        [found.boxes.len(), found.labels.len(), found.indices.len(), found.extras.nrows()],
        [found.scores.len(); 4]
    );
    Ok(())
}

/// Requires each mask to be the whole map, cut to its box. Small integers make the combination exact.
pub fn masks(draw: &mut Draw) -> Result<()> {
    let (mapping, planes, count) = (mapping(draw), draw.integer(1, 3), draw.integer(0, 3));
    let (shape, columns) = ((planes, draw.integer(0, 12), draw.integer(1, 20)), draw.length(planes));
    let boxes = draw.list(count, corners);
    let mut small = || draw.integer(0, 8) as f32 - 4.0;
    let extras = Array2::from_shape_simple_fn((count, columns), &mut small);
    let prototypes = Array3::from_shape_simple_fn(shape, small);
    let found = Detections { boxes, scores: Vec::new(), labels: Vec::new(), indices: Vec::new(), extras };
    if mapping.source.width.saturating_mul(mapping.source.height) > 1 << 16 {
        return Ok(());
    }
    let masks = instance_masks(&mapping, &prototypes, &found)?;
    for (InstanceMask { rect, mask }, coefficients) in masks.into_iter().zip(found.extras.rows()) {
        let logits =
            Array2::from_shape_fn((shape.1, shape.2), |(y, x)| prototypes.slice(s![.., y, x]).dot(&coefficients));
        let whole = threshold_to_source(&mapping, &logits, 0.0, &MapOptions::new(Filter::Bilinear))?;
        assert_eq!(mask, whole.slice(s![rect.y..rect.y + rect.height, rect.x..rect.x + rect.width]));
    }
    Ok(())
}

pub fn shapes(draw: &mut Draw) -> Result<()> {
    let [above, min_area, expand] = [1.0, 3.0, 4.0].map(|max| draw.number(max));
    let options = ShapeOptions { above, min_area, expand, dilate: draw.one_in(4), round: draw.flag() };
    let (dims, colors) = ([draw.length(1), draw.integer(0, 30), draw.integer(0, 40)], draw.integer(0, 4));
    let (color, palette) = ([draw.integer(0, 255) as u8; 4], draw.list(colors, |draw| [draw.integer(0, 255) as u8; 4]));
    let paint = if draw.flag() { Paint::Color(color) } else { Paint::Palette(&palette) };
    let (dtype, dims, data) = draw.tensor(&dims);
    let map = TensorRef::new("map", dtype, &dims, &data)?;
    if let Ok(painted) = PaintedMask::new(&map, paint) {
        painted.write(&mut draw.buffer(painted.dims().iter().product())).ok();
    }
    let shapes = Shapes::find(&map, &options)?;
    let [.., height, width] = dims[..] else { unreachable!() };
    assert!(shapes.points.iter().all(|&[x, y]| (x as usize) < width && (y as usize) < height));
    assert!(shapes.quads.as_flattened().as_flattened().iter().all(|coordinate| coordinate.is_finite()));
    assert!(dtype.is_float() || shapes.scores.iter().all(|score| score.is_finite()));
    assert!(shapes.areas.iter().all(|&area| area >= min_area));
    Ok(())
}
