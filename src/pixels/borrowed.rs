//! A picture together with its bytes.

use std::borrow::Cow;

use ndarray::{Array3, ArrayView, ArrayView2, ArrayView3, ArrayView4, Axis, Dimension};

use super::format::{Matrix, PixelFormat};
use super::picture::{Picture, Plane};
use crate::base::array::in_row_major_order;
use crate::base::checks::check_length;
use crate::base::error::{Error, Result, fail};
use crate::base::geometry::{Orientation, Size};
use crate::base::limits;
use crate::base::tensor::{DType, element_count};

/// A picture over borrowed bytes.
///
/// An array of `[H, W, C]` is grey, RGB or RGBA by its channels, and one of `[H, W]` is grey. It is copied only if its
/// elements are not in row-major order.
///
/// ```
/// use tensorprep::ndarray::Array3;
/// use tensorprep::{Matrix, Orientation, PixelFormat, Pixels, Size};
///
/// let photo = Array3::<u8>::zeros((480, 640, 3));
/// assert_eq!(Pixels::try_from(photo.view())?.size(), Size::new(640, 480));
///
/// let camera = vec![128; 640 * 480 * 3 / 2];
/// let frame = Pixels::new(&camera, Size::new(640, 480), PixelFormat::NV12)?
///     .with_yuv(Matrix::Bt601, false)
///     .oriented(Orientation::new(1, false));
/// assert_eq!(frame.size(), Size::new(480, 640));
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone)]
pub struct Pixels<'a> {
    pub(crate) picture: Picture,
    pub(crate) data: Cow<'a, [u8]>,
}

impl<'a> Pixels<'a> {
    /// Tightly packed planes, which must fill `data`. YUV is assumed to be BT.709 in limited range.
    pub fn new(data: &'a [u8], size: Size, format: PixelFormat) -> Result<Self> {
        Ok(Self { picture: Picture::new(size, format)?.stored_in(data.len(), None)?, data: data.into() })
    }

    /// Planes at any offset in `data`, and with any row stride.
    ///
    /// ```
    /// use tensorprep::{PixelFormat, Pixels, Plane, Size};
    ///
    /// let padded_rows = [1, 2, 3, 0, 4, 5, 6, 0];
    /// Pixels::with_planes(&padded_rows, Size::new(3, 2), PixelFormat::GRAY, &[Plane { offset: 0, stride: 4 }])?;
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn with_planes(data: &'a [u8], size: Size, format: PixelFormat, planes: &[Plane]) -> Result<Self> {
        Ok(Self { picture: Picture::new(size, format)?.stored_in(data.len(), Some(planes))?, data: data.into() })
    }

    /// The frames of an array of `[T, H, W, C]`.
    ///
    /// ```
    /// use tensorprep::Pixels;
    /// use tensorprep::ndarray::Array4;
    ///
    /// let clip = Array4::<u8>::zeros((16, 90, 160, 3));
    /// assert_eq!(Pixels::frames_of(clip.view())?.len(), 16);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn frames_of(clip: ArrayView4<'a, u8>) -> Result<Vec<Self>> {
        check_length("clip", clip.len_of(Axis(0)), 1, limits::BATCH)?;
        if PixelFormat::with_channels(clip.len_of(Axis(3))).is_none() {
            fail!(InvalidArgument, "`clip` must be [T, H, W, C] with 1, 3 or 4 channels, but is {:?}", clip.shape());
        }
        element_count(clip.shape(), DType::Uint8)?;
        clip.into_outer_iter().map(Self::try_from).collect()
    }

    /// Sets the YUV matrix and range. In `full_range`, samples use all of 0..255.
    #[must_use]
    pub fn with_yuv(self, matrix: Matrix, full_range: bool) -> Self {
        Self { picture: self.picture.with_yuv(matrix, full_range), ..self }
    }

    /// Sets the rotation and flip that make the picture upright.
    #[must_use]
    pub fn oriented(self, orientation: Orientation) -> Self {
        Self { picture: self.picture.oriented(orientation), ..self }
    }

    /// The upright size.
    pub fn size(&self) -> Size {
        self.picture.display_size()
    }

    fn from_view<D: Dimension>(view: ArrayView<'a, u8, D>, size: Size, format: PixelFormat) -> Result<Self> {
        let picture = Picture::new(size, format)?.stored_in(view.len(), None)?;
        let data = match view.to_slice() {
            Some(in_order) => Cow::Borrowed(in_order),
            None => Cow::Owned(in_row_major_order(&view)?.into_raw_vec_and_offset().0),
        };
        Ok(Self { picture, data })
    }
}

impl<'a> TryFrom<ArrayView3<'a, u8>> for Pixels<'a> {
    type Error = Error;

    fn try_from(image: ArrayView3<'a, u8>) -> Result<Self> {
        let (height, width, channels) = image.dim();
        let Some(format) = PixelFormat::with_channels(channels) else {
            fail!(InvalidArgument, "`image` must be [H, W, C] with 1, 3 or 4 channels, but is {:?}", image.shape());
        };
        Self::from_view(image, Size { width, height }, format)
    }
}

impl<'a> TryFrom<&'a Array3<u8>> for Pixels<'a> {
    type Error = Error;

    fn try_from(image: &'a Array3<u8>) -> Result<Self> {
        image.view().try_into()
    }
}

impl<'a> TryFrom<ArrayView2<'a, u8>> for Pixels<'a> {
    type Error = Error;

    fn try_from(image: ArrayView2<'a, u8>) -> Result<Self> {
        Self::from_view(image, Size::new(image.ncols(), image.nrows()), PixelFormat::GRAY)
    }
}

impl std::fmt::Debug for Pixels<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pixels").field("picture", &self.picture).finish_non_exhaustive()
    }
}
