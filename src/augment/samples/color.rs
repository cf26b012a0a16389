//! torchvision's colour jitter, in place.
//!
//! The steps are fused: all are applied to one chunk of the image while it is in cache. Contrast needs the mean of the
//! whole image, so each contrast step starts a new pass.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::hue::shift_hue;
use super::params::{ColorOperation, ColorStep};
use crate::base::buffer::InputOutput;
use crate::base::error::{Number, Result, fail};
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, TensorRef};
use crate::kernel::affine::widen_u8;
use crate::simd::{F32x4, F64x2, U8x16};

/// How many pixels are in working memory at a time.
const CHUNK: usize = 4096;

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
    let mut chunk = [0.0; CHUNK];
    for start in (0..image.count()).step_by(CHUNK) {
        let values = &mut chunk[..CHUNK.min(image.count() - start)];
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

/// Applies `steps` to a [checked](check) image that has this many channels and pixels.
pub fn adjust(
    mut steps: &[ColorStep],
    dtype: DType,
    [channels, pixels]: [usize; 2],
    image: &mut dyn InputOutput,
    scratch: &mut Scratch,
) -> Result<()> {
    let [bytes, planes, grays] = scratch.split([CHUNK, 3 * CHUNK * size_of::<f32>(), CHUNK * size_of::<f32>()])?;
    let (planes, grays): (&mut [F32x4], &mut [F32x4]) = (cast_slice_mut(planes), cast_slice_mut(grays));
    // The mean gray of the image as the last pass left it.
    let mut mean = None;
    while !steps.is_empty() {
        let known = usize::from(mean.is_some());
        let next_contrast = steps[known..].iter().position(|step| step.op == ColorOperation::Contrast);
        let (pass, later) = steps.split_at(next_contrast.map_or(steps.len(), |index| known + index));
        let mut total = 0.0;
        for start in (0..pixels).step_by(CHUNK) {
            let count = CHUNK.min(pixels - start);
            let vectors = count.next_multiple_of(size_of::<U8x16>()) / 4;
            let mut chunk = Chunk { planes: &mut planes[..channels * vectors], grays: &mut grays[..vectors], dtype };
            let offset = |channel: usize| (channel * pixels + start) * dtype.size();
            for (channel, plane) in chunk.planes.chunks_exact_mut(vectors).enumerate() {
                image.read(offset(channel), io_buffer(dtype, plane, bytes, count));
                widen(dtype, bytes, plane);
            }
            pass.iter().for_each(|step| chunk.apply(step, mean.unwrap_or_default()));
            if !later.is_empty() {
                chunk.compute_grays();
                total += cast_slice::<_, f32>(chunk.grays)[..count].iter().map(|&gray| f64::from(gray)).sum::<f64>();
            }
            for (channel, plane) in chunk.planes.chunks_exact_mut(vectors).enumerate() {
                narrow(dtype, plane, bytes);
                image.write(offset(channel), io_buffer(dtype, plane, bytes, count));
            }
        }
        mean = Some(total as f32 / pixels as f32);
        steps = later;
    }
    Ok(())
}

/// The buffer for `count` elements in the image's own type: `bytes` for uint8, or `plane` itself for floats.
fn io_buffer<'a>(dtype: DType, plane: &'a mut [F32x4], bytes: &'a mut [u8], count: usize) -> &'a mut [u8] {
    &mut (if dtype == DType::Uint8 { bytes } else { cast_slice_mut(plane) })[..count * dtype.size()]
}

fn widen(dtype: DType, bytes: &[u8], plane: &mut [F32x4]) {
    if dtype == DType::Uint8 {
        widen_u8(bytes, cast_slice_mut(plane));
    }
}

fn narrow(dtype: DType, plane: &[F32x4], bytes: &mut [u8]) {
    if dtype == DType::Uint8 {
        for (&[a, b, c, d], levels) in plane.as_chunks().0.iter().zip(cast_slice_mut(bytes)) {
            *levels = U8x16::narrow_i32([a.round(), b.round(), c.round(), d.round()]);
        }
    }
}

/// A chunk of pixels as floats. Those of a uint8 image run from 0 to 255, and are truncated to integers after each
/// step.
struct Chunk<'a> {
    /// One plane or three, each as long as `grays`.
    planes: &'a mut [F32x4],
    /// What the planes are blended with: black, the mean gray, or each pixel's gray.
    grays: &'a mut [F32x4],
    dtype: DType,
}

impl Chunk<'_> {
    fn apply(&mut self, &ColorStep { op, factor }: &ColorStep, mean: f32) {
        let is_uint8 = self.dtype == DType::Uint8;
        let is_gray = self.planes.len() == self.grays.len();
        match op {
            ColorOperation::Saturation | ColorOperation::Hue if is_gray => return,
            ColorOperation::Hue => return shift_hue(self.planes, factor as f32, is_uint8),
            ColorOperation::Brightness => self.grays.fill(F32x4::splat(0.0)),
            ColorOperation::Contrast => self.grays.fill(F32x4::splat(mean)),
            ColorOperation::Saturation => self.compute_grays(),
        }
        let (black, white) = (F32x4::splat(0.0), F32x4::splat(if is_uint8 { 255.0 } else { 1.0 }));
        for plane in self.planes.chunks_exact_mut(self.grays.len()) {
            for (value, &gray) in plane.iter_mut().zip(&*self.grays) {
                let blend = multiply_add(*value * F32x4::splat(factor as f32), gray, (1.0 - factor) as f32);
                let blend = blend.max(black).min(white);
                *value = if is_uint8 { blend.trunc() } else { blend };
            }
        }
    }

    fn compute_grays(&mut self) {
        let len = self.grays.len();
        if self.planes.len() == len {
            return self.grays.copy_from_slice(self.planes);
        }
        for (index, gray) in self.grays.iter_mut().enumerate() {
            let [red, green, blue] = [self.planes[index], self.planes[len + index], self.planes[2 * len + index]];
            let sum = multiply_add(multiply_add(red * F32x4::splat(0.2989), green, 0.587), blue, 0.114);
            *gray = if self.dtype == DType::Uint8 { sum.trunc() } else { sum };
        }
    }
}

/// A fused `sum + value * weight`, as in torch's `add` with an `alpha`. Wasm has no FMA instruction, so it is emulated
/// in float64.
#[inline(always)]
fn multiply_add(sum: F32x4, value: F32x4, weight: f32) -> F32x4 {
    let [sums, values]: [[[f32; 2]; 2]; 2] = cast([sum, value]);
    let half = |i: usize| (F64x2::widen(sums[i]) + F64x2::widen(values[i]) * F64x2::splat(weight.into())).narrow();
    cast([half(0), half(1)])
}
