//! The random parameters that were drawn for one sample.

use std::fmt::Display;

use crate::base::checks::{Rule, check_length};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::limits;
use crate::base::names::named_enum;

/// One draw. Its steps come in the order of its fields, and the default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleParams {
    /// The part of the image to keep.
    pub crop: Option<Rect>,
    /// The size to resize that to.
    pub size: Option<Size>,
    /// Whether left and right swap.
    pub horizontal_flip: bool,
    /// Whether top and bottom swap.
    pub vertical_flip: bool,
    /// Rotations by 90 degrees anticlockwise, from 0 to 3.
    pub quarter_turns: u8,
    /// The changes of the image's colour, in order.
    pub color_steps: Vec<ColorStep>,
}

/// One change of colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorStep {
    /// The operation.
    pub op: ColorOperation,
    /// Its argument, as torchvision takes it.
    pub factor: f64,
}

named_enum! {
    /// One of torchvision's `adjust_` functions.
    pub enum ColorOperation {
        /// A blend with black.
        Brightness = "brightness",
        /// A blend with the image's mean gray.
        Contrast = "contrast",
        /// A blend with each pixel's gray.
        Saturation = "saturation",
        /// A rotation of the hue.
        Hue = "hue",
    }
}

impl ColorOperation {
    /// The range that torchvision's `ColorJitter` makes of a single `amount`. Errors call that `name`.
    pub fn range_of(self, name: &dyn Display, amount: f64) -> Result<[f64; 2]> {
        Rule::NOT_NEGATIVE.check(name, amount)?;
        self.rule().check(name, amount)?;
        Ok(if self == Self::Hue { [0.0 - amount, amount] } else { [(1.0 - amount).max(0.0), 1.0 + amount] })
    }

    /// What its factor must be.
    pub(super) fn rule(self) -> Rule {
        match self {
            Self::Hue => Rule::new("be from -0.5 to 0.5", |factor| factor.abs() <= 0.5),
            _ => Rule::new("be a finite number of at least 0", |factor| factor >= 0.0 && (factor as f32).is_finite()),
        }
    }
}

impl SampleParams {
    /// Refuses parameters that break a rule, or that do not fit an image of this size.
    pub(super) fn check(&self, image: Size) -> Result<()> {
        self.crop.map_or(Ok(()), |crop| crop.check_inside(&"params.crop", image, "image"))?;
        self.size.map_or(Ok(()), |size| size.check_picture(&"params.size"))?;
        if self.quarter_turns > 3 {
            fail!(InvalidArgument, "`params.quarter_turns` must be from 0 to 3, but is {}", self.quarter_turns);
        }
        check_length("params.color_steps", self.color_steps.len(), 0, limits::CLIP_STEPS)?;
        for (index, step) in self.color_steps.iter().enumerate() {
            step.op.rule().check(&format_args!("params.color_steps[{index}].factor"), step.factor)?;
        }
        Ok(())
    }

    /// The flips and the rotation, composed into one orientation.
    pub(super) fn orientation(&self) -> Orientation {
        let rotation = Orientation::new(4 - self.quarter_turns, false);
        let (flip_x, flip_y) = match rotation.transpose {
            true => (self.vertical_flip, self.horizontal_flip),
            false => (self.horizontal_flip, self.vertical_flip),
        };
        Orientation { reverse_x: rotation.reverse_x != flip_x, reverse_y: rotation.reverse_y != flip_y, ..rotation }
    }
}
