//! How one region is cut out of the upright picture.

use std::fmt::Display;
use std::ops::Range;

use super::placement::Placement;
use super::region::{Region, check_box};
use super::resize::Resize;
use super::spec::Spec;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::transform::Transform;
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Convention, Filter, Library};
use crate::outputs::Mapping;
use crate::pixels::Picture;

/// A region in upright coordinates, which differ from display coordinates if pixels are not square.
#[derive(Clone, Copy)]
pub enum UprightRegion {
    Rect {
        corner: [i32; 2],
        size: Size,
    },
    Box([f32; 4], Convention),
    /// A warp that takes the place of the resize.
    Warp(Warp),
    /// A warp to a quad's own size, whose result is the spec's input.
    Rectified(Warp, Size),
}

impl UprightRegion {
    /// `region` must be [resolved](Region::resolve) for `spec`, and `placement` made for the size that this gave.
    pub fn new(
        name: &dyn Display,
        region: Region,
        spec: &Spec,
        picture: &Picture,
        placement: &Placement,
    ) -> Result<(Self, Mapping)> {
        let (display, stored) = (picture.display_size(), picture.upright_size());
        let stretch = [stored.width as f64 / display.width as f64, stored.height as f64 / display.height as f64];
        let Convention { library, filter, .. } = spec.resize.as_ref().map_or(Convention::DEFAULT, Resize::convention);
        let replaces_resize = spec.stretch().is_some();
        let warped = if replaces_resize { placement.resized } else { placement.pre_crop.size() };
        let (transform, key) = match region {
            Region::Rect { x, y, size } => {
                // Everything outside the picture is border, so a distant region can be moved next to it with the same
                // result.
                let clamp = |start: i32, len: usize, side: usize| start.max(-(len as i32)).min(side as i32);
                let corner = [clamp(x, size.width, display.width), clamp(y, size.height, display.height)];
                let (corner, stored_size) = picture.to_stored_pixels(corner, size);
                stored_size.check_picture(name)?;
                let mapping = placement.mapping(display, [x.into(), y.into()], [size.width as f64, size.height as f64]);
                return Ok((Self::Rect { corner, size: stored_size }, mapping));
            }
            Region::Transform(transform) => (transform, "transform"),
            Region::Quad(corners) => (Transform::from_quad(&format_args!("{name}.quad"), corners, warped)?, "quad"),
            Region::Box(edges @ [left, top, right, bottom]) => {
                check_box(&format_args!("{name}.box"), edges, display)?;
                let library = if library == Library::Pillow12 { Library::Pillow12 } else { Library::Pillow };
                let convention = Convention { library, filter, ..Convention::DEFAULT };
                if !convention.is_supported() {
                    fail!(Unsupported, "`{name}` is resized as by Pillow, which has no filter '{filter}'");
                }
                let upright_region = Self::Box(std::array::from_fn(|i| (edges[i] * stretch[i % 2]) as f32), convention);
                return Ok((upright_region, placement.mapping(display, [left, top], [right - left, bottom - top])));
            }
        };
        if replaces_resize && warp_filter(filter) != filter {
            fail!(Unsupported, "`{name}` is a warp, which takes 'nearest', 'bilinear' or 'bicubic', not '{filter}'");
        }
        let to_input = transform.inverse(&format_args!("{name}.{key}"))?.then_resized(stretch);
        let warp = Warp { to_input, filter: warp_filter(filter), input: stored.rect() };
        let placed = placement.mapping_of(display, warped.rect());
        let scale = [placed.scale_x, placed.scale_y];
        let transform = Some(transform.then_scaled(scale, [placed.offset_x, placed.offset_y]));
        let map_shift = scale.map(|scale| (scale - 1.0) / 2.0);
        let mapping =
            Mapping { scale_x: 1.0, scale_y: 1.0, offset_x: 0.0, offset_y: 0.0, transform, map_shift, ..placed };
        Ok((if replaces_resize { Self::Warp(warp) } else { Self::Rectified(warp, warped) }, mapping))
    }

    /// The bounding box of the pixels of the `upright` picture that are read.
    pub fn input_bounds(&self, placement: &Placement, upright: Size) -> Rect {
        let read_by = |warp: Warp, outputs: Rect| {
            // Grow by a pixel, in case a tile's corner rounds to the other side of a pixel's edge.
            let (patch, grown) = (warp.patch(outputs), |bounds: Range<i32>| bounds.start - 1..bounds.end + 1);
            (grown(patch.columns), grown(patch.rows))
        };
        let (columns, rows) = match *self {
            Self::Rect { corner: [x, y], size } => (x..x + size.width as i32, y..y + size.height as i32),
            Self::Box([left, top, right, bottom], _) => {
                let bounds = |start: f32, end: f32, outputs: usize| -> Range<i32> {
                    // The widest kernel, Lanczos, has a radius of three output pixels.
                    let margin = 3.0 * ((end - start) / outputs as f32).max(1.0) + 2.0;
                    (start - margin) as i32..(end + margin) as i32
                };
                (bounds(left, right, placement.resized.width), bounds(top, bottom, placement.resized.height))
            }
            Self::Warp(warp) => read_by(warp, placement.kept),
            Self::Rectified(warp, size) => read_by(warp, size.rect()),
        };
        upright.clamp_rect(columns, rows)
    }
}

/// The closest to `filter` among the three that warps have.
fn warp_filter(filter: Filter) -> Filter {
    match filter {
        Filter::Nearest | Filter::NearestExact => Filter::Nearest,
        Filter::Bicubic | Filter::Lanczos => Filter::Bicubic,
        Filter::Bilinear | Filter::Area | Filter::Box | Filter::Hamming => Filter::Bilinear,
    }
}
