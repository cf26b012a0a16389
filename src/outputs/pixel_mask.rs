//! Which pixels of a padded batch are real.

use bytemuck::cast_slice;
use ndarray::Array3;

use super::mapping::Mapping;
use crate::base::array::array_filled_by;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::tensor::{DType, element_count};

/// A `[B, H, W]` mask that is 1 on real pixels and 0 on padding, as DETR takes it.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Mapping, Size, pixel_mask};
///
/// let padded = |source: Size| Mapping { size: Size::square(2), ..Mapping::of_resize(source, source) };
/// assert_eq!(pixel_mask(&[padded(Size::new(2, 1)), padded(Size::new(1, 2))])?, array![[[1, 1], [0, 0]], [[1, 0], [1, 0]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn pixel_mask(mappings: &[Mapping]) -> Result<Array3<i64>> {
    let mask = PixelMask::new(mappings)?;
    array_filled_by(mask.dims(), |output| mask.write(output))
}

/// A [`pixel_mask`] that is checked and ready to be written.
#[derive(Clone, Copy, Debug)]
pub struct PixelMask<'a> {
    mappings: &'a [Mapping],
    dims: [usize; 3],
}

impl<'a> PixelMask<'a> {
    /// For the mappings of one batch.
    pub fn new(mappings: &'a [Mapping]) -> Result<Self> {
        check_length("mappings", mappings.len(), 1, limits::BATCH)?;
        let size = mappings[0].size;
        for (index, mapping) in mappings.iter().enumerate() {
            mapping.check().map_err(|error| error.within(&format_args!("mappings[{index}]")))?;
            if mapping.size != size {
                fail!(
                    InvalidArgument,
                    "`mappings[{index}].size` is {}, but `mappings[0].size` is {size}",
                    mapping.size
                );
            }
        }
        let dims = [mappings.len(), size.height, size.width];
        element_count(&dims, DType::Int64)?;
        Ok(Self { mappings, dims })
    }

    /// `[B, H, W]`.
    pub fn dims(&self) -> [usize; 3] {
        self.dims
    }

    /// Writes the ones, as int64, to an output that starts as zeros.
    pub fn write(&self, output: &mut dyn Output) -> Result<()> {
        let [count, height, width] = self.dims;
        check_byte_len("output", output, count * height * width * size_of::<i64>())?;
        let ones = vec![1_i64; width];
        for (index, Mapping { content, .. }) in self.mappings.iter().enumerate() {
            for y in content.rows() {
                let start = (index * height + y) * width + content.x;
                output.write(start * size_of::<i64>(), cast_slice(&ones[..content.width]));
            }
        }
        Ok(())
    }
}
