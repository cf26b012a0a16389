//! The head of Ultralytics' YOLO, from version 8 on.

use bytemuck::{Zeroable, cast, cast_slice};
use ndarray::{Array2, ArrayRef, Dimension};

use super::found::{Detections, ModelBoxes, dims_of_one_picture};
use crate::base::array::{Element, new_array, with_tensor};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::{Dims, TensorRef};
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::outputs::boxes::suppress::suppress_by_iou;
use crate::outputs::coordinates::CoordinateUnits;
use crate::outputs::indices::{gathered, indices_where, sort_by_score};
use crate::outputs::mapping::Mapping;
use crate::outputs::plane::read_blocks;
use crate::simd::{F32x4, I32x4, unroll4};

const AXES: &str = "4 + classes + extras, candidates";
/// An output with more extras than this is taken to have a box in each row, if its rows could hold one and are over
/// twice as many as its columns.
const MANY_EXTRAS: usize = 128;
/// The highest class score that is taken for a probability. A quantised model may round 1 upwards.
const HIGHEST_SCORE: f32 = 1.01;
/// Ultralytics keeps classes apart by shifting each one's boxes by this many pixels more. In float32 that rounds their
/// corners, which decides the IoUs that are close to the threshold.
const CLASS_OFFSET: f32 = 7680.0;

/// What [`decode_yolo`] keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YoloOptions {
    /// How many classes the model has. The output cannot tell them from its extras.
    pub classes: usize,
    /// The score that a candidate must be above.
    pub threshold: f64,
    /// The IoU with a better box of its class above which a box is dropped.
    pub iou: f64,
    /// The most detections.
    pub limit: usize,
}

impl YoloOptions {
    /// With the defaults of Ultralytics' `predict`: 0.25, 0.7 and 300.
    pub fn new(classes: usize) -> Self {
        Self { classes, threshold: 0.25, iou: 0.7, limit: 300 }
    }

    fn check(&self) -> Result<()> {
        check_count(&"options.classes", self.classes, 1, limits::CLASSES)?;
        Rule::FRACTION.check(&"options.threshold", self.threshold)?;
        Rule::FRACTION.check(&"options.iou", self.iou)?;
        check_count(&"options.limit", self.limit, 1, limits::BOXES)
    }
}

/// Decodes `[1, 4 + classes + extras, candidates]`, as Ultralytics' `non_max_suppression` and `scale_boxes` do. Boxes
/// are clipped to the source.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Mapping, Size, YoloOptions, decode_yolo};
///
/// // Two candidates for one object: the centre, the size, and a score for each of two classes.
/// let output = array![[[320.0, 321.0], [180.0, 180.0], [20.0, 20.0], [10.0, 10.0], [0.1, 0.1], [0.75, 0.5]]];
/// let mapping = Mapping::of_resize(Size::new(1280, 720), Size::new(640, 360));
/// let found = decode_yolo(&mapping, &output, &YoloOptions::new(2))?;
/// assert_eq!((found.boxes, found.labels), (vec![[620.0, 350.0, 660.0, 370.0]], vec![1]));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn decode_yolo<T: Element, D: Dimension>(
    mapping: &Mapping,
    output: &ArrayRef<T, D>,
    options: &YoloOptions,
) -> Result<Detections> {
    with_tensor("output", output, |output| decode_yolo_of(mapping, output, options))
}

/// [`decode_yolo`](crate::decode_yolo) for a tensor that is read a row at a time.
pub fn decode_yolo_of(mapping: &Mapping, output: &TensorRef, options: &YoloOptions) -> Result<Detections> {
    options.check()?;
    let mut head = Head::new(output, options.classes)?;
    let threshold = options.threshold as f32;
    let ((scores, labels), boxes) = (head.best_classes(threshold)?, head.boxes()?);
    let (scores, labels): (&[f32], &[u32]) = (cast_slice(&scores), cast_slice(&labels));

    let mut order = indices_where(scores, |&score| score > threshold)?;
    order.retain(|&index| boxes.is_finite(index as usize));
    sort_by_score(&mut order, scores)?;
    if let Some(best) = order.first().map(|&index| index as usize) {
        head.check_probability(scores[best], labels[best])?;
    }
    let shifted = |index: usize| boxes.corners(index).map(|corner| corner + labels[index] as f32 * CLASS_OFFSET);
    let indices = suppress_by_iou(&order, shifted, |index| labels[index], options.iou, options.limit)?;
    Ok(Detections {
        boxes: boxes.to_source(&indices, mapping, CoordinateUnits::Pixel, true)?,
        scores: gathered(&indices, |index| scores[index])?,
        labels: gathered(&indices, |index| labels[index])?,
        extras: head.extras(&indices)?,
        indices,
    })
}

/// An output whose dims fit, with a buffer for one of its rows.
struct Head<'a> {
    output: &'a TensorRef<'a>,
    classes: usize,
    extras: usize,
    candidates: usize,
    row: Vec<Floats>,
}

impl<'a> Head<'a> {
    fn new(output: &'a TensorRef<'a>, classes: usize) -> Result<Self> {
        let [rows, candidates] = dims_of_one_picture(output, AXES)?;
        let (name, dims) = (output.name, Dims(output.dims));
        let Some(extras) = rows.checked_sub(4 + classes) else {
            fail!(
                InvalidArgument,
                "{name}.dims must be [1, {AXES}], with at least {} rows for {classes} classes, but is {dims}",
                4 + classes
            );
        };
        if extras > MANY_EXTRAS && (5..rows / 2).contains(&candidates) {
            fail!(
                InvalidArgument,
                "{name}.dims must be [1, {AXES}], but {dims} looks transposed, or like the output of a model that \
                 suppresses its own boxes"
            );
        }
        check_count(&"the number of candidates", candidates, 0, limits::BOXES)?;
        Ok(Self { output, classes, extras, candidates, row: zeroed(candidates.div_ceil(BLOCK))? })
    }

    fn read_row(&mut self, row: usize) -> &[Floats] {
        read_blocks(self.output, row * self.candidates, self.candidates, &mut self.row);
        &self.row
    }

    /// Each candidate's highest score and the first class that has it, if that is above `threshold`. NaN never is.
    fn best_classes(&mut self, threshold: f32) -> Result<(Vec<F32x4>, Vec<I32x4>)> {
        let vectors = self.row.len() * BLOCK / 4;
        let (mut scores, mut labels) = (zeroed::<F32x4>(vectors)?, zeroed::<I32x4>(vectors)?);
        let (threshold, none) = (F32x4::splat(threshold), I32x4::zeroed());
        for class in 0..self.classes {
            let best = scores.as_chunks_mut::<4>().0.iter_mut().zip(labels.as_chunks_mut::<4>().0);
            let label = I32x4::splat(class as i32);
            for ((scores, labels), &block) in best.zip(self.read_row(4 + class)) {
                let block @ [a, b, c, d]: [F32x4; 4] = cast(block);
                // Nearly all scores are low, so this spares most of the loads and stores below.
                if !threshold.max(a).max(b).max(c).max(d).if_above(threshold, I32x4::splat(1), none).any_above(none) {
                    continue;
                }
                unroll4(|i| {
                    labels[i] = block[i].if_above(scores[i], label, labels[i]);
                    scores[i] = scores[i].max(block[i]);
                });
            }
        }
        Ok((scores, labels))
    }

    fn boxes(&mut self) -> Result<ModelBoxes> {
        let mut boxes = zeroed::<[f32; 4]>(self.candidates)?;
        for row in 0..4 {
            boxes.iter_mut().zip(self.read_row(row).as_flattened()).for_each(|(numbers, &value)| numbers[row] = value);
        }
        Ok(ModelBoxes(boxes))
    }

    /// The extras of the candidates at `indices`, a row for each.
    fn extras(&mut self, indices: &[u32]) -> Result<Array2<f32>> {
        let mut extras = new_array((indices.len(), self.extras))?;
        let (columns, elements) = (self.extras, extras.as_slice_mut().unwrap_or_default());
        for column in (0..columns).take_while(|_| !indices.is_empty()) {
            let row = self.read_row(4 + self.classes + column).as_flattened();
            elements
                .chunks_exact_mut(columns)
                .zip(indices)
                .for_each(|(into, &index)| into[column] = row[index as usize]);
        }
        Ok(extras)
    }

    /// Dims that fit by chance show themselves here, since coordinates or coefficients are read as scores.
    fn check_probability(&self, score: f32, label: u32) -> Result<()> {
        if score > HIGHEST_SCORE {
            let (name, dims, classes, score) = (self.output.name, Dims(self.output.dims), self.classes, score.into());
            fail!(
                InvalidArgument,
                "{name}.dims must be [1, {AXES}], with scores from 0 to 1, but class {label} of {dims} scores {}; it \
                 may be transposed, or have fewer than {classes} classes",
                Number(score)
            );
        }
        Ok(())
    }
}
