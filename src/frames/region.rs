//! Regions of a picture, and the border mode for pixels outside it.

use std::fmt::Display;

use super::spec::Spec;
use crate::base::checks::Rule;
use crate::base::error::{Number, Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::normalize::PerChannel;
use crate::base::transform::{Transform, check_finite};

/// A part of the upright picture.
///
/// A `Rect` goes through the whole spec. The others take the place of its resize, which must be a
/// [stretch](crate::Sizing::Stretch) and gives them their size and their filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    /// Whole pixels, as Pillow's `crop` cuts them out. It may overhang the picture.
    Rect {
        /// The first column.
        x: i32,
        /// The first row.
        y: i32,
        /// The size.
        size: Size,
    },
    /// Left, top, right and bottom, as the `box` of Pillow's `resize`. It must lie inside the picture.
    Box([f64; 4]),
    /// From the picture to the resized region, as `cv2.warpAffine` and `cv2.warpPerspective` take it.
    Transform(Transform),
    /// Four corners, clockwise from the top left. They go to (0, 0), (width, 0), (width, height) and (0, height).
    Quad([[f64; 2]; 4]),
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        let [x, y] = [rect.x, rect.y].map(|start| i32::try_from(start).unwrap_or(i32::MAX));
        Self::Rect { x, y, size: rect.size() }
    }
}

/// The border mode, for the pixels of a [`Region`] that lie outside the picture. The default is black.
#[derive(Clone, Debug, PartialEq)]
pub enum Border {
    /// A constant colour, in integers from 0 to 255.
    Constant(PerChannel),
    /// Replicates the nearest edge pixel.
    Edge,
}

impl Default for Border {
    fn default() -> Self {
        Self::Constant(0.0.into())
    }
}

impl Border {
    /// The border value for each plane of the pass, if it is constant.
    pub(super) fn levels(&self, spec: &Spec) -> Result<Option<[u8; 3]>> {
        let Self::Constant(value) = self else { return Ok(None) };
        value.check("options.value", if spec.graying().is_some() { 1 } else { 3 }, &Rule::UINT8)?;
        Ok(Some(std::array::from_fn(|plane| value.get(spec.color.reorder(plane)) as u8)))
    }
}

/// Requires a box that is not empty and lies inside `source`, once its edges are float32 as Pillow's are.
pub(super) fn check_box(name: &dyn Display, edges: [f64; 4], source: Size) -> Result<()> {
    check_finite(name, &edges)?;
    let [left, top, right, bottom] = edges.map(|edge| edge as f32);
    let is_inside = left >= 0.0 && top >= 0.0 && right <= source.width as f32 && bottom <= source.height as f32;
    if !(is_inside && left < right && top < bottom) {
        let [left, top, right, bottom] = edges.map(Number);
        let rule = "must have x0 < x1 and y0 < y1, even in float32, and lie inside the";
        fail!(InvalidArgument, "`{name}` {rule} {source} source, but is [{left}, {top}, {right}, {bottom}]");
    }
    Ok(())
}
