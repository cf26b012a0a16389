//! The description of a picture: its size, format, orientation and memory layout.
//!
//! Coordinates come in three spaces. *Stored* ones index the buffer. *Upright* ones follow the orientation's rotation
//! and flip. *Display* ones also correct for pixels that are not square.

use super::format::{MAX_PLANES, Matrix, PixelFormat, Sampling};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::limits;

/// Where one plane of a picture lies in its buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plane {
    /// The first byte of the first row.
    pub offset: usize,
    /// Bytes from the start of one row to the start of the next.
    pub stride: usize,
}

/// Where a picture, or a rectangle of it, lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    /// The stored pixels that the buffer holds. It starts on a chroma sample.
    pub rect: Rect,
    /// The length of the buffer.
    pub bytes: usize,
    pub(crate) planes: [Plane; MAX_PLANES],
    plane_count: usize,
}

impl Storage {
    /// Where each of the format's planes lies.
    pub fn planes(&self) -> &[Plane] {
        &self.planes[..self.plane_count]
    }

    /// A tightly packed layout for `rect`. The offsets cannot overflow 32 bits: there are at most 2^28 pixels of 8
    /// bytes.
    pub(crate) fn tight(format: PixelFormat, rect: Rect) -> Self {
        let mut storage = Self { rect, bytes: 0, planes: Default::default(), plane_count: format.planes() };
        for plane in 0..format.planes() {
            let sampling = format.sampling(plane);
            let stride = sampling.row_bytes(rect.width);
            storage.planes[plane] = Plane { offset: storage.bytes, stride };
            storage.bytes += stride * sampling.rows(rect.height);
        }
        storage
    }

    /// The layout to ask a video decoder for when it copies out `rect`. Some refuse a partial chroma sample, so the
    /// size is rounded up to whole ones, which may take it a pixel past the picture.
    pub(crate) fn for_copy(format: PixelFormat, rect: Rect) -> Self {
        let Sampling { shift_x, shift_y, .. } = format.sampling(1);
        let (width, height) = (rect.width.next_multiple_of(1 << shift_x), rect.height.next_multiple_of(1 << shift_y));
        Self::tight(format, Rect { width, height, ..rect })
    }
}

/// A picture without its bytes.
///
/// Without [`Self::stored_in`], a plan's `storage` says which rectangle to copy from the decoder, and how to lay it out.
///
/// ```
/// use tensorprep::stream::Picture;
/// use tensorprep::{Orientation, PixelFormat, Size};
///
/// let portrait = Picture::new(Size::new(1280, 720), PixelFormat::NV12)?.oriented(Orientation::new(1, false));
/// assert_eq!(portrait.display_size(), Size::new(720, 1280));
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The size as it is stored.
    pub(crate) size: Size,
    pub(crate) format: PixelFormat,
    pub(crate) matrix: Matrix,
    pub(crate) full_range: bool,
    pub(crate) orientation: Orientation,
    /// The display size, if pixels are not square.
    stretched: Option<Size>,
    pub(crate) storage: Option<Storage>,
}

impl Picture {
    /// An upright picture with square pixels. YUV is assumed to be BT.709 in limited range.
    pub fn new(size: Size, format: PixelFormat) -> Result<Self> {
        size.check_picture(&"size")?;
        let (matrix, orientation) = (Matrix::default(), Orientation::default());
        Ok(Self { size, format, matrix, full_range: false, orientation, stretched: None, storage: None })
    }

    /// Sets the YUV matrix and range. In `full_range`, samples use all of 0..255.
    #[must_use]
    pub fn with_yuv(self, matrix: Matrix, full_range: bool) -> Self {
        Self { matrix, full_range, ..self }
    }

    /// Sets the rotation and flip that make the picture upright.
    #[must_use]
    pub fn oriented(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Sets the size at which the upright picture is shown, for pixels that are not square.
    pub fn shown_at(self, display: Size) -> Result<Self> {
        display.check_picture(&"display")?;
        Ok(Self { stretched: Some(display), ..self })
    }

    /// Places the picture in a buffer of `bytes`. Without `planes` they are tightly packed, and must fill it.
    pub fn stored_in(self, bytes: usize, planes: Option<&[Plane]>) -> Result<Self> {
        let Self { size, format, .. } = self;
        check_count(&"data", bytes, 0, limits::BYTES)?;
        let mut storage = Storage::tight(format, size.rect());
        match planes {
            None if bytes != storage.bytes => {
                fail!(InvalidArgument, "`data` has {bytes} bytes, but {size} {format} needs {}", storage.bytes)
            }
            Some(planes) if planes.len() != format.planes() => {
                fail!(InvalidArgument, "`planes` must be {} for {format}, but are {}", format.planes(), planes.len())
            }
            _ => storage.bytes = bytes,
        }
        for (index, &plane) in planes.unwrap_or_default().iter().enumerate() {
            let sampling = format.sampling(index);
            let row = sampling.row_bytes(size.width);
            check_count(&format_args!("planes[{index}].offset"), plane.offset, 0, limits::BYTES)?;
            check_count(&format_args!("planes[{index}].stride"), plane.stride, row, limits::BYTES)?;
            let end = (plane.offset + row) as u64 + plane.stride as u64 * (sampling.rows(size.height) - 1) as u64;
            if end > bytes as u64 {
                fail!(InvalidArgument, "`data` has {bytes} bytes, but `planes[{index}]` ends at byte {end}");
            }
            storage.planes[index] = plane;
        }
        Ok(Self { storage: Some(storage), ..self })
    }

    /// The upright size at which it is shown.
    pub fn display_size(&self) -> Size {
        self.stretched.unwrap_or(self.upright_size())
    }

    /// The size after the orientation is applied, with no correction for pixels that are not square.
    pub(crate) fn upright_size(&self) -> Size {
        self.orientation.turn(self.size)
    }

    /// Converts a rectangle from display to upright coordinates, rounding outwards.
    pub(crate) fn to_stored_pixels(self, [x, y]: [i32; 2], size: Size) -> ([i32; 2], Size) {
        let (stored, shown) = (self.upright_size(), self.display_size());
        let scale = |start: i32, len: usize, to: usize, from: usize| {
            let (start, to, from) = (i64::from(start), to as i64, from as i64);
            let (first, end) = ((start * to).div_euclid(from), ((start + len as i64) * to + from - 1).div_euclid(from));
            (first as i32, (end - first) as usize)
        };
        let ((x, width), (y, height)) =
            (scale(x, size.width, stored.width, shown.width), scale(y, size.height, stored.height, shown.height));
        ([x, y], Size { width, height })
    }

    /// The stored pixels to decode for a rectangle of the `upright` picture. They start on a chroma sample.
    pub(crate) fn stored_region(&self, upright: Rect) -> Rect {
        self.format.align(self.orientation.to_stored(upright, self.upright_size()))
    }

    /// The picture's own memory layout if it has one, or else the layout for copying out a stored `region`.
    pub(crate) fn storage_for(&self, region: Rect) -> Storage {
        self.storage.unwrap_or_else(|| Storage::for_copy(self.format, region))
    }
}
