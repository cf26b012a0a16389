//! The options that a clip's random transform is drawn from.

use crate::base::checks::{Rule, check_count};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::normalize::Normalize;

named_enum! {
    /// The order of a clip's axes.
    #[derive(Default)]
    pub enum ClipLayout {
        /// Channels, then time.
        #[default]
        Cthw = "cthw",
        /// Time, then channels.
        Tchw = "tchw",
    }
}

/// RandAugment's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandAugment {
    /// How many operations are drawn, each of which is then applied half the time. 4 by default.
    pub ops: usize,
    /// How strong they are, from 0 to 10. 7 by default.
    pub magnitude: f64,
    /// The standard deviation of the magnitude. 0.5 by default.
    pub magnitude_std: f64,
}

impl Default for RandAugment {
    fn default() -> Self {
        Self { ops: 4, magnitude: 7.0, magnitude_std: 0.5 }
    }
}

/// The settings of a [`VideoTransform`](crate::VideoTransform). The defaults are those of V-JEPA 2.
///
/// ```
/// use tensorprep::{RandAugment, VideoTransformOptions};
///
/// let strong = VideoTransformOptions {
///     rand_augment: Some(RandAugment::default()),
///     erase_probability: 0.25,
///     ..VideoTransformOptions::default()
/// };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VideoTransformOptions {
    /// The side of the output. 224 by default.
    pub crop_size: usize,
    /// The least and the most of the frame's area that the crop takes. From 0.3 to 1 by default.
    pub crop_scale: [f64; 2],
    /// The range of the crop's width over its height. From 3/4 to 4/3 by default.
    pub crop_ratio: [f64; 2],
    /// Whether half of all clips are mirrored, as they are by default.
    pub random_flip: bool,
    /// Whether the crop moves from the first frame to the last. Off by default.
    pub motion_shift: bool,
    /// The probability of random erasing, which covers a box with noise. 0 by default.
    pub erase_probability: f64,
    /// Off by default.
    pub rand_augment: Option<RandAugment>,
    /// ImageNet's by default.
    pub normalize: Normalize,
    /// Repeats a shorter clip cyclically, and cuts a longer one off.
    pub pad_frame_count: Option<usize>,
    /// The order of the output's axes.
    pub layout: ClipLayout,
}

impl Default for VideoTransformOptions {
    fn default() -> Self {
        Self {
            crop_size: 224,
            crop_scale: [0.3, 1.0],
            crop_ratio: [3.0 / 4.0, 4.0 / 3.0],
            random_flip: true,
            motion_shift: false,
            erase_probability: 0.0,
            rand_augment: None,
            normalize: Normalize::imagenet(),
            pad_frame_count: None,
            layout: ClipLayout::default(),
        }
    }
}

impl VideoTransformOptions {
    /// Refuses options that break a rule. Whatever takes them does this too.
    pub fn check(&self) -> Result<()> {
        const MAGNITUDE: Rule = Rule::new("be from 0 to 10", |level| (0.0..=10.0).contains(&level));
        self.normalize.check("options.normalize", 3)?;
        check_count(&"options.crop_size", self.crop_size, 1, limits::SIDE)?;
        Rule::POSITIVE.check_range(&"options.crop_scale", self.crop_scale)?;
        Rule::POSITIVE.check_range(&"options.crop_ratio", self.crop_ratio)?;
        Rule::FRACTION.check(&"options.erase_probability", self.erase_probability)?;
        if let Some(RandAugment { ops, magnitude, magnitude_std }) = self.rand_augment {
            check_count(&"options.rand_augment.ops", ops, 0, limits::CLIP_STEPS)?;
            MAGNITUDE.check(&"options.rand_augment.magnitude", magnitude)?;
            Rule::NOT_NEGATIVE.check(&"options.rand_augment.magnitude_std", magnitude_std)?;
        }
        check_count(&"options.pad_frame_count", self.pad_frame_count.unwrap_or(1), 1, limits::BATCH)
    }
}
