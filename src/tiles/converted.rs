//! Views that convert a tensor's elements to another type as they are read. Reads must be aligned for that type.

use std::array::from_fn;
use std::cell::Cell;

use bytemuck::{cast_slice, cast_slice_mut};

use super::pad_rows::PadElement;
use crate::base::buffer::{Buffer, Input};
use crate::base::error::Result;
use crate::base::tensor::{DType, TensorRef, element_count, is_nodata};

/// How many elements are converted at a time.
const CHUNK: usize = 4096;

/// The stored value that marks a missing pixel, and what takes its place.
#[derive(Clone, Copy)]
pub(super) struct Nodata {
    pub nodata: f64,
    pub fill: f32,
}

/// What each element that is not missing becomes.
#[derive(Clone, Copy)]
pub(super) enum Conversion {
    /// The value times a scale, rounded once from float64. That makes `1 / 255` equal torch's division by 255.
    Scale(f64),
    /// 1, whatever the value. With a `fill` of 0, that is a mask of the valid pixels.
    ValidMask,
}

/// A tensor's elements as the bytes of float32s.
pub(super) struct AsFloat32<'a> {
    tensor: &'a TensorRef<'a>,
    conversion: Conversion,
    missing: Option<Nodata>,
    /// A lookup table of the result for each uint8 value.
    table: [f32; 256],
}

impl<'a> AsFloat32<'a> {
    /// Fails if the tensor would be past the limit as float32.
    pub fn new(tensor: &'a TensorRef<'a>, conversion: Conversion, missing: Option<Nodata>) -> Result<Self> {
        element_count(tensor.dims, DType::Float32)?;
        let missing = missing.map(|missing| Nodata { nodata: tensor.dtype.as_stored(missing.nodata), ..missing });
        let mut floats = Self { tensor, conversion, missing, table: [0.0; 256] };
        if tensor.dtype == DType::Uint8 {
            let mut table = [0.0; 256];
            floats.convert(&from_fn::<_, 256, _>(|level| level as f64), &mut table);
            floats.table = table;
        }
        Ok(floats)
    }

    fn convert(&self, values: &[f64], into: &mut [f32]) {
        match self.conversion {
            Conversion::Scale(scale) => {
                into.iter_mut().zip(values).for_each(|(slot, value)| *slot = (value * scale) as f32)
            }
            Conversion::ValidMask => into.fill(1.0),
        }
        if let Some(Nodata { nodata, fill }) = self.missing {
            for (slot, &value) in into.iter_mut().zip(values) {
                if is_nodata(value, nodata) {
                    *slot = fill;
                }
            }
        }
    }
}

impl Buffer for AsFloat32<'_> {
    fn byte_len(&self) -> usize {
        self.tensor.count() * size_of::<f32>()
    }
}

impl Input for AsFloat32<'_> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        if let (DType::Float32, Conversion::Scale(1.0), None) = (self.tensor.dtype, self.conversion, self.missing) {
            return self.tensor.data.read(offset, into);
        }
        for (index, into) in cast_slice_mut::<_, f32>(into).chunks_mut(CHUNK).enumerate() {
            let start = offset / size_of::<f32>() + index * CHUNK;
            if self.tensor.dtype == DType::Uint8 {
                let levels = &mut [0; CHUNK][..into.len()];
                self.tensor.data.read(start, levels);
                for (slot, &mut level) in into.iter_mut().zip(levels) {
                    *slot = self.table[usize::from(level)];
                }
            } else {
                let values = &mut [0.0; CHUNK][..into.len()];
                self.tensor.read(start, values);
                self.convert(values, into);
            }
        }
    }
}

/// A mask's labels as the bytes of another type, which must hold each of them.
pub(super) struct AsLabels<'a> {
    mask: &'a TensorRef<'a>,
    dtype: DType,
    /// Reads cannot fail, so this records the failure.
    unrepresentable: Cell<Option<f64>>,
}

impl<'a> AsLabels<'a> {
    /// Fails if the mask would be past the limit as `dtype`.
    pub fn new(mask: &'a TensorRef<'a>, dtype: DType) -> Result<Self> {
        element_count(mask.dims, dtype)?;
        Ok(Self { mask, dtype, unrepresentable: Cell::new(None) })
    }

    /// A label among those read so far that the type cannot represent.
    pub fn unrepresentable(&self) -> Option<f64> {
        self.unrepresentable.get()
    }
}

impl Buffer for AsLabels<'_> {
    fn byte_len(&self) -> usize {
        self.mask.count() * self.dtype.size()
    }
}

impl Input for AsLabels<'_> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        if self.mask.dtype == self.dtype {
            return self.mask.data.read(offset, into);
        }
        // Labels come in runs, so each is checked only where it differs from the one before.
        let (size, mut checked) = (self.dtype.size(), 0.0);
        for (index, into) in into.chunks_mut(CHUNK * size).enumerate() {
            let labels = &mut [0.0; CHUNK][..into.len() / size];
            self.mask.read(offset / size + index * CHUNK, labels);
            for &label in &*labels {
                if label != checked && PadElement::of(label, self.dtype).is_none() {
                    return self.unrepresentable.set(Some(label));
                }
                checked = label;
            }
            DType::Float64.convert(cast_slice(labels), self.dtype, into);
        }
    }
}
