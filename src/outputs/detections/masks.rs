//! Instance masks from prototypes, as YOLO and YOLACT predict them: each object's logits are a linear combination of a
//! few maps that all objects share.
//!
//! A mask is the float resampler run on a window of the source, over rows that are combined from the prototypes as they
//! are read. So it equals that window of the whole map.

use bytemuck::{Zeroable, cast, cast_slice};
use ndarray::{Array2, ArrayRef, Dimension};

use super::found::{Detections, dims_of_one_picture};
use crate::base::array::{Element, array_filled_by, with_tensor};
use crate::base::buffer::{Buffer, Input, Output};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::{Scratch, check_room, reserve, zeroed};
use crate::base::tensor::{DType, Dims, TensorRef};
use crate::base::transform::check_finite;
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::kernel::weights::Filter;
use crate::outputs::boxes::overlap::Corners;
use crate::outputs::mapping::Mapping;
use crate::outputs::maps::MapOptions;
use crate::outputs::plane::{floats_of, read_blocks};
use crate::outputs::resampler::Resampler;
use crate::outputs::sink::Store;
use crate::simd::{F32x4, unroll4};

/// The mask of one object, inside its box.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstanceMask {
    /// The pixels of the source whose indices lie in the box. It is empty if there are none.
    pub rect: Rect,
    /// For each of those, 1 on the object and else 0.
    pub mask: Array2<u8>,
}

/// A mask for each detection, from `prototypes` of `[1, coefficients, h, w]` and the coefficients in `found.extras`.
///
/// Each equals [`threshold_to_source`](crate::threshold_to_source) of the whole combined map at 0, cut to the box. Only
/// the cells that the box needs are computed.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Mapping, Rect, Size, YoloOptions, decode_yolo, instance_masks};
///
/// // One candidate: its box, its score, and a coefficient for the one prototype.
/// let (output, prototypes) = (array![[[2.0], [0.5], [2.0], [1.0], [0.9], [-1.0]]], array![[[[-1.0, 1.0]]]]);
/// let mapping = Mapping::of_resize(Size::new(4, 1), Size::new(4, 1));
/// let masks = instance_masks(&mapping, &prototypes, &decode_yolo(&mapping, &output, &YoloOptions::new(1))?)?;
/// assert_eq!((masks[0].rect, &masks[0].mask), (Rect::new(1, 0, 2, 1), &array![[1, 0]]));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn instance_masks<T: Element, D: Dimension>(
    mapping: &Mapping,
    prototypes: &ArrayRef<T, D>,
    found: &Detections,
) -> Result<Vec<InstanceMask>> {
    let (corners, dims) = (found.boxes.as_flattened(), [4 * found.boxes.len()]);
    let boxes = TensorRef::new("found.boxes", DType::Float32, &dims, &corners)?;
    let masks = with_tensor("prototypes", prototypes, |prototypes| {
        with_tensor("found.extras", &found.extras, |extras| InstanceMasks::new(mapping, prototypes, &boxes, extras))
    })?;
    check_room((masks.rects().len() * size_of::<InstanceMask>()) as u64)?;
    let scratch = &mut Scratch::default();
    let write = |(index, &rect): (usize, &Rect)| {
        let mask = array_filled_by((rect.height, rect.width), |output| masks.write(index, output, scratch))?;
        Ok(InstanceMask { rect, mask })
    };
    masks.rects().iter().enumerate().map(write).collect()
}

/// The results of [`instance_masks`], checked and ready to be written.
pub struct InstanceMasks {
    mapping: Mapping,
    /// The size of a prototype.
    size: Size,
    /// All prototypes, and a spare block so that a read of whole blocks may start anywhere.
    prototypes: Vec<Floats>,
    coefficients: Vec<f32>,
    rects: Vec<Rect>,
}

impl InstanceMasks {
    /// `boxes` has `x0, y0, x1, y1` in the source for each row of `coefficients`.
    pub fn new(mapping: &Mapping, prototypes: &TensorRef, boxes: &TensorRef, coefficients: &TensorRef) -> Result<Self> {
        mapping.checked_axes()?;
        let size = check_dims(prototypes, boxes, coefficients)?;
        let rects = rects_of(boxes, mapping.source)?;
        let len = if rects.is_empty() { 0 } else { prototypes.count() };
        let mut blocks = zeroed(len.div_ceil(BLOCK) + 1)?;
        read_blocks(prototypes, 0, len, &mut blocks);
        Ok(Self { mapping: *mapping, size, prototypes: blocks, coefficients: floats_of(coefficients)?, rects })
    }

    /// Where each mask lies in the source.
    pub fn rects(&self) -> &[Rect] {
        &self.rects
    }

    /// Writes mask `index` as uint8.
    pub fn write(&self, index: usize, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let Some(&rect) = self.rects.get(index) else { fail!(InvalidArgument, "there is no mask {index}") };
        if rect.size().area() == 0 {
            return Ok(());
        }
        let count = self.coefficients.len() / self.rects.len();
        let logits = Combination {
            prototypes: self.prototypes.as_flattened(),
            cells: self.size.area() as usize,
            coefficients: &self.coefficients[index * count..][..count],
        };
        let dims = [self.size.height, self.size.width];
        let logits = TensorRef::new("prototypes", DType::Float32, &dims, &logits)?;
        let options = MapOptions::new(Filter::Bilinear);
        Resampler::to_window(&self.mapping, &logits, &options, Store::Above(0.0), rect)?.write(output, scratch)
    }
}

/// The size of a prototype.
fn check_dims(prototypes: &TensorRef, boxes: &TensorRef, coefficients: &TensorRef) -> Result<Size> {
    let [planes, height, width] = dims_of_one_picture(prototypes, "coefficients, h, w")?;
    let (name, dims) = (coefficients.name, Dims(coefficients.dims));
    match *coefficients.dims {
        [count, _] if 4 * count as u64 != boxes.count() as u64 => {
            let numbers = boxes.count();
            fail!(
                InvalidArgument,
                "{} must have 4 numbers for each row of {name}, {dims}, but has {numbers}",
                boxes.name
            )
        }
        [count, columns] if columns == planes && prototypes.count() > 0 => {
            check_count(&"the number of masks", count, 0, limits::BATCH)?;
            check_count(&"the number of elements in the prototypes", prototypes.count(), 1, limits::NUMBERS)?;
            Ok(Size { width, height })
        }
        _ => fail!(
            InvalidArgument,
            "{} and {name} must be [1, coefficients, h, w] and [n, coefficients], but are {} and {dims}; the decoder \
             may have been given a wrong count of classes",
            prototypes.name,
            Dims(prototypes.dims)
        ),
    }
}

/// For each box, the pixels whose indices lie in it, which is how Ultralytics crops a mask.
fn rects_of(boxes: &TensorRef, source: Size) -> Result<Vec<Rect>> {
    let (corners, mut rects) = (floats_of::<Corners>(boxes)?, Vec::new());
    check_finite(&boxes.name, corners.as_flattened())?;
    reserve(&mut rects, corners.len())?;
    for [x0, y0, x1, y1] in corners {
        let pixels = |edges: [f32; 2], side: usize| edges.map(|edge| (edge.ceil() as usize).min(side));
        let ([left, right], [top, bottom]) = (pixels([x0, x1], source.width), pixels([y0, y1], source.height));
        rects.push(Rect::spanning(left..right.max(left), top..bottom.max(top)));
    }
    let bytes: u64 = rects.iter().map(|rect| rect.size().area()).sum();
    if bytes > limits::BYTES as u64 {
        fail!(TooLarge, "the masks have {bytes} bytes, past the limit of {}", limits::BYTES);
    }
    Ok(rects)
}

/// One object's logits as a float32 map, whose cells are computed as they are read.
struct Combination<'a> {
    prototypes: &'a [f32],
    /// The cells in one prototype.
    cells: usize,
    coefficients: &'a [f32],
}

impl Buffer for Combination<'_> {
    fn byte_len(&self) -> usize {
        self.cells * size_of::<f32>()
    }
}

impl Input for Combination<'_> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        for (first, into) in (offset / size_of::<f32>()..).step_by(BLOCK).zip(into.chunks_mut(size_of::<Floats>())) {
            let mut sums = [F32x4::zeroed(); 4];
            for (start, &coefficient) in (first..).step_by(self.cells).zip(self.coefficients) {
                let block: [F32x4; 4] = cast(self.prototypes[start..][..BLOCK].as_chunks::<BLOCK>().0[0]);
                unroll4(|i| sums[i] = sums[i] + block[i] * F32x4::splat(coefficient));
            }
            into.copy_from_slice(&cast_slice(&sums)[..into.len()]);
        }
    }
}
