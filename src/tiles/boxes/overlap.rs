//! How much two boxes overlap.

use crate::base::names::named_enum;

/// `x0, y0, x1, y1`.
pub type Corners = [f32; 4];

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
    pub(super) fn overlap(self, a: Corners, b: Corners) -> f32 {
        overlap!(self, f32, a, b)
    }

    /// In float64, which is how SAHI checks a match before it merges.
    pub(super) fn exact_overlap(self, a: Corners, b: Corners) -> f64 {
        overlap!(self, f64, a, b)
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

/// Whether they share any area. The rows of zeros that pad a model's output share none, even with each other.
pub fn intersects(a: Corners, b: Corners) -> bool {
    let [x0, y0, x1, y1] = intersection(a, b);
    x0 < x1 && y0 < y1
}
