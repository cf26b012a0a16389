//! All that was drawn for one clip. Users store this, so its JSON form only ever gains optional keys.

use crate::data::{Field, Value};
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;

/// RandAugment's operations, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    AutoContrast,
    Equalize,
    Invert,
    Rotate,
    Posterize,
    Solarize,
    SolarizeAdd,
    Color,
    Contrast,
    Brightness,
    Sharpness,
    ShearX,
    ShearY,
    TranslateX,
    TranslateY,
}

impl Op {
    const NAMES: &str = "autoContrast equalize invert rotate posterize solarize solarizeAdd color contrast brightness \
                         sharpness shearX shearY translateX translateY";

    #[rustfmt::skip]
    pub const ALL: [Self; 15] = [
        Self::AutoContrast, Self::Equalize, Self::Invert, Self::Rotate, Self::Posterize, Self::Solarize,
        Self::SolarizeAdd, Self::Color, Self::Contrast, Self::Brightness, Self::Sharpness, Self::ShearX, Self::ShearY,
        Self::TranslateX, Self::TranslateY,
    ];

    fn takes_argument(self) -> bool {
        !matches!(self, Self::AutoContrast | Self::Equalize | Self::Invert)
    }
}

/// An operation with Pillow's own argument, which is 0 where there is none.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub op: Op,
    pub arg: f64,
}

impl Step {
    fn read(field: &Field) -> Result<Self> {
        field.only("op arg")?;
        let (op, arg) = (field.get("op").choice(Op::NAMES, &Op::ALL)?, field.get("arg"));
        let arg = match op {
            _ if !op.takes_argument() && arg.is_given() => {
                fail!(InvalidArgument, "{arg} is {}, but {} takes none", arg.kind(), field.get("op").kind())
            }
            _ if !op.takes_argument() => 0.0,
            Op::Posterize => arg.integer(0, 8)? as f64,
            Op::Solarize => arg.number_that("from 0 to 256", |threshold| (0.0..=256.0).contains(&threshold))?,
            Op::SolarizeAdd => arg.integer(0, 255)? as f64,
            Op::Color | Op::Contrast | Op::Brightness | Op::Sharpness => {
                arg.number_that("from -1000 to 1000", |factor| factor.abs() <= 1000.0)?
            }
            _ => arg.number()?,
        };
        Ok(Self { op, arg })
    }
}

impl From<Step> for Value {
    fn from(Step { op, arg }: Step) -> Self {
        let mut entries = vec![("op", Op::NAMES.split(' ').nth(op as usize).unwrap_or_default().into())];
        entries.extend(op.takes_argument().then(|| ("arg", arg.into())));
        Self::Object(entries)
    }
}

/// One clip's transform.
#[derive(Clone, Debug)]
pub struct Params {
    pub(super) steps: Vec<Step>,
    pub(super) crop: Rect,
    pub(super) crop_end: Option<Rect>,
    pub(super) flip: bool,
    pub(super) erase: Vec<Rect>,
    pub(super) noise_seed: u32,
}

impl Params {
    /// Reads parameters for frames of size `frame` that become `crop_size` square.
    pub(super) fn read(field: &Field, frame: Size, crop_size: usize) -> Result<Self> {
        field.only("ops crop cropEnd flip erase noiseSeed")?;
        let in_frame = |rect: &Field| Rect::read_inside(rect, frame, "frame");
        let in_output = |rect: &Field| Rect::read_inside(rect, Size::square(crop_size), "output");
        Ok(Self {
            steps: field.optional("ops", |ops| ops.items(limits::CLIP_STEPS, Step::read))?.unwrap_or_default(),
            crop: in_frame(&field.get("crop"))?,
            crop_end: field.optional("cropEnd", in_frame)?,
            flip: field.flag("flip", false)?,
            erase: field.optional("erase", |erase| erase.items(limits::CLIP_STEPS, in_output))?.unwrap_or_default(),
            noise_seed: field.optional("noiseSeed", |seed| seed.integer(0, u32::MAX.into()))?.unwrap_or(0) as u32,
        })
    }

    /// The box of frame `index` of `count`. Each number moves by `torch.linspace` in float32, and is truncated.
    pub(super) fn crop_at(&self, index: usize, count: usize) -> Rect {
        let (first, Some(last)) = (self.crop, self.crop_end.filter(|_| count > 1)) else { return self.crop };
        let between = |a: usize, b: usize| {
            let (a, b) = (a as f32, b as f32);
            let step = (b - a) / (count - 1) as f32;
            (if index < count / 2 { a + step * index as f32 } else { b - step * (count - 1 - index) as f32 }) as usize
        };
        let (width, height) = (between(first.width, last.width), between(first.height, last.height));
        Rect { x: between(first.x, last.x), y: between(first.y, last.y), width, height }
    }
}

impl From<Params> for Value {
    fn from(params: Params) -> Self {
        let mut entries = vec![("ops", Self::list(params.steps)), ("crop", params.crop.into())];
        entries.extend(params.crop_end.map(|end| ("cropEnd", end.into())));
        entries.push(("flip", params.flip.into()));
        if !params.erase.is_empty() {
            entries.push(("erase", Self::list(params.erase)));
            entries.push(("noiseSeed", f64::from(params.noise_seed).into()));
        }
        Self::Object(entries)
    }
}
