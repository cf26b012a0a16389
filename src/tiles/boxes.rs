//! Non-maximum suppression (NMS) and greedy merging, for objects that overlapping windows have each detected.

use bytemuck::{Pod, Zeroable, cast_slice, cast_vec};

use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::{DType, TensorRef};
use crate::base::transform::check_finite;
use crate::kernel::sort::sort_indices;
use crate::outputs::boxes::overlap::{Corners, Matcher, Metric, check_order, union};
use crate::outputs::boxes::suppress::suppress;
use crate::outputs::indices::{gathered, indices_where};
use crate::outputs::plane::floats_of;

/// The numbers in a record: `x0, y0, x1, y1, score, class`.
const FIELDS: usize = 6;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Detection {
    corners: Corners,
    score: f32,
    class: f32,
}

/// Which boxes [`merge_boxes`] takes for one object, and what it keeps of them. The default is `batched_nms` at 0.5.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MergeOptions {
    /// How the overlap of two boxes is measured.
    pub metric: Metric,
    /// The overlap at which they match, from 0 to 1.
    pub threshold: f64,
    /// Whether the best box grows to hold those that match it, as in SAHI's greedy merging. Otherwise they are dropped.
    pub merge: bool,
}

impl Default for MergeOptions {
    fn default() -> Self {
        Self { metric: Metric::Iou, threshold: 0.5, merge: false }
    }
}

impl MergeOptions {
    /// Plain NMS by IoU follows torchvision. The other methods follow SAHI, which breaks ties differently.
    fn is_sahi(&self) -> bool {
        self.metric != Metric::Iou || self.merge
    }
}

/// Keeps the best of the boxes of one class that overlap, in order of descending score.
///
/// `records` and the result have six numbers for each box: `x0, y0, x1, y1, score, class`.
///
/// ```
/// use tensorprep::{MergeOptions, Metric, merge_boxes};
///
/// // A window's edge cut the second box short.
/// let found = [10.0, 10.0, 50.0, 30.0, 0.9, 0.0, 40.0, 10.0, 52.0, 30.0, 0.6, 0.0];
/// let options = MergeOptions { metric: Metric::Ios, merge: true, ..MergeOptions::default() };
/// assert_eq!(merge_boxes(&found, &options)?, [10.0, 10.0, 52.0, 30.0, 0.9, 0.0]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn merge_boxes(records: &[f32], options: &MergeOptions) -> Result<Vec<f32>> {
    merge_records(&TensorRef::new("records", DType::Float32, &[records.len()], &records)?, options)
}

/// [`merge_boxes`] for records of any element type.
pub fn merge_records(records: &TensorRef, options: &MergeOptions) -> Result<Vec<f32>> {
    Rule::FRACTION.check(&"options.threshold", options.threshold)?;
    let given = read_detections(records)?;
    let order = order_by_score(&given, options)?;
    let boxes = gathered(&order, |index| given[index].corners)?;
    // Adding 0 turns -0 into 0, so that equal classes have equal bits.
    let labels = gathered(&order, |index| (given[index].class + 0.0).to_bits())?;
    let mut ranked = gathered(&order, |index| given[index])?;
    drop(given);

    let MergeOptions { metric, threshold, merge } = *options;
    let matcher = Matcher { metric, threshold, is_inclusive: options.is_sahi() };
    let sort_buffer = &mut zeroed(boxes.len())?;
    let kept = suppress(&boxes, &labels, matcher, usize::MAX, &mut |best, matched| {
        if merge {
            sort_indices(matched, &|rank| rank as f32, sort_buffer);
            // SAHI checks each again, against the box as it has grown so far. One that fails now is still dropped.
            let grown = &mut ranked[best as usize].corners;
            for other in matched.iter().map(|&rank| boxes[rank as usize]) {
                if metric.exact_overlap(*grown, other) >= threshold {
                    *grown = union(*grown, other);
                }
            }
        }
    })?;
    gathered(&kept, |rank| ranked[rank]).map(cast_vec)
}

fn read_detections(records: &TensorRef) -> Result<Vec<Detection>> {
    let (name, len) = (records.name, records.count());
    if !len.is_multiple_of(FIELDS) {
        fail!(
            InvalidArgument,
            "`{name}` must have x0, y0, x1, y1, score and class for each box, but has {len} numbers"
        );
    }
    check_count(&"the number of boxes", len / FIELDS, 0, limits::BOXES)?;
    let detections: Vec<Detection> = floats_of(records)?;
    check_finite(&name, cast_slice::<_, f32>(&detections))?;
    for (index, detection) in detections.iter().enumerate() {
        check_order(&name, index, detection.corners)?;
    }
    Ok(detections)
}

/// The boxes' indices by descending score. torchvision leaves ties in their order, and SAHI sorts them by their
/// corners.
fn order_by_score(given: &[Detection], options: &MergeOptions) -> Result<Vec<u32>> {
    let (mut order, sort_buffer) = (indices_where(given, |_| true)?, &mut zeroed(given.len())?);
    if options.is_sahi() {
        for corner in (0..4).rev() {
            sort_indices(&mut order, &|index| given[index as usize].corners[corner], sort_buffer);
        }
    }
    sort_indices(&mut order, &|index| -given[index as usize].score, sort_buffer);
    Ok(order)
}
