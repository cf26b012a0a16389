//! The tensor that is resampled, and the shape and the type of the result.

use super::sink::Store;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::check_room;
use crate::base::tensor::{DType, Dims, TensorRef, element_count};
use crate::kernel::weights::Filter;

/// Refuses unless the tables of the widest filter can be allocated, for sizes that are within the limits.
pub fn check_room_for_tables(input: Size, output: Size) -> Result<()> {
    /// An upper bound for each row and column of the input and of the output.
    const TABLE_BYTES: usize = 64;
    check_room((TABLE_BYTES * (input.width + input.height + output.width + output.height)) as u64)
}

/// The input and the output of a resampling, which the separable and the warped method share.
pub(crate) struct Job<'a> {
    pub tensor: TensorRef<'a>,
    pub input: Size,
    /// The outputs that the result holds, which may be a window of a larger plane.
    pub output: Rect,
    pub dims: Vec<usize>,
    /// The input planes that are reduced to one output plane: the classes of an argmax, and else 1.
    pub classes: usize,
    pub store: Store,
    /// Whether elements are copied by a nearest filter, with no conversion to float32.
    pub is_copy: bool,
    /// The bytes of the fill value, for outputs that map outside the input.
    pub fill: [u8; 8],
}

impl<'a> Job<'a> {
    pub fn new(tensor: &TensorRef<'a>, output: Rect, filter: Filter, store: Store, fill: f64) -> Result<Self> {
        let (name, shown) = (tensor.name, Dims(tensor.dims));
        let &[ref outer @ .., height @ (1..), width @ (1..)] = tensor.dims else {
            fail!(InvalidArgument, "{name} must be [..., height, width] with at least one pixel, but is {shown}");
        };
        if height.max(width) > limits::SIDE {
            fail!(TooLarge, "{name} is {shown}, past the limit of {} a side", limits::SIDE);
        }
        let (outer, classes) = match (store, outer) {
            (Store::Argmax, &[ref outer @ .., classes @ (1..)]) => {
                Store::check_classes(name, classes)?;
                (outer, classes)
            }
            (Store::Argmax, _) => {
                fail!(InvalidArgument, "{name} must be [..., classes, height, width] for an argmax, but is {shown}")
            }
            _ => (outer, 1),
        };
        store.check()?;
        let dims = [outer, &[output.height, output.width]].concat();
        element_count(&dims, store.dtype())?;
        check_room_for_tables(Size { width, height }, output.size())?;
        let is_copy = filter.is_nearest() && matches!(store, Store::Values(_));
        let (input, fill) = (Size { width, height }, store.dtype().element("fill", fill)?);
        Ok(Self { tensor: *tensor, input, output, dims, classes, store, is_copy, fill })
    }

    /// How many planes the output has.
    pub fn planes(&self) -> usize {
        self.dims[..self.dims.len() - 2].iter().product()
    }

    /// The type that the input is read as.
    pub fn working_dtype(&self) -> DType {
        if self.is_copy { self.store.dtype() } else { DType::Float32 }
    }

    /// Reads part of a row of one of the input's planes, as [`Self::working_dtype`].
    pub fn read(&self, plane: usize, x: usize, y: usize, into: &mut [u8]) {
        self.tensor.read_as(self.working_dtype(), (plane * self.input.height + y) * self.input.width + x, into);
    }

    /// The index of an output in the result.
    pub fn index(&self, plane: usize, x: usize, y: usize) -> usize {
        self.plane_start(plane) + (y - self.output.y) * self.output.width + (x - self.output.x)
    }

    /// The index in the result of a plane's first output.
    pub fn plane_start(&self, plane: usize) -> usize {
        plane * self.output.height * self.output.width
    }
}
