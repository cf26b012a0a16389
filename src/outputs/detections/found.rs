//! What a detector found, and the steps that its decoders share.

use ndarray::Array2;

use crate::base::error::{Result, fail};
use crate::base::memory::zeroed;
use crate::base::tensor::{Dims, TensorRef};
use crate::outputs::boxes::overlap::{Corners, corners_of};
use crate::outputs::coordinates::{CoordinateFormat, CoordinateUnits, ToSourceOptions, records_to_source};
use crate::outputs::indices::gathered;
use crate::outputs::mapping::Mapping;

/// The objects in a picture, by descending score. Each field has an item for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Detections {
    /// `x0, y0, x1, y1` in the source.
    pub boxes: Vec<[f32; 4]>,
    /// From 0 to 1.
    pub scores: Vec<f32>,
    /// The class.
    pub labels: Vec<u32>,
    /// Which of the model's candidates or queries it was.
    pub indices: Vec<u32>,
    /// The numbers that follow the class scores, as the model gave them: mask coefficients, keypoints or an angle. It
    /// has no columns if there are none.
    pub extras: Array2<f32>,
}

/// A model's boxes, each a centre and a size in the tensor.
pub(super) struct ModelBoxes(pub Vec<[f32; 4]>);

impl ModelBoxes {
    pub fn corners(&self, index: usize) -> Corners {
        corners_of(self.0[index])
    }

    /// A box that is not finite is no object, whatever its score.
    pub fn is_finite(&self, index: usize) -> bool {
        self.corners(index).iter().all(|corner| corner.is_finite())
    }

    /// The corners in the source of those at `indices`.
    pub fn to_source(
        &self,
        indices: &[u32],
        mapping: &Mapping,
        units: CoordinateUnits,
        clip: bool,
    ) -> Result<Vec<Corners>> {
        let mut records = gathered(indices, |index| self.corners(index).map(f64::from))?;
        let options = ToSourceOptions { format: CoordinateFormat::Xyxy, clip, units };
        records_to_source(mapping, records.as_flattened_mut(), 4, &options)?;
        let mut boxes = zeroed::<Corners>(indices.len())?;
        boxes.iter_mut().zip(records).for_each(|(corners, record)| *corners = record.map(|corner| corner as f32));
        Ok(boxes)
    }
}

/// The last `N` dims of one picture's output, which may lack its batch axis. `axes` names them for the error.
pub(super) fn dims_of_one_picture<const N: usize>(output: &TensorRef, axes: &str) -> Result<[usize; N]> {
    let (name, dims) = (output.name, Dims(output.dims));
    match output.dims.split_last_chunk() {
        Some(([] | [1], &last)) => Ok(last),
        Some(([pictures], _)) => fail!(
            InvalidArgument,
            "{name}.dims must be [1, {axes}], but {dims} is a batch of {pictures}; unstack it, and decode each picture \
             with its own mapping"
        ),
        _ => fail!(InvalidArgument, "{name}.dims must be [1, {axes}], but is {dims}"),
    }
}
