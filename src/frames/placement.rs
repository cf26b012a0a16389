//! Where the resized picture lands in the tensor.

use std::ops::Range;

use super::rounding::Rounding;
use super::spec::{Align, OddPixel, OutputType, PadTo, Spec};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::outputs::Mapping;

/// The geometry of cropping, resizing and padding.
///
/// ```text
/// picture --crop_first--> pre_crop --resize--> resized --crop--> kept
///
/// +- size: the tensor -------------+
/// | pad value                      |
/// |   +- frame: the crop ------+   |
/// |   | the crop's fill value  |   |
/// |   |   +- content ------+   |   |
/// |   |   | kept           |   |   |
/// |   |   +----------------+   |   |
/// |   +------------------------+   |
/// +--------------------------------+
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The part of the picture that is resized.
    pub pre_crop: Rect,
    /// Its size after the resize.
    pub resized: Size,
    /// The part of the resized picture that survives the crop.
    pub kept: Rect,
    /// Where that part lies in the tensor.
    pub content: Rect,
    /// Where the crop lies in the tensor. It is larger than `content` if the picture was too small.
    pub frame: Rect,
    /// The tensor's size.
    pub size: Size,
}

impl Placement {
    /// Places a picture of size `source`. `batch` is the largest unpadded width and height in its batch.
    pub fn new(spec: &Spec, source: Size, batch: Option<Size>) -> Result<Self> {
        let first = spec.crop_first.unwrap_or(source);
        if !source.contains(first) {
            fail!(InvalidArgument, "`spec.crop_first` is {first}, which is larger than the {source} picture");
        }
        let middle = |length, crop| center_crop(length, crop, spec.rounding, OddPixel::After).0;
        let pre_crop = Rect::spanning(middle(source.width, first.width), middle(source.height, first.height));
        let resized = match spec.resize {
            Some(resize) => resize.size_of(first, spec.rounding)?,
            None => first,
        };
        let cropped = spec.crop.as_ref().map_or(resized, |crop| crop.size);
        let odd_pixel = match spec.crop.as_ref().and_then(|crop| crop.odd_pixel) {
            Some(odd_pixel) => odd_pixel,
            // transformers floors a negative offset, which puts the odd pixel first.
            None if spec.rounding == Rounding::Transformers => OddPixel::Before,
            None => OddPixel::After,
        };
        let (columns, left) = center_crop(resized.width, cropped.width, spec.rounding, odd_pixel);
        let (rows, top) = center_crop(resized.height, cropped.height, spec.rounding, odd_pixel);
        let kept = Rect::spanning(columns, rows);

        let round_up = |size: Size, multiple| Size {
            width: size.width.next_multiple_of(multiple),
            height: size.height.next_multiple_of(multiple),
        };
        let size = match spec.pad.as_ref().map(|pad| pad.to) {
            None => cropped,
            Some(PadTo::Size(size)) => size,
            Some(PadTo::AtLeast(size)) => size.union(cropped),
            Some(PadTo::MultipleOf(multiple)) => round_up(cropped, multiple),
            Some(PadTo::PastMultipleOf(multiple)) => {
                round_up(Size::new(cropped.width + 1, cropped.height + 1), multiple)
            }
            Some(PadTo::Square) => Size::square(cropped.width.max(cropped.height)),
            Some(PadTo::Batch { multiple_of }) => round_up(batch.unwrap_or(cropped), multiple_of),
        };
        if !size.contains(cropped) {
            fail!(InvalidArgument, "`spec.pad` is {size}, which is smaller than the {cropped} picture");
        }
        if !Size::square(limits::SIDE).contains(size) {
            fail!(TooLarge, "the tensor would be {size}, past the limit of {} a side", limits::SIDE);
        }
        let mut frame = cropped.rect();
        if spec.pad.as_ref().is_some_and(|pad| pad.align == Align::Center) {
            let rule = spec.resize.and_then(|resize| resize.sizing.box_rule());
            let unrounded =
                rule.filter(|_| spec.rounding == Rounding::Tensorflow).map(|rule| rule.scaled(first, spec.rounding));
            frame.x = center_pad(frame.width, size.width, unrounded.map(|[width, _]| width));
            frame.y = center_pad(frame.height, size.height, unrounded.map(|[_, height]| height));
        }
        Ok(Self { pre_crop, resized, kept, content: Rect { x: frame.x + left, y: frame.y + top, ..kept }, frame, size })
    }

    /// The mapping, where this `part` of `source` was resized.
    pub fn mapping_of(&self, source: Size, part: Rect) -> Mapping {
        self.mapping(source, [part.x as f64, part.y as f64], [part.width as f64, part.height as f64])
    }

    /// The mapping, where the part of `source` that was resized has this `corner` and these `sides`.
    pub fn mapping(&self, source: Size, corner: [f64; 2], sides: [f64; 2]) -> Mapping {
        let Self { resized, kept, content, size, .. } = *self;
        let (scale_x, scale_y) = (resized.width as f64 / sides[0], resized.height as f64 / sides[1]);
        let offset_x = content.x as f64 - kept.x as f64 - corner[0] * scale_x;
        let offset_y = content.y as f64 - kept.y as f64 - corner[1] * scale_y;
        Mapping { scale_x, scale_y, offset_x, offset_y, source, size, content, transform: None, map_shift: [0.0; 2] }
    }
}

impl Spec {
    /// The size of the tensor for a picture of size `source`, and where the picture lies in it.
    ///
    /// ```
    /// use tensorprep::{Size, Spec};
    ///
    /// assert_eq!(Spec::imagenet().mapping(Size::new(640, 480))?.size, Size::square(224));
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn mapping(&self, source: Size) -> Result<Mapping> {
        self.check_as("spec", OutputType::Float32)?;
        source.check(&"source", limits::SIDE)?;
        let placement = Placement::new(self, source, None)?;
        Ok(placement.mapping_of(source, placement.pre_crop))
    }
}

/// A centre crop of one axis. Returns the range that is kept, and the padding before it if `crop` is the longer.
/// `odd_pixel` is the side that gets the extra sample of an odd padding.
fn center_crop(length: usize, crop: usize, rounding: Rounding, odd_pixel: OddPixel) -> (Range<usize>, usize) {
    let Some(surplus) = length.checked_sub(crop) else {
        return (0..length, (crop - length + usize::from(odd_pixel == OddPixel::Before)) / 2);
    };
    // Half of the surplus, rounded half to even: 1.5 and 3.5 go up, while 0.5 and 2.5 go down.
    let half_rounds_up = matches!(rounding, Rounding::Torchvision | Rounding::Timm) && surplus % 4 == 3;
    let start = surplus / 2 + usize::from(half_rounds_up);
    (start..start + crop, 0)
}

/// The padding before `length` in the middle of `padded`. TensorFlow's is from the length before it was rounded down.
fn center_pad(length: usize, padded: usize, unrounded: Option<f64>) -> usize {
    match unrounded {
        Some(unrounded) if unrounded as usize == length => ((padded as f32 - unrounded as f32) / 2.0) as usize,
        _ => (padded - length) / 2,
    }
}
