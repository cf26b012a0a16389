//! Conversions between `ndarray`'s arrays and the crate's tensors and buffers.

use bytemuck::Pod;
use half::f16;
use ndarray::{Array, ArrayRef, Dimension, IntoDimension};

use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::tensor::{DType, TensorRef, check_rank, element_count};

/// A number that an array may hold: a float of 16, 32 or 64 bits, or an integer of 8 to 64.
pub trait Element: Pod + sealed::Sealed {
    /// This type as a value.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($type:ty: $dtype:ident),*) => {
        $(impl sealed::Sealed for $type {}

        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        })*
    };
}

elements!(f16: Float16, f32: Float32, f64: Float64, i8: Int8, i16: Int16, i32: Int32, i64: Int64);
elements!(u8: Uint8, u16: Uint16, u32: Uint32, u64: Uint64);

/// Calls `work` with an array as a tensor that errors call `name`. Only an array that is not C-contiguous is copied.
pub(crate) fn with_tensor<T: Element, D: Dimension, R>(
    name: &str,
    array: &ArrayRef<T, D>,
    work: impl FnOnce(&TensorRef) -> Result<R>,
) -> Result<R> {
    check_rank(name, array.ndim())?;
    let Some(elements) = array.as_slice() else {
        return with_tensor(name, &in_row_major_order(array)?, work);
    };
    work(&TensorRef::new(name, T::DTYPE, array.shape(), &elements)?)
}

/// A C-contiguous copy, unless it is past the limit or memory runs out.
pub(crate) fn in_row_major_order<T: Element, D: Dimension>(array: &ArrayRef<T, D>) -> Result<Array<T, D>> {
    let mut copy = new_array(array.raw_dim())?;
    copy.assign(array);
    Ok(copy)
}

/// An array of zeros, unless it is past the limit or memory runs out.
pub(crate) fn new_array<T: Element, D: Dimension>(shape: impl IntoDimension<Dim = D>) -> Result<Array<T, D>> {
    let shape = shape.into_dimension();
    let count = element_count(shape.slice(), T::DTYPE)?;
    match bytemuck::try_zeroed_vec(count).map(|zeros| Array::from_shape_vec(shape, zeros)) {
        Ok(Ok(array)) => Ok(array),
        _ => fail!(TooLarge, "out of memory: {count} elements of {} could not be allocated", T::DTYPE),
    }
}

/// Allocates an array, and has `write` fill its bytes.
pub(crate) fn array_filled_by<T: Element, D: Dimension>(
    shape: impl IntoDimension<Dim = D>,
    write: impl FnOnce(&mut dyn Output) -> Result<()>,
) -> Result<Array<T, D>> {
    let mut array = new_array(shape)?;
    write(&mut array.as_slice_mut().unwrap_or_default())?;
    Ok(array)
}

/// The same for `dims` whose length is the rank of `D`.
pub(crate) fn shaped_array<T: Element, D: Dimension>(
    dims: &[usize],
    write: impl FnOnce(&mut dyn Output) -> Result<()>,
) -> Result<Array<T, D>> {
    array_filled_by(shape_of::<D>(dims), write)
}

/// `dims` as a shape. Their length must be the rank of `D`.
pub(crate) fn shape_of<D: Dimension>(dims: &[usize]) -> D {
    let mut shape = D::zeros(dims.len());
    shape.slice_mut().copy_from_slice(dims);
    shape
}

/// Allocates a float32 array of the shape of `array`, and has `write` fill it from `array`.
#[cfg(feature = "scaling")]
pub(crate) fn mapped_array<T: Element, D: Dimension>(
    name: &str,
    array: &ArrayRef<T, D>,
    write: impl FnOnce(&TensorRef, &mut dyn Output) -> Result<()>,
) -> Result<Array<f32, D>> {
    // The result comes first, so that one past the limit is refused before the input is copied.
    array_filled_by(array.raw_dim(), |output| with_tensor(name, array, |input| write(input, output)))
}
