//! One adapter for each format's crate. The crates are pinned, since most do not promise Pillow's pixels.

mod bmp;
mod gif;
mod jpeg;
mod png;
mod pnm;
mod webp;

use std::fmt;
use std::ops::Range;

use super::file::File;
use super::header::{DecodeMode, Header};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::zeroed;

/// The most bytes of one piece of metadata that are read.
const METADATA_BYTES: usize = 64 << 20;

/// A crate's error, or one of ours.
pub type CodecError = Box<dyn std::error::Error>;

type Opened<'a> = Result<(Header, Box<dyn Codec + 'a>), CodecError>;

/// Gives a picture from the top down, a band of rows at a time.
pub trait Codec {
    /// Decodes the next band, and gives the index of the row after it.
    fn decode_band(&mut self) -> Result<usize, CodecError>;

    /// The samples of some pixels of row `y`, which is in the latest band.
    fn pixels(&mut self, y: usize, columns: Range<usize>) -> &[u8];

    /// A step of verifying the checksums that need no decoding, if the format has any. The last says whether all are right.
    fn verify_checksums(&mut self) -> Option<bool> {
        Some(true)
    }
}

/// A codec over a function that writes whole rows to a buffer, and gives their count.
struct Buffered<F> {
    read: F,
    pixel_bytes: usize,
    row_bytes: usize,
    band_height: usize,
    band: Vec<u8>,
    rows: Range<usize>,
}

impl<F: FnMut(&mut [u8]) -> Result<usize, CodecError>> Codec for Buffered<F> {
    fn decode_band(&mut self) -> Result<usize, CodecError> {
        if self.band.is_empty() {
            self.band = zeroed(self.band_height * self.row_bytes)?;
        }
        self.rows = self.rows.end..self.rows.end + (self.read)(&mut self.band)?;
        Ok(self.rows.end)
    }

    fn pixels(&mut self, y: usize, columns: Range<usize>) -> &[u8] {
        let row = &self.band[(y - self.rows.start) * self.row_bytes..];
        &row[columns.start * self.pixel_bytes..columns.end * self.pixel_bytes]
    }
}

/// A file that `read` decodes up to `band_height` rows of at a time.
fn in_bands<'a>(
    header: Header,
    band_height: usize,
    read: impl FnMut(&mut [u8]) -> Result<usize, CodecError> + 'a,
) -> Opened<'a> {
    let (pixel_bytes, row_bytes) = (header.pixel_bytes(), header.row_bytes());
    Ok((header, Box::new(Buffered { read, pixel_bytes, row_bytes, band_height, band: Vec::new(), rows: 0..0 })))
}

/// A file that is decoded in one call.
fn whole<'a>(header: Header, decode: impl FnOnce(&mut [u8]) -> Result<(), CodecError> + 'a) -> Opened<'a> {
    let (height, mut decode) = (header.size.height, Some(decode));
    in_bands(header, height, move |pixels| decode.take().ok_or("it has failed before")?(pixels).map(|()| height))
}

/// A file that is being opened.
pub struct Opening<'a, 'b> {
    pub name: &'b str,
    pub file: &'b File<'a>,
    pub mode: DecodeMode,
}

impl Opening<'_, '_> {
    /// Checks the size that a header declares. An adapter calls this before its crate allocates anything for rows.
    fn size(&self, width: u32, height: u32) -> Result<Size, CodecError> {
        let size = Size::new(width as usize, height as usize);
        if size.area() == 0 {
            return Err(format!("its size is {size}").into());
        }
        size.check_picture(&self.name)?;
        Ok(size)
    }

    /// Refuses a picture that cannot be streamed, if holding `bytes` for it is past the limit.
    fn check_held(&self, size: Size, bytes: u64) -> Result<()> {
        if bytes > limits::WORKING_BYTES as u64 {
            let (name, limit) = (self.name, limits::WORKING_BYTES);
            fail!(TooLarge, "`{name}` is {size}, and decoding it whole needs {bytes} bytes, past the limit of {limit}");
        }
        Ok(())
    }
}

/// The kinds of picture file that the crate decodes.
///
/// ```
/// use tensorprep::stream::FileFormat;
///
/// assert_eq!(FileFormat::of(b"GIF89a"), Some(FileFormat::Gif));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// Baseline, progressive or lossless, with 8-bit samples.
    Jpeg,
    /// Of an animated one, the default image.
    Png,
    /// Lossy or lossless. Of an animated one, the first frame.
    WebP,
    /// Its first frame.
    Gif,
    /// A Windows or OS/2 bitmap.
    Bmp,
    /// PBM, PGM or PPM, as text or binary.
    Pnm,
}

impl FileFormat {
    /// How many bytes [`Self::of`] looks at.
    pub const SIGNATURE_BYTES: usize = 12;

    /// The format of a file that begins with `start`.
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [b'B', b'M', ..] => Self::Bmp,
            [b'P', b'1'..=b'6', space, ..] if space.is_ascii_whitespace() => Self::Pnm,
            _ => return None,
        })
    }

    pub(super) fn open<'a>(self, opening: &Opening<'a, '_>) -> Opened<'a> {
        match self {
            Self::Jpeg => jpeg::open(opening),
            Self::Png => png::open(opening),
            Self::WebP => webp::open(opening),
            Self::Gif => gif::open(opening),
            Self::Bmp => bmp::open(opening),
            Self::Pnm => pnm::open(opening),
        }
    }
}

impl fmt::Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::WebP => "WebP",
            Self::Gif => "GIF",
            Self::Bmp => "BMP",
            Self::Pnm => "PNM",
        })
    }
}
