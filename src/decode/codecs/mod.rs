//! One adapter for each format's crate. The crates are pinned, since most do not promise Pillow's pixels.

mod bmp;
mod gif;
mod jpeg;
mod png;
mod pnm;
mod webp;

use std::fmt;

use super::file::File;
use super::header::{DecodeMode, Header};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;

/// The most bytes of one piece of metadata that are read.
const METADATA_BYTES: usize = 64 << 20;

/// A crate's error, or one of ours.
pub type CodecError = Box<dyn std::error::Error>;

type Opened<'a> = Result<(Header, Box<dyn Codec + 'a>), CodecError>;

pub trait Codec {
    /// Decodes one or more rows into `band`, which has room for [`Header::band_rows`], and gives their count.
    fn read(&mut self, band: &mut [u8]) -> Result<usize, CodecError>;
}

/// A codec that decodes all rows in one call.
struct Whole<F> {
    height: usize,
    decode: Option<F>,
}

impl<F: FnOnce(&mut [u8]) -> Result<(), CodecError>> Codec for Whole<F> {
    fn read(&mut self, band: &mut [u8]) -> Result<usize, CodecError> {
        self.decode.take().ok_or("it has failed before")?(band)?;
        Ok(self.height)
    }
}

fn whole<'a>(header: Header, decode: impl FnOnce(&mut [u8]) -> Result<(), CodecError> + 'a) -> Opened<'a> {
    let codec = Whole { height: header.size.height, decode: Some(decode) };
    Ok((header, Box::new(codec)))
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
    /// Baseline or progressive, with 8-bit samples.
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
