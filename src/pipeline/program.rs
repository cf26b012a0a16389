//! A plan as plain words, for the compute shaders in `pkg-template/webgpu/shaders.ts` to apply.
//!
//! The words fill their `Program` struct in order; keep the two in step.

use super::encoding::Encoding;
use super::plan::{Outline, Request};
use super::spec::{Color, Spec};
use crate::data::Value;
use crate::error::{Result, fail};
use crate::geometry::Rect;
use crate::kernel::weights::{Arithmetic, Resampling, Table};
use crate::kernel::yuv;
use crate::pixels::{Arrangement, Format, Storage};
use crate::tensor::DType;

#[derive(Default)]
struct Words(Vec<i32>);

impl Words {
    #[inline(never)]
    fn put(&mut self, numbers: &[usize]) {
        self.0.extend(numbers.iter().map(|&number| number as i32));
    }

    fn rect(&mut self, rect: Rect) {
        self.put(&[rect.x, rect.y, rect.width, rect.height]);
    }

    /// Three words for each window, which say where its inputs and its weights start and how many there are, then the
    /// weights. `base` is where the variable part of the program begins.
    fn table(&mut self, table: &Table, base: usize) {
        let weights = self.0.len() - base + 3 * table.windows.len();
        for window in &table.windows {
            self.put(&[window.start as usize, weights + window.weights.start, window.weights.len()]);
        }
        self.0.extend_from_slice(&table.weights);
    }

    /// Where the samples of red, green, blue and alpha (or Y, U, V and alpha) lie in an uploaded buffer.
    fn components(&mut self, format: Format, storage: &Storage) {
        for component in 0..4 {
            let (plane, byte) = match format.arrangement {
                Arrangement::Gray => (0, 0),
                Arrangement::Packed { bgr: true, .. } if component < 3 => (0, 2 - component),
                Arrangement::Packed { .. } => (0, component),
                Arrangement::Yuv { interleaved: true, .. } if component == 2 => (1, 1),
                _ => (component, 0),
            };
            let (place, sampling) = (storage.planes[plane], format.sampling(plane));
            self.put(&[
                place.offset + byte,
                place.stride,
                sampling.bytes,
                sampling.shift_x.into(),
                sampling.shift_y.into(),
            ]);
        }
    }
}

/// The dims, the mapping, the words, and the grid and bytes of the first pass's results.
pub fn program(spec: &Spec, request: &Request) -> Result<Value> {
    let Outline { placement, resampling, roi, dims, mapping } = Outline::new(spec, request)?;
    let Resampling { horizontal, vertical, arithmetic, vertical_first } = resampling;
    let (picture, encoding) = (request.picture, Encoding::new(spec, 3));
    let is_yuv = match picture.format.arrangement {
        Arrangement::Yuv { bits: 9.., .. } => fail!(Unsupported, "the GPU takes uploaded samples of 8 bits only"),
        arrangement => matches!(arrangement, Arrangement::Yuv { .. }),
    };
    let (first, second) = if vertical_first { (&vertical, &horizontal) } else { (&horizontal, &vertical) };
    let (outputs, lines) = (first.windows.len(), second.reach());
    let (rule, scale) = match arithmetic {
        Arithmetic::Bytes => (0, 0.0),
        Arithmetic::Linear => (1, 0.0),
        Arithmetic::Exact => (2, 0.0),
        Arithmetic::Mean { scale } => (3, scale),
        Arithmetic::Float { round } => (if round { 4 } else { 5 }, 0.0),
    };

    let mut words = Words::default();
    words.put(&[0, rule, scale.to_bits() as usize, vertical_first.into(), first.shift as usize, second.shift as usize]);
    words.put(&[outputs, lines.start as usize, lines.len(), 3 * outputs + first.weights.len()]);
    words.put(&[placement.size.width, placement.size.height]);
    [roi, placement.content, placement.frame].into_iter().for_each(|rect| words.rect(rect));

    let over = spec.over.filter(|_| picture.format.alpha);
    words.put(&[(spec.color == Color::Gray).into(), over.is_some().into()]);
    words.put(&over.unwrap_or_default().map(usize::from));
    words.put(&[is_yuv.into()]);
    words.0.extend(yuv::coefficients(picture.matrix, picture.full_range));
    words.components(picture.format, &request.storage.unwrap_or_else(|| Storage::tight(picture.format, roi)));

    words.put(&[encoding.channels, encoding.interleaved.into(), spec.dtype.size()]);
    for channel in 0..3 {
        let affine = encoding.affine[channel];
        words.put(&[encoding.planes[channel]]);
        words.0.extend([encoding.pad[channel], encoding.fill[channel]].map(i32::from_le_bytes));
        words.0.extend([affine.divisor, affine.mean, affine.std].map(|value| value.to_bits() as i32));
        words.0.extend((0..256).map(|level| match spec.dtype {
            DType::Float32 => encoding.table::<i32>(channel)[level],
            DType::Float16 => encoding.table::<u16>(channel)[level].into(),
            _ => level as i32,
        }));
    }
    let base = words.0.len();
    words.table(first, base);
    words.table(second, base);

    let bytes_each = if arithmetic == Arithmetic::Bytes { 4.0 } else { 12.0 };
    Ok(Value::object([
        ("dims", Value::list(dims)),
        ("mapping", mapping.into()),
        ("words", Value::Words(words.0)),
        ("grid", Value::list([outputs, lines.len()])),
        ("betweenBytes", (outputs as f64 * lines.len() as f64 * bytes_each).into()),
    ]))
}
