//! Greyscale conversion with torchvision's weights, which SuperPoint and the keypoint matchers take.

use bytemuck::cast_slice;
use ndarray::{Array2, Array3, ArrayRef3};

use super::rgb::Rgb;
use crate::base::array::array_filled_by;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::checks::Rule;
use crate::base::error::Result;
use crate::base::names::named_enum;

named_enum! {
    /// The library whose greyscale conversion to reproduce.
    pub enum Luma {
        /// `Image.convert("L")`.
        Pillow = "pillow",
        /// `rgb_to_grayscale` on bytes, which rounds down.
        Torchvision = "torchvision",
    }
}

impl Luma {
    pub(super) fn of(self, pixel: [u8; 3]) -> u8 {
        let [red, green, blue] = pixel.map(u32::from);
        match self {
            Self::Pillow => ((19_595 * red + 38_470 * green + 7471 * blue + 0x8000) >> 16) as u8,
            Self::Torchvision => weighted_sum(pixel) as u8,
        }
    }
}

/// torchvision's weighted sum. torch uses fused multiply-adds, which are emulated in `f64`.
fn weighted_sum([red, green, blue]: [u8; 3]) -> f32 {
    let add = |sum: f32, level: u8, weight: f32| (f64::from(sum) + f64::from(level) * f64::from(weight)) as f32;
    add(add(f32::from(red) * 0.2989, green, 0.587), blue, 0.114)
}

/// Whether all three channels are equal. transformers then skips the conversion, which matters since the weights add up
/// to 0.9999.
fn is_gray(picture: Rgb) -> bool {
    let mut row = picture.new_row();
    (0..picture.size.height).all(|y| picture.row(y, &mut row).iter().all(|&[r, g, b]| r == g && g == b))
}

/// [`byte_gray`], into `[H, W]` bytes.
pub fn byte_gray_into(picture: Rgb, output: &mut dyn Output) -> Result<()> {
    let (size, mut row) = (picture.size, picture.new_row());
    check_byte_len("output", output, size.width * size.height)?;
    let (is_gray, mut gray) = (is_gray(picture), vec![0; size.width]);
    for y in 0..size.height {
        for (gray, &pixel) in gray.iter_mut().zip(picture.row(y, &mut row)) {
            *gray = if is_gray { pixel[0] } else { Luma::Torchvision.of(pixel) };
        }
        output.write(y * size.width, &gray);
    }
    Ok(())
}

/// Turns `[H, W, 3]` into grey levels, which are rounded down.
///
/// ```
/// use tensorprep::{byte_gray, ndarray::array};
///
/// assert_eq!(byte_gray(&array![[[0, 255, 0]]])?, array![[149]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn byte_gray(picture: &ArrayRef3<u8>) -> Result<Array2<u8>> {
    Rgb::of_array(picture, |rgb| {
        array_filled_by([rgb.size.height, rgb.size.width], |output| byte_gray_into(rgb, output))
    })
}

/// [`float_gray`], into `[3, H, W]` floats.
pub fn float_gray_into(picture: Rgb, scale: f64, output: &mut dyn Output) -> Result<()> {
    Rule::FINITE.check(&"scale", scale)?;
    let (size, mut row) = (picture.size, picture.new_row());
    check_byte_len("output", output, (size.width * size.height).saturating_mul(3 * size_of::<f32>()))?;
    let (is_gray, mut gray) = (is_gray(picture), vec![0.0_f32; size.width]);
    for y in 0..size.height {
        for (gray, &pixel) in gray.iter_mut().zip(picture.row(y, &mut row)) {
            *gray = scale as f32 * if is_gray { pixel[0].into() } else { weighted_sum(pixel) };
        }
        (0..3).for_each(|plane| output.write((plane * size.height + y) * size_of_val(&gray[..]), cast_slice(&gray)));
    }
    Ok(())
}

/// Turns `[H, W, 3]` into three equal planes of unrounded grey, times `scale`.
///
/// ```
/// use tensorprep::{float_gray, ndarray::array};
///
/// assert_eq!(float_gray(&array![[[0, 0, 1]]], 1.0)?, array![[[0.114]], [[0.114]], [[0.114]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn float_gray(picture: &ArrayRef3<u8>, scale: f64) -> Result<Array3<f32>> {
    Rgb::of_array(picture, |rgb| {
        array_filled_by([3, rgb.size.height, rgb.size.width], |output| float_gray_into(rgb, scale, output))
    })
}
