//! Regions of a picture, and the border mode for pixels outside it.

use std::fmt::Display;

use super::spec::Spec;
use crate::base::checks::Rule;
use crate::base::error::{Number, Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::normalize::PerChannel;
use crate::base::transform::{Transform, check_finite};

/// A part of the upright picture.
///
/// A `Rect` goes through the whole spec. Under a [stretch](crate::Sizing::Stretch), the others take the place of the
/// resize, which gives them their size and their filter. Under any other size rule, or none, a `Box` or a `Quad` is cut
/// out at its own size, and then goes through the whole spec too.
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
    /// Left, top, right and bottom, as the `box` of Pillow's `resize`, which must lie inside the picture. Without a
    /// stretch it is the box of Pillow's `crop`, which is rounded to a `Rect`.
    Box([f64; 4]),
    /// From the picture to the resized region, as `cv2.warpAffine` and `cv2.warpPerspective` take it. It has no
    /// size of its own, so it needs a stretch.
    Transform(Transform),
    /// Four corners, clockwise from the top left. They go to (0, 0), (width, 0), (width, height) and (0, height).
    /// Its own size is the longer of each two opposite sides, truncated, as in PaddleOCR.
    Quad([[f64; 2]; 4]),
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        let [x, y] = [rect.x, rect.y].map(|start| i32::try_from(start).unwrap_or(i32::MAX));
        Self::Rect { x, y, size: rect.size() }
    }
}

impl Region {
    /// The region that `spec` cuts out for this one, and the size that the spec's size rule starts from.
    pub(super) fn resolve(self, name: &dyn Display, spec: &Spec) -> Result<(Self, Size)> {
        match (self, spec.stretch()) {
            (Self::Rect { size, .. }, _) => size.check_picture(name).map(|()| (self, size)),
            (_, Some(_)) if spec.mirror().is_some() => {
                fail!(Unsupported, "with a width and a height, `spec.pad.mirror` takes regions of whole pixels only")
            }
            (_, Some(size)) => Ok((self, size)),
            (Self::Box(edges), None) => {
                let name = &format_args!("{name}.box");
                round_box(name, edges)?.resolve(name, spec)
            }
            (Self::Quad(corners), None) => Ok((self, quad_size(&format_args!("{name}.quad"), corners)?)),
            (Self::Transform(_), None) => fail!(
                InvalidArgument,
                "`{name}.transform` has no size of its own, so `spec.resize` must have a width and a height"
            ),
        }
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

/// The `Rect` that Pillow's `crop` cuts out. Where that would be empty, it has the pixel under the box's centre.
fn round_box(name: &dyn Display, edges: [f64; 4]) -> Result<Region> {
    check_coordinates(name, &edges)?;
    let [left, top, right, bottom] = edges;
    if left >= right || top >= bottom {
        let [left, top, right, bottom] = edges.map(Number);
        fail!(InvalidArgument, "`{name}` must have x0 < x1 and y0 < y1, but is [{left}, {top}, {right}, {bottom}]");
    }
    let pixels = |start: f64, end: f64| match [start, end].map(|edge| edge.round_ties_even() as i32) {
        [first, past] if first < past => (first, past.abs_diff(first) as usize),
        _ => (start.midpoint(end).floor() as i32, 1),
    };
    let ((x, width), (y, height)) = (pixels(left, right), pixels(top, bottom));
    Ok(Region::Rect { x, y, size: Size { width, height } })
}

/// A quad's own size. The lengths are float32 as PaddleOCR's are, which decides how one near an integer is truncated.
fn quad_size(name: &dyn Display, corners: [[f64; 2]; 4]) -> Result<Size> {
    check_coordinates(name, corners.as_flattened())?;
    let length = |from: usize, to: usize| {
        let [x, y] = [0, 1].map(|axis| corners[to][axis] as f32 - corners[from][axis] as f32);
        ((x * x + y * y).sqrt() as usize).max(1)
    };
    let size = Size::new(length(0, 1).max(length(3, 2)), length(0, 3).max(length(1, 2)));
    size.check_picture(name)?;
    // Its RGB pixels are held whole between the warp and the resize.
    let (bytes, limit) = (3 * size.area(), limits::WORKING_BYTES as u64);
    if bytes > limit {
        fail!(TooLarge, "`{name}` is {size}, which needs {bytes} bytes of working memory, past the limit of {limit}");
    }
    Ok(size)
}

/// Requires finite coordinates in the range that the corner of a `Rect` has.
fn check_coordinates(name: &dyn Display, coordinates: &[f64]) -> Result<()> {
    check_finite(name, coordinates)?;
    if let Some(index) = coordinates.iter().position(|coordinate| coordinate.abs() > i32::MAX.into()) {
        fail!(
            TooLarge,
            "`{name}[{index}]` is {}, past the limit of {} either way",
            Number(coordinates[index]),
            i32::MAX
        );
    }
    Ok(())
}
