//! The settings of a `VideoTransform`.

use crate::data::{Field, Kind};
use crate::error::{Result, fail};
use crate::limits;
use crate::pipeline::Normalize;

/// RandAugment's settings.
#[derive(Clone, Copy, Debug)]
pub struct RandAugment {
    pub ops: usize,
    pub magnitude: f64,
    pub magnitude_std: f64,
}

/// What may happen to a clip.
#[derive(Clone, Debug)]
pub struct Options {
    pub(super) crop_size: usize,
    pub(super) crop_scale: [f64; 2],
    pub(super) crop_ratio: [f64; 2],
    pub(super) random_flip: bool,
    pub(super) motion_shift: bool,
    pub(super) erase_probability: f64,
    pub(super) rand_augment: Option<RandAugment>,
    pub(super) normalize: Normalize,
    pub(super) frame_count: Option<usize>,
    pub(super) channels_first: bool,
}

impl Options {
    /// Reads and checks the options. `seed` is the caller's business.
    pub fn read(field: &Field) -> Result<Self> {
        field.only(
            "cropSize cropScale cropRatio randomFlip motionShift eraseProbability randAugment normalize padFrameCount \
             layout seed",
        )?;
        let probability = |p: &Field| p.number_that("from 0 to 1", |p| (0.0..=1.0).contains(&p));
        let normalize = field.optional("normalize", |normalize| {
            normalize.only("scale mean std")?;
            Normalize::read(normalize, 3, 1.0 / 255.0)
        })?;
        Ok(Self {
            crop_size: field.optional("cropSize", |size| size.count(1, limits::SIDE))?.unwrap_or(224),
            crop_scale: field.optional("cropScale", read_range)?.unwrap_or([0.3, 1.0]),
            crop_ratio: field.optional("cropRatio", read_range)?.unwrap_or([3.0 / 4.0, 4.0 / 3.0]),
            random_flip: field.flag("randomFlip", true)?,
            motion_shift: field.flag("motionShift", false)?,
            erase_probability: field.optional("eraseProbability", probability)?.unwrap_or(0.0),
            rand_augment: read_rand_augment(&field.get("randAugment"))?,
            normalize: normalize.unwrap_or_else(|| Normalize {
                scale: 1.0 / 255.0,
                mean: vec![0.485, 0.456, 0.406],
                std: vec![0.229, 0.224, 0.225],
            }),
            frame_count: field.optional("padFrameCount", |count| count.count(1, limits::BATCH))?,
            channels_first: field.choose("layout", "cthw tchw", &[true, false])?,
        })
    }
}

fn read_range(field: &Field) -> Result<[f64; 2]> {
    field.numbers(&mut [0.0; 2])?;
    let end = |index| field.at(index).number_that("a positive number", |end| end > 0.0 && end.is_finite());
    let range = [end(0)?, end(1)?];
    if range[0] > range[1] {
        fail!(InvalidArgument, "{field} must not be reversed, but is [{}, {}]", field.at(0).kind(), field.at(1).kind());
    }
    Ok(range)
}

fn read_rand_augment(field: &Field) -> Result<Option<RandAugment>> {
    match field.kind() {
        Kind::Absent | Kind::Bool(false) => return Ok(None),
        Kind::Bool(true) => {}
        Kind::Object => field.only("ops magnitude magnitudeStd")?,
        _ => return Err(field.must_be("true, false or an object")),
    }
    let level = |level: &Field| level.number_that("from 0 to 10", |level| (0.0..=10.0).contains(&level));
    let deviation = |std: &Field| std.number_that("a finite number of at least 0", |std| std >= 0.0 && std.is_finite());
    Ok(Some(RandAugment {
        ops: field.optional("ops", |ops| ops.count(0, limits::CLIP_STEPS))?.unwrap_or(4),
        magnitude: field.optional("magnitude", level)?.unwrap_or(7.0),
        magnitude_std: field.optional("magnitudeStd", deviation)?.unwrap_or(0.5),
    }))
}
