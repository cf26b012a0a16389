//! torchvision's `nms` and `batched_nms`.

use super::overlap::check_order;
use super::suppress::suppress_by_iou;
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::TensorRef;
use crate::outputs::indices::{indices_where, sort_by_score};
use crate::outputs::plane::floats_of;

const LABEL: Rule = Rule::new("be a whole number from 0 to 4294967295", |value| f64::from(value as u32) == value);

/// Non-maximum suppression: the indices of the boxes to keep, by descending score.
///
/// A box, `x0, y0, x1, y1`, is dropped if its IoU with a better one that is kept is above `threshold`, or if its score
/// is NaN. With `labels`, only boxes of the same label are compared, as in torchvision's `batched_nms`.
///
/// ```
/// let (boxes, scores) = ([[0.0, 0.0, 10.0, 10.0], [1.0, 0.0, 11.0, 10.0]], [0.5, 0.75]);
/// assert_eq!(tensorprep::nms(&boxes, &scores, None, 0.5)?, [1]);
/// assert_eq!(tensorprep::nms(&boxes, &scores, Some(&[3, 7]), 0.5)?, [1, 0]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn nms(boxes: &[[f32; 4]], scores: &[f32], labels: Option<&[u32]>, threshold: f64) -> Result<Vec<u32>> {
    Rule::FRACTION.check(&"options.threshold", threshold)?;
    check_lengths(4 * boxes.len(), scores.len(), labels.map(<[_]>::len))?;
    let mut order = indices_where(scores, |score| !score.is_nan())?;
    for index in order.iter().map(|&index| index as usize) {
        for (at, corner) in (4 * index..).zip(boxes[index]) {
            Rule::FINITE.check(&format_args!("boxes[{at}]"), corner.into())?;
        }
        check_order(&"boxes", index, boxes[index])?;
    }
    sort_by_score(&mut order, scores)?;
    let label = |index: usize| labels.map_or(0, |labels| labels[index]);
    suppress_by_iou(&order, |index| boxes[index], label, threshold, usize::MAX)
}

/// [`nms`](crate::nms) for flat lists of any element type.
pub fn nms_of(boxes: &TensorRef, scores: &TensorRef, labels: Option<&TensorRef>, threshold: f64) -> Result<Vec<u32>> {
    check_lengths(boxes.count(), scores.count(), labels.map(TensorRef::count))?;
    let labels = labels.map(read_labels).transpose()?;
    nms(&floats_of(boxes)?, &floats_of(scores)?, labels.as_deref(), threshold)
}

fn check_lengths(coordinates: usize, scores: usize, labels: Option<usize>) -> Result<()> {
    check_count(&"the number of boxes", scores, 0, limits::BOXES)?;
    if coordinates != 4 * scores {
        fail!(
            InvalidArgument,
            "`boxes` must have x0, y0, x1 and y1 for each of {scores} scores, but has {coordinates} numbers"
        );
    }
    if let Some(labels) = labels.filter(|&labels| labels != scores) {
        fail!(InvalidArgument, "`options.labels` must have a label for each of {scores} scores, but has {labels}");
    }
    Ok(())
}

fn read_labels(labels: &TensorRef) -> Result<Vec<u32>> {
    let (mut numbers, mut whole) = (zeroed(labels.count())?, zeroed(labels.count())?);
    labels.read(0, &mut numbers);
    for (index, (label, number)) in whole.iter_mut().zip(numbers).enumerate() {
        LABEL.check(&format_args!("{}[{index}]", labels.name), number)?;
        *label = number as u32;
    }
    Ok(whole)
}
