//! The heads of DETR and RT-DETR, whose queries need no suppression.

use ndarray::{ArrayRef, Dimension};

use super::found::{Detections, ModelBoxes, dims_of_one_picture};
use crate::base::array::{Element, new_array, with_tensor};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::tensor::{Dims, TensorRef};
use crate::outputs::coordinates::CoordinateUnits;
use crate::outputs::indices::{gathered, indices_where, sort_by_score};
use crate::outputs::mapping::Mapping;
use crate::outputs::plane::floats_of;

named_enum! {
    /// How a query's logits become scores.
    pub enum DetrScores {
        /// As in DETR and YOLOS. The last class stands for no object, and each query gives its best other one.
        Softmax = "softmax",
        /// As in RT-DETR. Each class is scored alone, so a query may give several. There are at most as many detections
        /// as queries.
        Sigmoid = "sigmoid",
    }
}

/// What [`decode_detr`] keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DetrOptions {
    /// How the model was trained, which its output does not show.
    pub scores: DetrScores,
    /// The score that a detection must be above.
    pub threshold: f64,
}

impl DetrOptions {
    /// With the threshold of transformers, 0.5.
    pub fn new(scores: DetrScores) -> Self {
        Self { scores, threshold: 0.5 }
    }
}

/// Decodes `logits` of `[1, queries, classes]` and `boxes` of `[1, queries, 4]`, as `post_process_object_detection` of
/// transformers does. The boxes are fractions of the mapping's `content`, and are not clipped.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{DetrOptions, DetrScores, Mapping, Size, decode_detr};
///
/// let (logits, boxes) = (array![[[0.0, 9.0, 1.0]]], array![[[0.5, 0.5, 0.25, 0.5]]]);
/// let mapping = Mapping::of_resize(Size::new(640, 480), Size::new(1280, 960));
/// let found = decode_detr(&mapping, &logits, &boxes, &DetrOptions::new(DetrScores::Softmax))?;
/// assert_eq!((found.boxes, found.labels), (vec![[240.0, 120.0, 400.0, 360.0]], vec![1]));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn decode_detr<T: Element, D: Dimension>(
    mapping: &Mapping,
    logits: &ArrayRef<T, D>,
    boxes: &ArrayRef<T, D>,
    options: &DetrOptions,
) -> Result<Detections> {
    with_tensor("logits", logits, |logits| {
        with_tensor("boxes", boxes, |boxes| decode_detr_of(mapping, logits, boxes, options))
    })
}

/// [`decode_detr`](crate::decode_detr) for tensors of any element types.
pub fn decode_detr_of(
    mapping: &Mapping,
    logits: &TensorRef,
    boxes: &TensorRef,
    options: &DetrOptions,
) -> Result<Detections> {
    Rule::FRACTION.check(&"options.threshold", options.threshold)?;
    let [queries, classes] = check_dims(logits, boxes, options.scores)?;
    let (boxes, mut scores) = (ModelBoxes(floats_of(boxes)?), floats_of::<f32>(logits)?);
    for logits in scores.chunks_exact_mut(classes) {
        match options.scores {
            DetrScores::Softmax => softmax_of_best(logits),
            DetrScores::Sigmoid => logits.iter_mut().for_each(|logit| *logit = 1.0 / (1.0 + libm::expf(-*logit))),
        }
    }

    // These index the flattened scores, so each is a query and a class.
    let mut chosen = indices_where(&scores, |&score| score > options.threshold as f32)?;
    chosen.retain(|&index| boxes.is_finite(index as usize / classes));
    sort_by_score(&mut chosen, &scores)?;
    chosen.truncate(queries);
    let indices = gathered(&chosen, |index| (index / classes) as u32)?;
    Ok(Detections {
        boxes: boxes.to_source(&indices, mapping, CoordinateUnits::Fraction, false)?,
        scores: gathered(&chosen, |index| scores[index])?,
        labels: gathered(&chosen, |index| (index % classes) as u32)?,
        extras: new_array((indices.len(), 0))?,
        indices,
    })
}

/// The counts of queries and classes.
fn check_dims(logits: &TensorRef, boxes: &TensorRef, scores: DetrScores) -> Result<[usize; 2]> {
    let [queries, classes] = dims_of_one_picture(logits, "queries, classes")?;
    let (name, dims) = (logits.name, Dims(logits.dims));
    if dims_of_one_picture(boxes, "queries, 4")? != [queries, 4] {
        fail!(
            InvalidArgument,
            "{name} and {} must be [1, queries, classes] and [1, queries, 4], but are {dims} and {}",
            boxes.name,
            Dims(boxes.dims)
        );
    }
    let least = if scores == DetrScores::Softmax { 2 } else { 1 };
    if classes < least {
        fail!(InvalidArgument, "{name}.dims must end in at least {least} classes for a {scores}, but is {dims}");
    }
    check_count(&"the number of queries", queries, 0, limits::BOXES)?;
    check_count(&"the number of logits", logits.count(), 0, limits::NUMBERS)?;
    Ok([queries, classes])
}

/// Replaces a query's logits by 0, but for the first best before the last, which gets its softmax. A NaN among them
/// makes that NaN.
fn softmax_of_best(logits: &mut [f32]) {
    let objects = 1..logits.len() - 1;
    let best = objects.fold(0, |best, class| if logits[class] > logits[best] { class } else { best });
    let total: f64 = logits.iter().map(|&logit| f64::from(libm::expf(logit - logits[best]))).sum();
    logits.fill(0.0);
    logits[best] = (1.0 / total) as f32;
}
