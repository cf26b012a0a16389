//! How much two boxes overlap.

use crate::names::named_enum;

/// `x0, y0, x1, y1`.
pub type Corners = [f32; 4];

named_enum! {
    /// What the area that two boxes share is divided by.
    #[derive(Default)]
    pub enum Metric {
        /// The area of their union.
        #[default]
        Iou = "iou",
        /// The area of the smaller, so that a part of an object matches the whole.
        Ios = "ios",
    }
}

/// The overlap in the arithmetic of `$float`, or 0 where there is no area to divide by.
macro_rules! overlap {
    ($metric:expr, $float:ty, $a:expr, $b:expr) => {{
        let area = |[x0, y0, x1, y1]: Corners| {
            (<$float>::from(x1) - <$float>::from(x0)).max(0.0) * (<$float>::from(y1) - <$float>::from(y0)).max(0.0)
        };
        let shared = area(common($a, $b));
        let whole = match $metric {
            Metric::Iou => area($a) + area($b) - shared,
            Metric::Ios => area($a).min(area($b)),
        };
        if whole > 0.0 { shared / whole } else { 0.0 }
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

/// What both cover. If that is nothing, its corners are out of order.
fn common(a: Corners, b: Corners) -> Corners {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]
}

/// The smallest box that holds both.
pub fn joined(a: Corners, b: Corners) -> Corners {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// Whether they share any area. The rows of zeros that pad a model's output share none, even with each other.
pub fn share_area(a: Corners, b: Corners) -> bool {
    let [x0, y0, x1, y1] = common(a, b);
    x0 < x1 && y0 < y1
}
