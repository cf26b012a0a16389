//! torchvision's changes of colour, made in place.
//!
//! All steps are made on a piece of the image while it is in cache. Only a contrast needs the whole image first, for its
//! mean, so each contrast starts a new pass.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::hue::turn_hue;
use super::params::{ColorOperation, ColorStep};
use crate::buffer::InputOutput;
use crate::error::{Number, Result, fail};
use crate::kernel::linear::widen_levels;
use crate::memory::Scratch;
use crate::simd::{F32x4, F64x2, U8x16};
use crate::tensor::{DType, TensorRef};

/// How many pixels are in working memory at a time.
const PIECE: usize = 4096;

/// Refuses an image of `[..., C, H, W]` whose colours `steps` cannot change.
pub fn check(steps: &[ColorStep], image: &TensorRef) -> Result<()> {
    let (name, dtype, channels) = (image.name, image.dtype, image.dims[image.dims.len() - 3]);
    let has_colours = matches!(dtype, DType::Uint8 | DType::Float32) && matches!(channels, 1 | 3);
    if !steps.is_empty() && !has_colours {
        let rule = "1 or 3 channels of uint8, or of float32 from 0 to 1, for its colours to change";
        fail!(InvalidArgument, "{name} must have {rule}, but has {channels} of {dtype}");
    }
    Ok(())
}

/// Refuses floats that are not from 0 to 1, which `steps` would clamp.
pub fn check_range(steps: &[ColorStep], image: &TensorRef) -> Result<()> {
    /// A bicubic resize leaves values outside that range by less than this.
    const OVERSHOOT: f32 = 0.25;
    if steps.is_empty() || image.dtype != DType::Float32 {
        return Ok(());
    }
    let is_outside = |value: f32| (value - 0.5).abs() > 0.5 + OVERSHOOT;
    let mut piece = [0.0; PIECE];
    for start in (0..image.count()).step_by(PIECE) {
        let values = &mut piece[..PIECE.min(image.count() - start)];
        image.read_as(DType::Float32, start, cast_slice_mut(values));
        // With no early exit, this loop is vectorised.
        if values.iter().fold(false, |found, &value| found | is_outside(value)) {
            let index = values.iter().position(|&value| is_outside(value)).unwrap_or_default();
            fail!(
                InvalidArgument,
                "{}.data[{}] must be from 0 to 1 for its colours to change, but is {}; divide levels by 255, and \
                 normalise afterwards",
                image.name,
                start + index,
                Number(values[index].into())
            );
        }
    }
    Ok(())
}

/// Makes `steps` on a [checked](check) image that has this many channels and pixels.
pub fn adjust(
    mut steps: &[ColorStep],
    dtype: DType,
    [channels, pixels]: [usize; 2],
    image: &mut dyn InputOutput,
    scratch: &mut Scratch,
) -> Result<()> {
    let [bytes, planes, grays] = scratch.split([PIECE, 3 * PIECE * size_of::<f32>(), PIECE * size_of::<f32>()])?;
    let (planes, grays): (&mut [F32x4], &mut [F32x4]) = (cast_slice_mut(planes), cast_slice_mut(grays));
    // The mean gray of the image as the last pass left it.
    let mut mean = None;
    while !steps.is_empty() {
        let known = usize::from(mean.is_some());
        let next_contrast = steps[known..].iter().position(|step| step.op == ColorOperation::Contrast);
        let (pass, later) = steps.split_at(next_contrast.map_or(steps.len(), |index| known + index));
        let mut total = 0.0;
        for start in (0..pixels).step_by(PIECE) {
            let count = PIECE.min(pixels - start);
            let vectors = count.next_multiple_of(size_of::<U8x16>()) / 4;
            let mut piece = Piece { planes: &mut planes[..channels * vectors], grays: &mut grays[..vectors], dtype };
            let offset = |channel: usize| (channel * pixels + start) * dtype.size();
            for (channel, plane) in piece.planes.chunks_exact_mut(vectors).enumerate() {
                image.read(offset(channel), stored(dtype, plane, bytes, count));
                widen(dtype, bytes, plane);
            }
            pass.iter().for_each(|step| piece.change(step, mean.unwrap_or_default()));
            if !later.is_empty() {
                piece.find_grays();
                total += cast_slice::<_, f32>(piece.grays)[..count].iter().map(|&gray| f64::from(gray)).sum::<f64>();
            }
            for (channel, plane) in piece.planes.chunks_exact_mut(vectors).enumerate() {
                narrow(dtype, plane, bytes);
                image.write(offset(channel), stored(dtype, plane, bytes, count));
            }
        }
        mean = Some(total as f32 / pixels as f32);
        steps = later;
    }
    Ok(())
}

/// Where `count` elements lie as the image stores them. Floats need no staging.
fn stored<'a>(dtype: DType, plane: &'a mut [F32x4], bytes: &'a mut [u8], count: usize) -> &'a mut [u8] {
    &mut (if dtype == DType::Uint8 { bytes } else { cast_slice_mut(plane) })[..count * dtype.size()]
}

fn widen(dtype: DType, bytes: &[u8], plane: &mut [F32x4]) {
    if dtype == DType::Uint8 {
        widen_levels(bytes, cast_slice_mut(plane));
    }
}

fn narrow(dtype: DType, plane: &[F32x4], bytes: &mut [u8]) {
    if dtype == DType::Uint8 {
        for (&[a, b, c, d], levels) in plane.as_chunks().0.iter().zip(cast_slice_mut(bytes)) {
            *levels = U8x16::narrow_i32([a.round(), b.round(), c.round(), d.round()]);
        }
    }
}

/// Some pixels as floats. Those of a uint8 image run from 0 to 255, and are whole again after each step.
struct Piece<'a> {
    /// One plane or three, each as long as `grays`.
    planes: &'a mut [F32x4],
    /// What a blend is made with.
    grays: &'a mut [F32x4],
    dtype: DType,
}

impl Piece<'_> {
    fn change(&mut self, &ColorStep { op, factor }: &ColorStep, mean: f32) {
        let is_bytes = self.dtype == DType::Uint8;
        let is_gray = self.planes.len() == self.grays.len();
        match op {
            ColorOperation::Saturation | ColorOperation::Hue if is_gray => return,
            ColorOperation::Hue => return turn_hue(self.planes, factor as f32, is_bytes),
            ColorOperation::Brightness => self.grays.fill(F32x4::splat(0.0)),
            ColorOperation::Contrast => self.grays.fill(F32x4::splat(mean)),
            ColorOperation::Saturation => self.find_grays(),
        }
        let (black, white) = (F32x4::splat(0.0), F32x4::splat(if is_bytes { 255.0 } else { 1.0 }));
        for plane in self.planes.chunks_exact_mut(self.grays.len()) {
            for (value, &gray) in plane.iter_mut().zip(&*self.grays) {
                let blend = add_product(*value * F32x4::splat(factor as f32), gray, (1.0 - factor) as f32);
                let blend = blend.max(black).min(white);
                *value = if is_bytes { blend.trunc() } else { blend };
            }
        }
    }

    fn find_grays(&mut self) {
        let len = self.grays.len();
        if self.planes.len() == len {
            return self.grays.copy_from_slice(self.planes);
        }
        for (index, gray) in self.grays.iter_mut().enumerate() {
            let [red, green, blue] = [self.planes[index], self.planes[len + index], self.planes[2 * len + index]];
            let sum = add_product(add_product(red * F32x4::splat(0.2989), green, 0.587), blue, 0.114);
            *gray = if self.dtype == DType::Uint8 { sum.trunc() } else { sum };
        }
    }
}

/// `sum + value * weight` with the product unrounded, as in torch's `add` with an `alpha`. Wasm has no such instruction,
/// so it goes by way of float64.
#[inline(always)]
fn add_product(sum: F32x4, value: F32x4, weight: f32) -> F32x4 {
    let [sums, values]: [[[f32; 2]; 2]; 2] = cast([sum, value]);
    let half = |i: usize| (F64x2::widen(sums[i]) + F64x2::widen(values[i]) * F64x2::splat(weight.into())).narrow();
    cast([half(0), half(1)])
}
