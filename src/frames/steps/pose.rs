//! The crop around a person that ViTPose takes. It is SciPy's `affine_transform`, which interpolates in `f64`, and
//! gives black as soon as a position is outside the outermost pixel centres.

use std::fmt::Display;

use ndarray::{Array3, ArrayRef3};

use super::rgb::Rgb;
use crate::base::array::new_array;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::checks::Rule;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::outputs::Mapping;

/// The factor by which the box is enlarged.
const PADDING: f32 = 1.25;

/// The settings of [`pose_crop`], which has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoseCrop {
    /// The size of the crop.
    pub size: Size,
    /// The box is scaled by 200 over this. It is 200 in published models.
    pub normalize_factor: f64,
}

/// [`pose_crop`], into `[H, W, 3]` bytes. Errors call the box `name`.
pub fn pose_crop_into(
    picture: Rgb,
    name: &dyn Display,
    person: [f64; 4],
    crop: PoseCrop,
    output: &mut dyn Output,
) -> Result<Mapping> {
    let size = crop.size;
    size.check_picture(&"size")?;
    check_byte_len("output", output, 3 * size.width * size.height)?;
    let [(scale_x, shift_x), (scale_y, shift_y)] = axes(name, person, crop)?;
    // The two linear taps of an output, and the weight of the second. There are none outside the picture.
    let taps = |output: usize, scale: f64, shift: f64, len: usize| {
        let position = output as f64 * (1.0 / scale) - shift / scale;
        let first = position as usize;
        (0.0..=(len - 1) as f64)
            .contains(&position)
            .then(|| ([first, (first + 1).min(len - 1)], position - first as f64))
    };
    let (mut upper, mut lower, mut row) = (picture.new_row(), picture.new_row(), vec![0; 3 * size.width]);
    for y in 0..size.height {
        row.fill(0);
        if let Some(([above, below], fraction_y)) = taps(y, scale_y, shift_y, picture.size.height) {
            let (upper, lower) = (picture.row(above, &mut upper), picture.row(below, &mut lower));
            for (x, pixel) in row.chunks_exact_mut(3).enumerate() {
                let Some(([left, right], fraction_x)) = taps(x, scale_x, shift_x, picture.size.width) else { continue };
                for (channel, level) in pixel.iter_mut().enumerate() {
                    let lerp_x = |row: &[[u8; 3]]| {
                        f64::from(row[left][channel]) * (1.0 - fraction_x) + f64::from(row[right][channel]) * fraction_x
                    };
                    *level = (lerp_x(upper) * (1.0 - fraction_y) + lerp_x(lower) * fraction_y + 0.5) as u8;
                }
            }
        }
        output.write(y * row.len(), &row);
    }
    // The matrix has integer coordinates at pixel centres, but a `Mapping` has them at pixel corners.
    let (offset_x, offset_y) = (shift_x + 0.5 * (1.0 - scale_x), shift_y + 0.5 * (1.0 - scale_y));
    let (source, content) = (picture.size, size.rect());
    Ok(Mapping { scale_x, scale_y, offset_x, offset_y, source, size, content, transform: None, map_shift: [0.0; 2] })
}

/// The scale and the shift of each axis, rounded to `f32` wherever transformers does so.
fn axes(name: &dyn Display, person @ [x, y, width, height]: [f64; 4], crop: PoseCrop) -> Result<[(f64, f64); 2]> {
    let PoseCrop { size, normalize_factor } = crop;
    person.iter().try_for_each(|&value| Rule::FINITE.check(name, value))?;
    let ratio = size.width as f64 / size.height as f64;
    let sides = if width > ratio * height { [width, width / ratio] } else { [height * ratio, height] };
    let axis = |center: f64, side: f64, outputs: usize| {
        let extent = (side / normalize_factor) as f32 * PADDING * 200.0;
        let scale = (outputs - 1) as f64 / f64::from(extent);
        (f64::from(scale as f32), f64::from((scale * f64::from(0.5 * extent - center as f32)) as f32))
    };
    let axes = [axis(x + width * 0.5, sides[0], size.width), axis(y + height * 0.5, sides[1], size.height)];
    if !axes.iter().all(|&(scale, shift)| scale > 0.0 && scale.is_finite() && shift.is_finite()) {
        fail!(InvalidArgument, "`{name}` must have a width or a height above 0, and its crop at least 2 pixels a side");
    }
    Ok(axes)
}

/// Crops `[H, W, 3]` around a box of x, y, width and height. The box is first padded to the crop's aspect ratio, and
/// enlarged by a quarter.
///
/// ```
/// use tensorprep::{PoseCrop, Size, ndarray::Array3, pose_crop};
///
/// let photo = Array3::from_elem((480, 640, 3), 9);
/// let settings = PoseCrop { size: Size::new(192, 256), normalize_factor: 200.0 };
/// let (crop, _mapping) = pose_crop(&photo, [200.0, 100.0, 150.0, 250.0], settings)?;
/// assert_eq!(crop, Array3::from_elem((256, 192, 3), 9));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn pose_crop(picture: &ArrayRef3<u8>, person: [f64; 4], crop: PoseCrop) -> Result<(Array3<u8>, Mapping)> {
    Rgb::of_array(picture, |rgb| {
        crop.size.check_picture(&"size")?;
        let mut levels = new_array([crop.size.height, crop.size.width, 3])?;
        let mapping = pose_crop_into(rgb, &"person", person, crop, &mut levels.as_slice_mut().unwrap_or_default())?;
        Ok((levels, mapping))
    })
}
