//! Decoding a file in short steps, from the top row down.

use std::ops::Range;
use std::rc::Rc;

use super::codecs::{Codec, CodecError, FileFormat, Opening};
use super::file::File;
use super::header::{DecodeMode, Header};
use super::rgba::RgbaConverter;
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::limits;

/// About how many pixels one step delivers, of a file that is decoded whole.
const STEP_PIXELS: usize = 1 << 18;

/// A picture file that is being decoded.
///
/// Each `read` method does one short step and says whether it has finished, so that the caller can do other work
/// between steps. A baseline JPEG and a PNG that is not interlaced are decoded a few rows at a time, in constant memory.
/// The other kinds are decoded whole by the first step.
///
/// ```
/// use tensorprep::stream::{DecodeMode, ImageDecoder};
/// use tensorprep::{Rect, Size};
///
/// let file: &[u8] = b"P2 2 2 255  10 20  30 40";
/// let mut decoder = ImageDecoder::open("file", file, DecodeMode::Rgb)?;
/// assert_eq!(decoder.size(), Size::new(2, 2));
///
/// let (corner, mut rgba) = (Rect { x: 1, y: 0, width: 1, height: 1 }, vec![0_u8; 4]);
/// while !decoder.read_rgba(corner, &mut rgba)? {}
/// while !decoder.check_rest()? {}
/// assert_eq!(rgba, [20, 20, 20, 255]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct ImageDecoder<'a> {
    name: String,
    file: File<'a>,
    format: FileFormat,
    codec: Box<dyn Codec + 'a>,
    pub(super) mode: DecodeMode,
    pub(super) header: Header,
    converter: RgbaConverter,
    /// The row after the codec's latest band.
    band_end: usize,
    /// The first row that has not been delivered or skipped.
    next_row: usize,
    /// Whether the file is free of signs of damage, once that is known.
    is_intact: Option<bool>,
}

impl<'a> ImageDecoder<'a> {
    /// Reads the header of `file`, which errors call `name`. It refuses a size past the limits, and decodes no row.
    pub fn open(name: &str, file: impl Input + 'a, mode: DecodeMode) -> Result<Self> {
        Self::open_file(name, File::new(Rc::new(file)), mode)
    }

    fn open_file(name: &str, file: File<'a>, mode: DecodeMode) -> Result<Self> {
        if file.len() > limits::BYTES {
            fail!(TooLarge, "`{name}` has {} bytes, past the limit of {}", file.len(), limits::BYTES);
        }
        let start = file.bytes_at::<{ FileFormat::SIGNATURE_BYTES }>(0);
        let Some(format) = FileFormat::of(&start[..start.len().min(file.len())]) else {
            fail!(Unsupported, "`{name}` is not a JPEG, PNG, WebP, GIF, BMP or PNM file");
        };
        let (header, codec) =
            format.open(&Opening { name, file: &file, mode }).map_err(|cause| refusal(name, &file, format, cause))?;
        let converter = RgbaConverter::new(&header);
        let (name, is_intact) = (name.to_owned(), (!header.is_complete).then_some(false));
        Ok(Self { name, file, format, codec, mode, header, converter, band_end: 0, next_row: 0, is_intact })
    }

    /// The size as it is stored, before [`Self::orientation`].
    pub fn size(&self) -> Size {
        self.header.size
    }

    /// What makes the picture upright.
    pub fn orientation(&self) -> Orientation {
        self.header.orientation
    }

    /// Whether any pixel may be transparent.
    pub fn has_alpha(&self) -> bool {
        self.header.has_alpha()
    }

    /// The first stored row that can still be read.
    pub fn next_row(&self) -> usize {
        self.next_row
    }

    /// A step of writing the stored `rect` to `output`, as tightly packed RGBA. The rows above it are skipped. It
    /// writes no row before [`Self::next_row`].
    pub fn read_rgba(&mut self, rect: Rect, output: &mut dyn Output) -> Result<bool> {
        let size = self.size();
        if rect.x.saturating_add(rect.width) > size.width || rect.y.saturating_add(rect.height) > size.height {
            fail!(InvalidArgument, "`rect` must lie inside the picture of {size}");
        }
        let row_bytes = 4 * rect.width;
        check_byte_len("output", output, row_bytes * rect.height)?;
        let rows = self.advance(rect.rows().end)?;
        for y in rows.start.max(rect.y)..rows.end {
            output.write((y - rect.y) * row_bytes, self.rgba(y, rect.columns()));
        }
        Ok(self.next_row >= rect.rows().end)
    }

    /// A step of making sure that the file is not cut off or damaged in the rows that were not read. That decodes them
    /// only if the file lacks its format's ending, or has a wrong checksum.
    pub fn check_rest(&mut self) -> Result<bool> {
        let height = self.size().height;
        if self.is_intact.is_none() && self.next_row < height {
            self.is_intact = self.codec.verify_checksums();
        }
        Ok(match self.is_intact {
            Some(true) => true,
            Some(false) => self.advance(height)?.end == height,
            None => self.next_row == height,
        })
    }

    /// Moves on by one step, but not past row `end`. The rows that it gives can be read until the next call.
    pub(super) fn advance(&mut self, end: usize) -> Result<Range<usize>> {
        let start = self.next_row;
        if start >= end {
            return Ok(start..start);
        }
        if start == self.band_end {
            self.file.take_ran_out();
            self.band_end =
                self.codec.decode_band().map_err(|cause| refusal(&self.name, &self.file, self.format, cause))?;
        }
        self.next_row = end.min(self.band_end).min(start + STEP_PIXELS / self.size().width);
        Ok(start..self.next_row)
    }

    /// Row `y` as the codec gives it.
    pub(super) fn stored(&mut self, y: usize) -> &[u8] {
        self.codec.pixels(y, 0..self.header.size.width)
    }

    pub(super) fn rgba(&mut self, y: usize, columns: Range<usize>) -> &[u8] {
        self.converter.convert(self.codec.pixels(y, columns))
    }
}

impl std::fmt::Debug for ImageDecoder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ImageDecoder").field("format", &self.format).field("size", &self.size()).finish_non_exhaustive()
    }
}

/// Our own errors pass through, and a codec's becomes the cause of a decoding error.
fn refusal(name: &str, file: &File, format: FileFormat, cause: CodecError) -> Error {
    let fault = match cause.downcast::<Error>() {
        Ok(error) => return *error,
        Err(_) if file.take_ran_out() => format!("is cut off after {} bytes", file.len()),
        Err(cause) => format!("cannot be decoded: {}", cause.to_string().replace(['`', '"'], "").trim_end()),
    };
    Error::new(ErrorKind::Decode, format_args!("`{name}` is a {format} file that {fault}"))
}
