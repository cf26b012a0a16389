//! Non-maximum suppression (NMS) and greedy merging, for objects that overlapping windows have each detected.

mod index;
mod overlap;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, cast_vec};

use self::index::BoxIndex;
pub use self::overlap::Metric;
use self::overlap::{Corners, union};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::{reserve, zeroed};
use crate::base::tensor::{DType, TensorRef};
use crate::kernel::sort::sort_indices;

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
    fn is_torchvision(&self) -> bool {
        self.metric == Metric::Iou && !self.merge
    }

    fn matches(&self, best: Corners, other: Corners) -> bool {
        let overlap = self.metric.overlap(best, other);
        if self.is_torchvision() { f64::from(overlap) > self.threshold } else { overlap >= self.threshold as f32 }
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
    let sort_buffer = &mut zeroed(given.len())?;
    let mut boxes = sorted_by_score(&given, options, sort_buffer)?;
    drop(given);

    // From here on, a box's index is its rank.
    let mut by_class = indices(boxes.len())?;
    sort_indices(&mut by_class, &|rank| boxes[rank as usize].class, sort_buffer);
    let mut is_suppressed = zeroed::<bool>(boxes.len())?;
    let mut rest = &by_class[..];
    while let Some(&first) = rest.first() {
        let count = rest.partition_point(|&rank| boxes[rank as usize].class == boxes[first as usize].class);
        suppress_in_class(&rest[..count], &mut boxes, &mut is_suppressed, options, sort_buffer)?;
        rest = &rest[count..];
    }
    let mut is_suppressed = is_suppressed.into_iter();
    boxes.retain(|_| is_suppressed.next() == Some(false));
    Ok(cast_vec(boxes))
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
    let mut detections = zeroed::<Detection>(len / FIELDS)?;
    records.read_as(DType::Float32, 0, cast_slice_mut(&mut detections));
    let numbers: &[f32] = cast_slice(&detections);
    if let Some(index) = numbers.iter().position(|number| !number.is_finite()) {
        Rule::FINITE.check(&format_args!("{name}[{index}]"), numbers[index].into())?;
    }
    for (index, detection) in detections.iter().enumerate() {
        let [x0, y0, x1, y1] = detection.corners.map(|corner| Number(corner.into()));
        if x1.0 < x0.0 || y1.0 < y0.0 {
            fail!(
                InvalidArgument,
                "box {index} of `{name}` must be x0, y0, x1, y1 in order, but is {x0}, {y0}, {x1}, {y1}"
            );
        }
    }
    Ok(detections)
}

/// The boxes by descending score. torchvision leaves ties in their order, and SAHI sorts them by their corners.
fn sorted_by_score(given: &[Detection], options: &MergeOptions, sort_buffer: &mut [u64]) -> Result<Vec<Detection>> {
    let mut order = indices(given.len())?;
    if !options.is_torchvision() {
        for corner in (0..4).rev() {
            sort_indices(&mut order, &|index| given[index as usize].corners[corner], sort_buffer);
        }
    }
    sort_indices(&mut order, &|index| -given[index as usize].score, sort_buffer);
    let mut boxes = zeroed(given.len())?;
    boxes.iter_mut().zip(order).for_each(|(slot, index)| *slot = given[index as usize]);
    Ok(boxes)
}

/// Greedy NMS within one class: each box that is not suppressed, best first, suppresses those that match it.
fn suppress_in_class(
    ranks: &[u32],
    boxes: &mut [Detection],
    is_suppressed: &mut [bool],
    options: &MergeOptions,
    sort_buffer: &mut [u64],
) -> Result<()> {
    let index = BoxIndex::new(ranks, &|rank| boxes[rank as usize].corners)?;
    let mut matched = Vec::new();
    reserve(&mut matched, ranks.len())?;
    for &rank in ranks {
        if is_suppressed[rank as usize] {
            continue;
        }
        let best = boxes[rank as usize].corners;
        matched.clear();
        let mut suppress_if_matched = |other: u32| {
            if other > rank && !is_suppressed[other as usize] && options.matches(best, boxes[other as usize].corners) {
                is_suppressed[other as usize] = true;
                matched.push(other);
            }
        };
        // SAHI's threshold of 0 also matches boxes that lie apart.
        if options.threshold as f32 == 0.0 && !options.is_torchvision() {
            ranks.iter().copied().for_each(suppress_if_matched);
        } else {
            index.for_each_overlapping(best, &mut suppress_if_matched);
        }
        if options.merge {
            sort_indices(&mut matched, &|rank| rank as f32, sort_buffer);
            // SAHI checks each again, against the box as it has grown so far. One that fails now is still dropped.
            boxes[rank as usize].corners = matched.iter().fold(best, |grown, &other| {
                let other = boxes[other as usize].corners;
                if options.metric.exact_overlap(grown, other) >= options.threshold {
                    union(grown, other)
                } else {
                    grown
                }
            });
        }
    }
    Ok(())
}

/// `0..len` as a list.
fn indices(len: usize) -> Result<Vec<u32>> {
    let mut numbers = zeroed(len)?;
    numbers.iter_mut().zip(0..).for_each(|(slot, number)| *slot = number);
    Ok(numbers)
}
