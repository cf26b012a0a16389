//! How much two boxes overlap.

use std::fmt::Display;

use bytemuck::Zeroable;

use crate::base::error::{Number, Result, fail};
use crate::base::names::named_enum;
use crate::simd::F32x4;

/// `x0, y0, x1, y1`.
pub type Corners = [f32; 4];

/// The least and the greatest value of each coordinate, over a set of boxes.
#[derive(Clone, Copy, Zeroable)]
pub struct CornerRange {
    pub min: F32x4,
    pub max: F32x4,
}

named_enum! {
    /// What the area of the intersection of two boxes is divided by.
    #[derive(Default)]
    pub enum Metric {
        /// Intersection over union.
        #[default]
        Iou = "iou",
        /// Intersection over the smaller box, so that a part of an object matches the whole.
        Ios = "ios",
    }
}

/// The overlap in the arithmetic of `$float`, or 0 where there is no area to divide by.
macro_rules! overlap {
    ($metric:expr, $float:ty, $a:expr, $b:expr) => {{
        let area = |[x0, y0, x1, y1]: Corners| {
            (<$float>::from(x1) - <$float>::from(x0)).max(0.0) * (<$float>::from(y1) - <$float>::from(y0)).max(0.0)
        };
        let numerator = area(intersection($a, $b));
        let denominator = match $metric {
            Metric::Iou => area($a) + area($b) - numerator,
            Metric::Ios => area($a).min(area($b)),
        };
        if denominator > 0.0 { numerator / denominator } else { 0.0 }
    }};
}

impl Metric {
    /// In float32, which is how both libraries find matches.
    fn overlap(self, a: Corners, b: Corners) -> f32 {
        overlap!(self, f32, a, b)
    }

    /// In float64, which is how SAHI checks a match before it merges.
    pub(crate) fn exact_overlap(self, a: Corners, b: Corners) -> f64 {
        overlap!(self, f64, a, b)
    }
}

/// The rule by which two boxes are taken for one object.
#[derive(Clone, Copy)]
pub struct Matcher {
    pub metric: Metric,
    pub threshold: f64,
    /// Whether an overlap that equals the threshold in float32 matches, as in SAHI. In torchvision it must be above.
    pub is_inclusive: bool,
}

impl Matcher {
    pub fn matches(self, a: Corners, b: Corners) -> bool {
        self.accepts(self.metric.overlap(a, b))
    }

    /// False only if no box within `range` matches `query`.
    pub fn may_match(self, query: Corners, range: CornerRange) -> bool {
        /// Covers the rounding errors of an overlap.
        const MARGIN: f32 = 1.0 + 1e-5;
        // Moving an edge towards the query's never lowers the IoU, so no box in the range has a higher one than this.
        let nearest = F32x4::new(query).between(range.min, range.max).lanes();
        let iou = Metric::Iou.overlap(query, nearest);
        self.accepts(if self.metric == Metric::Ios && iou > 0.0 { 1.0 } else { (iou * MARGIN).min(1.0) })
    }

    fn accepts(self, overlap: f32) -> bool {
        if self.is_inclusive { overlap >= self.threshold as f32 } else { f64::from(overlap) > self.threshold }
    }
}

/// If it is empty, its corners are out of order.
fn intersection(a: Corners, b: Corners) -> Corners {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]
}

/// The bounding box of both.
pub fn union(a: Corners, b: Corners) -> Corners {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// The corners of a box that is given as its centre, width and height.
pub fn corners_of([x, y, width, height]: [f32; 4]) -> Corners {
    [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
}

/// Requires box `index` of the list `name` to have its corners in order.
pub fn check_order(name: &dyn Display, index: usize, corners: Corners) -> Result<()> {
    let [x0, y0, x1, y1] = corners.map(|corner| Number(corner.into()));
    if x1.0 < x0.0 || y1.0 < y0.0 {
        fail!(
            InvalidArgument,
            "box {index} of `{name}` must be x0, y0, x1, y1 in order, but is {x0}, {y0}, {x1}, {y1}"
        );
    }
    Ok(())
}
