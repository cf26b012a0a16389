//! Affine and perspective transforms of the plane.

use std::array::from_fn;
use std::fmt::Display;

use crate::base::checks::{Rule, check_length};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;

/// A row-major matrix that transforms points, as OpenCV takes it. Integer coordinates are the centres of pixels.
///
/// ```
/// use tensorprep::Transform;
///
/// let double_then_shift = Transform::Affine([2.0, 0.0, 10.0, 0.0, 2.0, 0.0]);
/// assert_eq!(double_then_shift.apply([3.0, 4.0]), [16.0, 8.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// The two rows of `cv2.warpAffine`.
    Affine([f64; 6]),
    /// The three rows of `cv2.warpPerspective`.
    Perspective([f64; 9]),
}

impl Transform {
    /// The rotation, scale and shift that take the points `from` closest to the points `to`, by least squares. It never
    /// mirrors. This is scikit-image's `SimilarityTransform`.
    ///
    /// ```
    /// use tensorprep::Transform;
    ///
    /// let quarter_turn = Transform::similarity(&[[0.0, 0.0], [2.0, 0.0]], &[[5.0, 5.0], [5.0, 7.0]])?;
    /// assert_eq!(quarter_turn, Transform::Affine([0.0, -1.0, 5.0, 1.0, 0.0, 5.0]));
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn similarity(from: &[[f64; 2]], to: &[[f64; 2]]) -> Result<Self> {
        if from.len() < 2 || from.len() != to.len() {
            let rule = "`from` and `to` must have the same number of points, and at least 2";
            fail!(InvalidArgument, "{rule}, but have {} and {}", from.len(), to.len());
        }
        let ([from_x, from_y], [to_x, to_y]) = (centroid("from", from)?, centroid("to", to)?);
        // As complex numbers, the transform multiplies by `cos + i sin`, and least squares has a closed form.
        let (mut cos, mut sin, mut spread) = (0.0, 0.0, 0.0);
        for (&[x, y], &[u, v]) in from.iter().zip(to) {
            let (x, y, u, v) = (x - from_x, y - from_y, u - to_x, v - to_y);
            (cos, sin, spread) = (cos + x * u + y * v, sin + x * v - y * u, spread + x * x + y * y);
        }
        let (cos, sin) = (cos / spread, sin / spread);
        if !(cos * cos + sin * sin).is_normal() {
            fail!(InvalidArgument, "no rotation and scale take `from` towards `to`; one may mirror the other");
        }
        let shift = [to_x - (cos * from_x - sin * from_y), to_y - (sin * from_x + cos * from_y)];
        // `0.0 - sin` rather than `-sin`, so that a matrix without rotation has no negative zero.
        Ok(Self::Affine([cos, 0.0 - sin, shift[0], sin, cos, shift[1]]))
    }

    /// Transforms a point.
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [u, v, w] = self.rows().map(|[a, b, c]| a * x + (b * y + c));
        if self.is_affine() { [u, v] } else { [u / w, v / w] }
    }

    /// Its 6 or 9 coefficients, in row-major order.
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Affine(numbers) => numbers,
            Self::Perspective(numbers) => numbers,
        }
    }

    /// The homography that takes four corners to (0, 0), (width, 0), (width, height) and (0, height).
    pub(crate) fn from_quad(name: &dyn Display, corners: [[f64; 2]; 4], size: Size) -> Result<Self> {
        check_finite(name, corners.as_flattened())?;
        // Twice the area of the triangle at each corner.
        let mut areas = [0.0; 4];
        for (corner, area) in areas.iter_mut().enumerate() {
            let [[x, y], next, previous] = [0, 1, 3].map(|step| corners[(corner + step) % 4]);
            let terms = [(next[0] - x) * (previous[1] - y), -(next[1] - y) * (previous[0] - x)];
            let Some(sum) = nonzero_sum(&terms) else {
                fail!(InvalidArgument, "`{name}` has three corners on one line");
            };
            *area = sum;
        }
        // In the homography from the rectangle to the quad, each corner's homogeneous coordinate (its depth) is
        // proportional to the area at the opposite corner.
        let [first, right, below] = [0, 1, 3].map(|corner| {
            let ([x, y], depth) = (corners[corner], areas[(corner + 2) % 4] / areas[2]);
            [x * depth, y * depth, depth]
        });
        let (width, height) = (size.width as f64, size.height as f64);
        let row = |i: usize| [(right[i] - first[i]) / width, (below[i] - first[i]) / height, first[i]];
        let rows = Self::Perspective(bytemuck::cast(from_fn::<_, 3, _>(row))).inverse(name)?.rows();
        // OpenCV scales its matrix to end in 1, where it can.
        let last = if rows[2][2].abs() > 1e-9 { rows[2][2] } else { 1.0 };
        Ok(Self::Perspective(from_fn(|i| rows[i / 3][i % 3] / last)))
    }

    /// The inverse, by the adjugate. Errors call this transform `name`.
    pub(crate) fn inverse(&self, name: &dyn Display) -> Result<Self> {
        check_finite(name, self.numbers())?;
        let rows = self.rows();
        let at = |row: usize, column: usize| rows[row % 3][column % 3];
        let products = |i: usize, j: usize| [at(i + 1, j + 1) * at(i + 2, j + 2), -at(i + 1, j + 2) * at(i + 2, j + 1)];
        let terms: [[f64; 2]; 3] = from_fn(|j| products(2, j).map(|product| at(2, j) * product));
        let scale = 1.0 / nonzero_sum(terms.as_flattened()).unwrap_or(0.0);
        let inverse = self.with_rows(from_fn(|i| from_fn(|j| (products(j, i)[0] + products(j, i)[1]) * scale)));
        if !inverse.numbers().iter().all(|number| number.is_finite()) {
            fail!(InvalidArgument, "`{name}` is singular: it flattens the picture to a line or a point");
        }
        Ok(inverse)
    }

    /// This transform, and then a shift.
    pub(crate) fn then_shifted(&self, shift: [f64; 2]) -> Self {
        self.then_scaled([1.0; 2], shift)
    }

    /// This transform, and then a resize by `scale` that keeps the outer edge of the first pixel in place.
    pub(crate) fn then_resized(&self, scale: [f64; 2]) -> Self {
        self.then_scaled(scale, scale.map(|scale| (scale - 1.0) / 2.0))
    }

    /// This transform, and then `point * scale + shift`.
    pub(crate) fn then_scaled(&self, scale: [f64; 2], shift: [f64; 2]) -> Self {
        let rows = self.rows();
        let moved = |axis: usize| from_fn(|i| rows[axis][i] * scale[axis] + rows[2][i] * shift[axis]);
        self.with_rows([moved(0), moved(1), rows[2]])
    }

    pub(crate) fn is_affine(&self) -> bool {
        matches!(self, Self::Affine(_))
    }

    /// The 3x3 homogeneous matrix.
    pub(crate) fn rows(&self) -> [[f64; 3]; 3] {
        match *self {
            Self::Affine([a, b, c, d, e, f]) => [[a, b, c], [d, e, f], [0.0, 0.0, 1.0]],
            Self::Perspective(numbers) => bytemuck::cast(numbers),
        }
    }

    /// Another transform of the same kind.
    fn with_rows(&self, rows: [[f64; 3]; 3]) -> Self {
        match self {
            Self::Affine(_) => Self::Affine(bytemuck::cast([rows[0], rows[1]])),
            Self::Perspective(_) => Self::Perspective(bytemuck::cast(rows)),
        }
    }
}

/// Requires each number of a list to be finite.
pub(crate) fn check_finite(name: &dyn Display, numbers: &[impl Copy + Into<f64>]) -> Result<()> {
    (0..).zip(numbers).try_for_each(|(i, &number)| Rule::FINITE.check(&format_args!("{name}[{i}]"), number.into()))
}

/// The mean of points that are not all the same.
fn centroid(name: &str, points: &[[f64; 2]]) -> Result<[f64; 2]> {
    check_length(name, 2 * points.len(), 0, limits::NUMBERS)?;
    check_finite(&name, points.as_flattened())?;
    if points.iter().all(|point| *point == points[0]) {
        fail!(InvalidArgument, "the points of `{name}` must not all be the same");
    }
    Ok(from_fn(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64))
}

/// The sum of `terms`, unless they cancel and leave no more than rounding errors.
fn nonzero_sum(terms: &[f64]) -> Option<f64> {
    let sum: f64 = terms.iter().sum();
    (sum.abs() > 1e-13 * terms.iter().map(|term| term.abs()).sum::<f64>()).then_some(sum)
}
