//! Element types, and tensors that are read in pieces.

use std::fmt;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::f16;

use crate::base::buffer::{Buffer, Input, check_byte_len};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;

named_enum! {
    /// An element type, named as ONNX Runtime names it. A bool is a byte that is 0 or 1.
    #[expect(missing_docs, reason = "the names say it all")]
    pub enum DType {
        Float16 = "float16",
        Float32 = "float32",
        Float64 = "float64",
        Int8 = "int8",
        Int16 = "int16",
        Int32 = "int32",
        Int64 = "int64",
        Uint8 = "uint8",
        Uint16 = "uint16",
        Uint32 = "uint32",
        Uint64 = "uint64",
        Bool = "bool",
    }
}

/// Whether `value` equals `nodata`, where NaN equals NaN.
#[inline(always)]
pub(crate) fn is_nodata(value: f64, nodata: f64) -> bool {
    value == nodata || (nodata.is_nan() && value.is_nan())
}

/// The substitute for a valid result that equals `nodata`: the adjacent float in the direction of `towards`, as in
/// GDAL. It is never subnormal, since a runtime may flush those to 0.
pub(crate) fn next_after_nodata(nodata: f32, towards: f32) -> f32 {
    if nodata <= towards {
        nodata.next_up().max(nodata + f32::MIN_POSITIVE)
    } else {
        nodata.next_down().min(nodata - f32::MIN_POSITIVE)
    }
}

impl DType {
    /// The size of an element in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Bool => 1,
            Self::Float16 | Self::Int16 | Self::Uint16 => 2,
            Self::Float32 | Self::Int32 | Self::Uint32 => 4,
            Self::Float64 | Self::Int64 | Self::Uint64 => 8,
        }
    }

    /// Whether models use this type for class labels, which must not be interpolated.
    pub fn is_for_labels(self) -> bool {
        matches!(self, Self::Int32 | Self::Int64)
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    /// Rounds a sentinel such as -3.4e38 to this type if it is a float type, so that it equals the stored elements.
    pub(crate) fn as_stored(self, value: f64) -> f64 {
        match self {
            Self::Float16 => f16::from_f32(value as f32).to_f64(),
            Self::Float32 => f64::from(value as f32),
            _ => value,
        }
    }

    /// Converts elements of this type to f64. `bytes` must be aligned for the type.
    fn decode(self, bytes: &[u8], into: &mut [f64]) {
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

    /// Converts f64 to this type. Integer types round half to even and saturate, and NaN becomes 0.
    fn encode(self, values: &[f64], into: &mut [u8]) {
        fn each<T: Pod>(values: &[f64], into: &mut [u8], convert: impl Fn(f64) -> T) {
            for (slot, &value) in cast_slice_mut(into).iter_mut().zip(values) {
                *slot = convert(value);
            }
        }
        match self {
            Self::Float16 => each(values, into, f16::from_f64),
            Self::Float32 => each(values, into, |value| value as f32),
            Self::Float64 => each(values, into, |value| value),
            Self::Int8 => each(values, into, |value| value.round_ties_even() as i8),
            Self::Int16 => each(values, into, |value| value.round_ties_even() as i16),
            Self::Int32 => each(values, into, |value| value.round_ties_even() as i32),
            Self::Int64 => each(values, into, |value| value.round_ties_even() as i64),
            Self::Uint8 => each(values, into, |value| value.round_ties_even() as u8),
            Self::Uint16 => each(values, into, |value| value.round_ties_even() as u16),
            Self::Uint32 => each(values, into, |value| value.round_ties_even() as u32),
            Self::Uint64 => each(values, into, |value| value.round_ties_even() as u64),
            Self::Bool => each(values, into, |value| u8::from(value.abs() > 0.5)),
        }
    }

    /// Converts elements of this type to those of another, as many as `into` holds.
    pub(crate) fn convert(self, from: &[u8], to: Self, into: &mut [u8]) {
        let mut values = [0.0; 64];
        for (from, into) in from.chunks(values.len() * self.size()).zip(into.chunks_mut(values.len() * to.size())) {
            self.decode(from, &mut values);
            to.encode(&values, into);
        }
    }

    /// `value` as an element, in the first bytes of the result. An integer type must hold it exactly.
    pub(crate) fn element(self, name: &str, value: f64) -> Result<[u8; 8]> {
        let (mut element, mut held) = (0_u64, [0.0]);
        let bytes = &mut bytemuck::bytes_of_mut(&mut element)[..self.size()];
        self.encode(&[value], bytes);
        self.decode(bytes, &mut held);
        if held != [value] && !self.is_float() {
            fail!(InvalidArgument, "`{name}` must be a value that {self} holds, but is {}", Number(value));
        }
        Ok(element.to_ne_bytes())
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
pub fn element_count(dims: &[usize], dtype: DType) -> Result<usize> {
    // Empty axes count as 1 here, so that no partial product of accepted dims can overflow.
    let bytes = dims.iter().try_fold(dtype.size(), |product, &len| product.checked_mul(len.max(1)));
    if bytes.is_none_or(|bytes| bytes > limits::BYTES) {
        fail!(TooLarge, "a {dtype} tensor of {} is past the limit of {} bytes", Dims(dims), limits::BYTES);
    }
    Ok(dims.iter().product())
}

/// Refuses more axes than [`limits::RANK`].
pub fn check_rank(name: &str, rank: usize) -> Result<()> {
    if rank > limits::RANK {
        fail!(TooLarge, "{name} has {rank} axes, past the limit of {}", limits::RANK);
    }
    Ok(())
}

/// A borrowed view of a row-major tensor, whose bytes are read on demand.
#[derive(Clone, Copy)]
pub struct TensorRef<'a> {
    pub(crate) name: &'a str,
    pub(crate) dtype: DType,
    pub(crate) dims: &'a [usize],
    pub(crate) data: &'a dyn Input,
}

impl<'a> TensorRef<'a> {
    /// Checks that `data` holds exactly the elements of `dims`. Errors call the tensor `name`.
    pub fn new(name: &'a str, dtype: DType, dims: &'a [usize], data: &'a dyn Input) -> Result<Self> {
        check_rank(name, dims.len())?;
        let (count, given) = (element_count(dims, dtype)?, data.byte_len() / dtype.size());
        if count * dtype.size() != data.byte_len() {
            fail!(InvalidArgument, "{name}.data has {given} elements, but dims {} need {count}", Dims(dims));
        }
        Ok(Self { name, dtype, dims, data })
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The length of each axis.
    pub fn dims(&self) -> &'a [usize] {
        self.dims
    }

    pub(crate) fn count(&self) -> usize {
        self.dims.iter().product()
    }

    /// Refuses a picture that should be channels-first, `[..., C, H, W]`, but looks channels-last.
    pub fn check_channels_first(&self) -> Result<()> {
        // A last axis of 3 is probably RGB. Other lengths are weaker evidence, so they also need more bands than most
        // sensors have, and a shape unlike that of a hyperspectral patch.
        let is_channels_last = match *self.dims {
            [.., bands, height, 3] => bands > 4 && height > 3,
            [.., bands, height, width] => bands > 15 && width < 16 && height > 2 * width.max(2),
            _ => false,
        };
        if is_channels_last {
            let (name, dims) = (self.name, Dims(self.dims));
            fail!(InvalidArgument, "{name}.dims must be [C, H, W], but {dims} looks like [H, W, C]; transpose it");
        }
        Ok(())
    }

    /// Requires an `output` with room for a float32 for each element.
    pub(crate) fn check_float32_output(&self, output: &dyn Buffer) -> Result<()> {
        check_byte_len("output", output, element_count(self.dims, DType::Float32)? * size_of::<f32>())
    }

    /// Reads elements from index `start`, converted to `dtype`. `into` must be aligned for that type.
    pub(crate) fn read_as(&self, dtype: DType, start: usize, into: &mut [u8]) {
        if dtype == self.dtype {
            return self.data.read(start * dtype.size(), into);
        }
        let mut staging = [0_u64; 512];
        let (size, piece) = (self.dtype.size(), size_of_val(&staging) / self.dtype.size());
        for (index, into) in into.chunks_mut(piece * dtype.size()).enumerate() {
            let bytes = &mut bytemuck::bytes_of_mut(&mut staging)[..into.len() / dtype.size() * size];
            self.data.read((start + index * piece) * size, bytes);
            self.dtype.convert(bytes, dtype, into);
        }
    }

    /// Reads elements from index `start` as f64.
    pub(crate) fn read(&self, start: usize, into: &mut [f64]) {
        let mut staging = [0u64; 1024];
        let (size, piece) = (self.dtype.size(), size_of_val(&staging) / self.dtype.size());
        for (index, into) in into.chunks_mut(piece).enumerate() {
            let bytes = &mut bytemuck::bytes_of_mut(&mut staging)[..into.len() * size];
            self.data.read((start + index * piece) * size, bytes);
            self.dtype.decode(bytes, into);
        }
    }
}
