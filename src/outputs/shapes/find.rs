//! From a map to its shapes.

use ndarray::{ArrayRef, Dimension};

use super::bitmap::Bitmap;
use super::contours::{for_each_contour, make_room_for_points, polygon_area};
use super::hull::HullFinder;
use super::means::means_inside;
use super::rectangle::Rectangle;
use super::unclip::grown_in_whole_pixels;
use crate::base::array::{Element, with_tensor};
use crate::base::checks::Rule;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::{reserve, zeroed};
use crate::base::tensor::TensorRef;
use crate::outputs::plane::plane_size;

const UNCLIP_RATIO: Rule = Rule::new("be from 0 to 100", |ratio| (0.0..=100.0).contains(&ratio));

/// Which shapes [`find_shapes`] gives, and how it grows their rectangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeOptions {
    /// The value that a pixel of a shape is above. The default is 0.5.
    pub above: f64,
    /// The least area of a shape that is kept.
    pub min_area: f64,
    /// The unclip ratio of DB text detectors: each side of the rectangle moves outwards by this times its area over its
    /// perimeter.
    pub expand: f64,
    /// Whether shapes first grow by a pixel to the right and downwards, as with RapidOCR's `use_dilation`.
    pub dilate: bool,
    /// Whether `expand` rounds to whole pixels, as pyclipper does in PaddleOCR and RapidOCR.
    pub round: bool,
}

impl Default for ShapeOptions {
    fn default() -> Self {
        Self { above: 0.5, min_area: 0.0, expand: 0.0, dilate: false, round: false }
    }
}

/// A connected part of a map, with its holes filled. Coordinates are the indices of the map's pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Its outline, as `cv2.findContours` gives it with `RETR_EXTERNAL` and `CHAIN_APPROX_SIMPLE`.
    pub contour: Vec<[i32; 2]>,
    /// The corners of its `cv2.minAreaRect`, clockwise from the top left, and grown by [`ShapeOptions::expand`].
    pub quad: [[f32; 2]; 4],
    /// Its `cv2.contourArea`.
    pub area: f64,
    /// The mean of the map inside that rectangle, before it is grown.
    pub score: f64,
}

/// The shapes of a map of one plane, `[..., h, w]`. They come in OpenCV's order, which is from the bottom up.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{ShapeOptions, find_shapes};
///
/// let shapes = find_shapes(&array![[0.0, 1.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0]], &ShapeOptions::default())?;
/// assert_eq!(shapes[0].contour, [[1, 0], [1, 1], [3, 1], [3, 0]]);
/// assert_eq!(shapes[0].quad, [[1.0, 0.0], [3.0, 0.0], [3.0, 1.0], [1.0, 1.0]]);
/// assert_eq!((shapes[0].area, shapes[0].score), (2.0, 1.0));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn find_shapes<T: Element, D: Dimension>(map: &ArrayRef<T, D>, options: &ShapeOptions) -> Result<Vec<Shape>> {
    let Shapes { points, spans, quads, areas, scores } = with_tensor("map", map, |map| Shapes::find(map, options))?;
    let shape = |(index, [start, end]): (usize, [u32; 2])| Shape {
        contour: points[start as usize..end as usize].to_vec(),
        quad: quads[index],
        area: areas[index],
        score: scores[index],
    };
    Ok(spans.into_iter().enumerate().map(shape).collect())
}

/// The result of [`find_shapes`] as flat lists, which have the fields of each [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub struct Shapes {
    /// The points of all contours.
    pub points: Vec<[i32; 2]>,
    /// Where each contour starts and ends in `points`.
    pub spans: Vec<[u32; 2]>,
    /// See [`Shape::quad`].
    pub quads: Vec<[[f32; 2]; 4]>,
    /// See [`Shape::area`].
    pub areas: Vec<f64>,
    /// See [`Shape::score`].
    pub scores: Vec<f64>,
}

impl Shapes {
    /// [`find_shapes`] for a tensor that is read a row at a time.
    pub fn find(map: &TensorRef, options: &ShapeOptions) -> Result<Self> {
        Rule::FINITE.check(&"options.above", options.above)?;
        Rule::NOT_NEGATIVE.check(&"options.min_area", options.min_area)?;
        UNCLIP_RATIO.check(&"options.expand", options.expand)?;
        let size = plane_size(map)?;
        let mut bitmap = Bitmap::above(map, size, options.above as f32)?;
        if options.dilate {
            bitmap.dilate();
        }
        let mut shapes = Self::outline(bitmap, options.min_area)?;

        let (mut rectangles, finder) = (Vec::new(), &mut HullFinder::default());
        reserve(&mut rectangles, shapes.spans.len())?;
        shapes.quads = zeroed(shapes.spans.len())?;
        for (quad, &[start, end]) in shapes.quads.iter_mut().zip(&shapes.spans) {
            let rectangle = Rectangle::around(finder.hull_of(&shapes.points[start as usize..end as usize])?);
            let distance = options.expand * rectangle.area_per_perimeter();
            let grown = match options.round {
                true => grown_in_whole_pixels(rectangle, distance, finder)?,
                false => rectangle.grown(distance),
            };
            *quad = grown.corners().map(|corner| corner.map(|coordinate| coordinate as f32));
            rectangles.push(rectangle);
        }
        Ok(Self { scores: means_inside(map, size, &rectangles)?, ..shapes })
    }

    /// The contours and their areas, with no quads or scores yet.
    fn outline(bitmap: Bitmap, min_area: f64) -> Result<Self> {
        let (mut points, mut spans, mut areas) = (Vec::new(), Vec::new(), Vec::new());
        for_each_contour(bitmap, &mut |contour| {
            let area = polygon_area(contour);
            if area < min_area {
                return Ok(());
            }
            if spans.len() == limits::BOXES {
                fail!(TooLarge, "the map is past the limit of {} shapes; raise `options.min_area`", limits::BOXES);
            }
            make_room_for_points(&mut points, contour.len())?;
            reserve(&mut spans, 1)?;
            reserve(&mut areas, 1)?;
            spans.push([points.len(), points.len() + contour.len()].map(|index| index as u32));
            points.extend_from_slice(contour);
            areas.push(area);
            Ok(())
        })?;
        spans.reverse();
        areas.reverse();
        Ok(Self { points, spans, quads: Vec::new(), areas, scores: Vec::new() })
    }
}
