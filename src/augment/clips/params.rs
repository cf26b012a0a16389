//! The random parameters that were drawn for one clip.

use crate::base::checks::{Rule, check_length};
use crate::base::error::{Number, Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::names::named_enum;

named_enum! {
    /// RandAugment's operations, in its order. Most take an [argument](ClipStep::arg).
    pub enum Operation {
        /// Stretches each channel to the full range of levels. It takes no argument.
        AutoContrast = "autoContrast",
        /// Flattens each channel's histogram. It takes no argument.
        Equalize = "equalize",
        /// Inverts every level. It takes no argument.
        Invert = "invert",
        /// Rotates by this many degrees, anticlockwise.
        Rotate = "rotate",
        /// Keeps this many of the high bits, from 0 to 8.
        Posterize = "posterize",
        /// Inverts the levels at or above a threshold from 0 to 256.
        Solarize = "solarize",
        /// Adds from 0 to 255 to the levels below 128.
        SolarizeAdd = "solarizeAdd",
        /// Multiplies the saturation by a factor. 1 changes nothing.
        Color = "color",
        /// Multiplies the contrast by a factor. 1 changes nothing.
        Contrast = "contrast",
        /// Multiplies the brightness by a factor. 1 changes nothing.
        Brightness = "brightness",
        /// Multiplies the sharpness by a factor. 1 changes nothing.
        Sharpness = "sharpness",
        /// Shears horizontally, by this many columns for each row.
        ShearX = "shearX",
        /// Shears vertically, by this many rows for each column.
        ShearY = "shearY",
        /// Shifts horizontally, by this many pixels.
        TranslateX = "translateX",
        /// Shifts vertically, by this many pixels.
        TranslateY = "translateY",
    }
}

/// One operation of RandAugment, as it was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipStep {
    /// The operation.
    pub op: Operation,
    /// Pillow's own argument, for an operation that takes one.
    pub arg: Option<f64>,
}

impl ClipStep {
    fn check(self) -> Result<()> {
        use Operation::*;
        const BITS: Rule = Rule::new("be a whole number from 0 to 8", |bits| f64::from((bits as u8).min(8)) == bits);
        const THRESHOLD: Rule = Rule::new("be from 0 to 256", |threshold| (0.0..=256.0).contains(&threshold));
        const FACTOR: Rule = Rule::new("be from -1000 to 1000", |factor| factor.abs() <= 1000.0);
        let rule = match self.op {
            AutoContrast | Equalize | Invert => None,
            Posterize => Some(&BITS),
            Solarize => Some(&THRESHOLD),
            SolarizeAdd => Some(&Rule::UINT8),
            Color | Contrast | Brightness | Sharpness => Some(&FACTOR),
            Rotate | ShearX | ShearY | TranslateX | TranslateY => Some(&Rule::FINITE),
        };
        match (rule, self.arg) {
            (Some(rule), Some(arg)) => rule.check(&"arg", arg),
            (Some(_), None) => fail!(InvalidArgument, "`arg` must be given for '{}', but is not", self.op),
            (None, Some(arg)) => fail!(InvalidArgument, "`arg` is {}, but '{}' takes none", Number(arg), self.op),
            (None, None) => Ok(()),
        }
    }
}

/// One clip's transform, as plain data. It can be stored, and replayed on the same clip or on its labels.
///
/// ```
/// use tensorprep::{ClipParams, ClipStep, Operation, Rect};
///
/// let ops = vec![ClipStep { op: Operation::Rotate, arg: Some(10.0) }];
/// let params = ClipParams { ops, flip: true, ..ClipParams::new(Rect::new(100, 0, 720, 720)) };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ClipParams {
    /// Run in order on the whole frames.
    pub ops: Vec<ClipStep>,
    /// The part of the frames that becomes the output.
    pub crop: Rect,
    /// The crop of the last frame, if the crop moves.
    pub crop_end: Option<Rect>,
    /// Whether left and right are swapped.
    pub flip: bool,
    /// Boxes of the output to cover with noise.
    pub erase: Vec<Rect>,
    /// The seed of that noise.
    pub noise_seed: u32,
}

impl ClipParams {
    /// Only a crop.
    pub fn new(crop: Rect) -> Self {
        Self { ops: Vec::new(), crop, crop_end: None, flip: false, erase: Vec::new(), noise_seed: 0 }
    }

    /// Checks them for frames of size `frame` that become `crop_size` square.
    pub(super) fn check(&self, frame: Size, crop_size: usize) -> Result<()> {
        check_length("params.ops", self.ops.len(), 0, limits::CLIP_STEPS)?;
        for (index, step) in self.ops.iter().enumerate() {
            step.check().map_err(|error| error.within(&format_args!("params.ops[{index}]")))?;
        }
        self.crop.check_inside(&"params.crop", frame, "frame")?;
        self.crop_end.map_or(Ok(()), |end| end.check_inside(&"params.crop_end", frame, "frame"))?;
        check_length("params.erase", self.erase.len(), 0, limits::CLIP_STEPS)?;
        for (index, rect) in self.erase.iter().enumerate() {
            rect.check_inside(&format_args!("params.erase[{index}]"), Size::square(crop_size), "output")?;
        }
        Ok(())
    }

    /// The crop of frame `index` of `count`. Each coordinate is interpolated as by `torch.linspace` in float32, and
    /// truncated.
    pub(super) fn crop_at(&self, index: usize, count: usize) -> Rect {
        let (first, Some(last)) = (self.crop, self.crop_end.filter(|_| count > 1)) else { return self.crop };
        let lerp = |a: usize, b: usize| {
            let (a, b) = (a as f32, b as f32);
            let step = (b - a) / (count - 1) as f32;
            (if index < count / 2 { a + step * index as f32 } else { b - step * (count - 1 - index) as f32 }) as usize
        };
        let (width, height) = (lerp(first.width, last.width), lerp(first.height, last.height));
        Rect { x: lerp(first.x, last.x), y: lerp(first.y, last.y), width, height }
    }
}
