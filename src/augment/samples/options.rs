//! The options that a sample's random transform is drawn from.

use super::params::ColorOperation;
use crate::base::checks::Rule;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::names::{Named, named_enum};

/// What a [`SampleTransform`](crate::SampleTransform) draws from. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleOptions {
    /// A random crop. All results have its size.
    pub crop: Option<SampleCrop>,
    /// The flips that each happen half of the time.
    pub flip: Option<Flip>,
    /// Whether to rotate by a random multiple of 90 degrees.
    pub rotate90: bool,
    /// Colour jitter, whose steps come in a random order.
    pub color_jitter: ColorJitter,
}

/// torchvision's `RandomCrop` or, with a `scale`, its `RandomResizedCrop`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleCrop {
    /// The size of the result.
    pub size: Size,
    /// The least and the largest share of the image's area to cut out and resize.
    pub scale: Option<[f64; 2]>,
    /// With a `scale`: the least and the largest ratio of that part's width to its height.
    pub ratio: [f64; 2],
}

impl SampleCrop {
    /// A crop that is not resized. The `ratio` is torchvision's, from 3/4 to 4/3.
    pub fn new(size: Size) -> Self {
        Self { size, scale: None, ratio: [3.0 / 4.0, 4.0 / 3.0] }
    }
}

named_enum! {
    /// Which ways a sample may be flipped.
    pub enum Flip {
        /// Left and right swap.
        Horizontal = "horizontal",
        /// Top and bottom swap.
        Vertical = "vertical",
        /// Each of the two, independently.
        Both = "both",
    }
}

/// For each colour adjustment that is enabled, the range of its factor, as in torchvision's `ColorJitter`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ColorJitter {
    /// 0 is black, and 1 changes nothing.
    pub brightness: Option<[f64; 2]>,
    /// 0 is the mean gray, and 1 changes nothing.
    pub contrast: Option<[f64; 2]>,
    /// 0 is gray, and 1 changes nothing.
    pub saturation: Option<[f64; 2]>,
    /// A share of the colour wheel, from -0.5 to 0.5.
    pub hue: Option<[f64; 2]>,
}

impl ColorJitter {
    /// Each enabled adjustment, with its range.
    pub(super) fn ranges(&self) -> impl Iterator<Item = (ColorOperation, [f64; 2])> {
        let ranges = [self.brightness, self.contrast, self.saturation, self.hue];
        ColorOperation::ALL.iter().zip(ranges).filter_map(|(&op, range)| Some((op, range?)))
    }
}

impl SampleOptions {
    /// Refuses options that break a rule.
    pub fn check(&self) -> Result<()> {
        if let Some(SampleCrop { size, scale, ratio }) = self.crop {
            size.check_picture(&"options.crop")?;
            scale.map_or(Ok(()), |scale| Rule::NOT_NEGATIVE.check_range(&"options.crop.scale", scale))?;
            Rule::POSITIVE.check_range(&"options.crop.ratio", ratio)?;
        }
        let mut ranges = self.color_jitter.ranges();
        ranges.try_for_each(|(op, range)| op.rule().check_range(&format_args!("options.color_jitter.{op}"), range))
    }
}
