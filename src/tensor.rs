//! Element types, and tensors that are read in pieces.

use std::fmt;

use bytemuck::{Pod, cast_slice};
use half::f16;

use crate::buffer::Input;
use crate::data::Field;
use crate::error::{Result, fail};
use crate::limits;

/// An element type, named as ONNX Runtime names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum DType {
    Float16,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Bool,
}

impl DType {
    const NAMES: &str = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool";

    /// Reads a type's name.
    pub fn read(field: &Field) -> Result<Self> {
        use DType::*;
        field.choice(
            Self::NAMES,
            &[Float16, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Bool],
        )
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::NAMES.split(' ').nth(self as usize).unwrap_or_default()
    }

    /// Bytes an element.
    pub fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Bool => 1,
            Self::Float16 | Self::Int16 | Self::Uint16 => 2,
            Self::Float32 | Self::Int32 | Self::Uint32 => 4,
            Self::Float64 | Self::Int64 | Self::Uint64 => 8,
        }
    }

    /// Converts elements of this type, which `bytes` must be aligned for.
    #[inline(never)]
    pub fn decode(self, bytes: &[u8], into: &mut [f64]) {
        fn each<T: Pod>(bytes: &[u8], into: &mut [f64], convert: impl Fn(T) -> f64) {
            for (slot, &value) in into.iter_mut().zip(cast_slice(bytes)) {
                *slot = convert(value);
            }
        }
        match self {
            Self::Float16 => each(bytes, into, f16::to_f64),
            Self::Float32 => each::<f32>(bytes, into, f64::from),
            Self::Float64 => each::<f64>(bytes, into, f64::from),
            Self::Int8 => each::<i8>(bytes, into, f64::from),
            Self::Int16 => each::<i16>(bytes, into, f64::from),
            Self::Int32 => each::<i32>(bytes, into, f64::from),
            Self::Int64 => each(bytes, into, |value: i64| value as f64),
            Self::Uint8 | Self::Bool => each::<u8>(bytes, into, f64::from),
            Self::Uint16 => each::<u16>(bytes, into, f64::from),
            Self::Uint32 => each::<u32>(bytes, into, f64::from),
            Self::Uint64 => each(bytes, into, |value: u64| value as f64),
        }
    }
}

/// Displays dims as `[1, 3, 224, 224]`.
pub struct Dims<'a>(pub &'a [usize]);

impl fmt::Display for Dims<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (axis, len) in self.0.iter().enumerate() {
            write!(f, "{}{len}", if axis == 0 { "" } else { ", " })?;
        }
        f.write_str("]")
    }
}

/// The number of elements in a tensor of `dims`, which must be within [`limits::BYTES`].
#[inline(never)]
pub fn element_count(dims: &[usize], dtype: DType) -> Result<usize> {
    // Empty axes count as 1 here, so that no partial product of accepted dims can overflow.
    let bytes = dims.iter().try_fold(dtype.size(), |product, &len| product.checked_mul(len.max(1)));
    if bytes.is_none_or(|bytes| bytes > limits::BYTES) {
        fail!(TooLarge, "a {} tensor of {} is past the limit of {} bytes", dtype.name(), Dims(dims), limits::BYTES);
    }
    Ok(dims.iter().product())
}

/// A caller's tensor, whose elements stay where they are.
pub struct Tensor<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// The element type.
    pub dtype: DType,
    /// The length of each axis.
    pub dims: Vec<usize>,
    /// The elements, in row-major order.
    pub data: &'a dyn Input,
}

impl<'a> Tensor<'a> {
    /// Reads `type` and `dims`, and checks them against the `bytes` in `data`.
    pub fn new(name: &'a str, field: &Field, data: &'a dyn Input, bytes: usize) -> Result<Self> {
        let dtype = DType::read(&field.get("type"))?;
        let dims = field.get("dims").items(limits::RANK, |len| len.count(0, limits::BYTES))?;
        let (len, given) = (element_count(&dims, dtype)?, bytes / dtype.size());
        if len != given {
            fail!(InvalidArgument, "{name}.data has {given} elements, but dims {} need {len}", Dims(&dims));
        }
        Ok(Self { name, dtype, dims, data })
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.dims.iter().product()
    }

    /// Reads elements from index `start` as f64.
    pub fn read(&self, start: usize, into: &mut [f64]) {
        let mut staging = [0u64; 1024];
        let (size, piece) = (self.dtype.size(), size_of_val(&staging) / self.dtype.size());
        for (index, into) in into.chunks_mut(piece).enumerate() {
            let bytes = &mut bytemuck::bytes_of_mut(&mut staging)[..into.len() * size];
            self.data.read((start + index * piece) * size, bytes);
            self.dtype.decode(bytes, into);
        }
    }
}
