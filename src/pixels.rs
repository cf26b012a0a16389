//! Pixel formats, and where a picture's bytes lie in its buffer.

use crate::data::{Field, Kind};
use crate::error::{Result, fail};
use crate::geometry::{Orientation, Rect, Size};
use crate::limits;

/// The most planes in a format: Y, U, V and alpha.
pub const MAX_PLANES: usize = 4;

/// How samples are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// One plane of grey.
    Gray,
    /// One plane of interleaved colour.
    Packed {
        /// 3 or 4 bytes a pixel.
        bytes: usize,
        /// Blue comes first.
        bgr: bool,
    },
    /// A plane each of red, green and blue.
    Planar,
    /// Luma and chroma.
    Yuv {
        /// Chroma has half the columns (1) or all (0).
        shift_x: u8,
        /// Chroma has half the rows (1) or all (0).
        shift_y: u8,
        /// U and V share a plane.
        interleaved: bool,
        /// Bits a sample. Past 8, a sample is two bytes, little-endian.
        bits: u8,
    },
}

/// A pixel format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// How the colour is arranged.
    pub arrangement: Arrangement,
    /// A fourth byte or plane holds alpha.
    pub alpha: bool,
}

/// The sampling of one plane.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Bytes in one group of samples.
    pub bytes: usize,
    /// A group serves `1 << shift_x` columns.
    pub shift_x: u8,
    /// A row serves `1 << shift_y` rows.
    pub shift_y: u8,
}

impl Sampling {
    /// The bytes in a row of `width` pixels.
    pub fn row_bytes(self, width: usize) -> usize {
        width.div_ceil(1 << self.shift_x) * self.bytes
    }

    /// The rows that serve `height` rows of pixels.
    pub fn rows(self, height: usize) -> usize {
        height.div_ceil(1 << self.shift_y)
    }
}

impl Format {
    /// Looks up a `Pixels` format, or a `VideoPixelFormat` in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let packed = |bytes, bgr| Arrangement::Packed { bytes, bgr };
        let yuv = |shift_x, shift_y, interleaved, bits| Arrangement::Yuv { shift_x, shift_y, interleaved, bits };
        let (arrangement, alpha) = match name.as_bytes() {
            b"gray" => (Arrangement::Gray, false),
            b"rgb" | b"bgr" => (packed(3, name == "bgr"), false),
            [b'r', b'g', b'b', last @ (b'a' | b'x')] => (packed(4, false), *last == b'a'),
            [b'b', b'g', b'r', last @ (b'a' | b'x')] => (packed(4, true), *last == b'a'),
            b"nv12" => (yuv(1, 1, true, 8), false),
            [b'i', b'4', x, y, rest @ ..] => {
                let (shift_x, shift_y) = match [*x, *y] {
                    [b'2', b'0'] => (1, 1),
                    [b'2', b'2'] => (1, 0),
                    [b'4', b'4'] => (0, 0),
                    _ => return None,
                };
                let depth = rest.strip_prefix(b"a");
                let bits = match depth.unwrap_or(rest) {
                    b"" => 8,
                    b"p10" => 10,
                    b"p12" => 12,
                    _ => return None,
                };
                (yuv(shift_x, shift_y, false, bits), depth.is_some())
            }
            _ => return None,
        };
        Some(Self { arrangement, alpha })
    }

    /// How many planes there are.
    pub fn planes(self) -> usize {
        match self.arrangement {
            Arrangement::Gray | Arrangement::Packed { .. } => 1,
            Arrangement::Planar => 3,
            Arrangement::Yuv { interleaved, .. } => 3 - usize::from(interleaved) + usize::from(self.alpha),
        }
    }

    /// The sampling of a plane.
    pub fn sampling(self, plane: usize) -> Sampling {
        let full = |bytes| Sampling { bytes, shift_x: 0, shift_y: 0 };
        match self.arrangement {
            Arrangement::Gray | Arrangement::Planar => full(1),
            Arrangement::Packed { bytes, .. } => full(bytes),
            Arrangement::Yuv { shift_x, shift_y, interleaved, bits } => {
                let bytes = usize::from(bits.div_ceil(8));
                match plane {
                    1 | 2 => Sampling { bytes: bytes << usize::from(interleaved), shift_x, shift_y },
                    _ => full(bytes),
                }
            }
        }
    }

    /// Grows `rect` up and to the left until it starts on a chroma sample.
    pub fn align(self, rect: Rect) -> Rect {
        let Sampling { shift_x, shift_y, .. } = self.sampling(1);
        Rect::spanning(rect.x >> shift_x << shift_x..rect.columns().end, rect.y >> shift_y << shift_y..rect.rows().end)
    }
}

/// The matrix that turns YUV into RGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    /// Standard definition, and what Python's readers assume for untagged video.
    Bt601,
    /// High definition.
    Bt709,
    /// Ultra-high definition, with non-constant luminance.
    Bt2020,
}

/// All that decides how a picture's bytes turn into upright RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    /// The stored size.
    pub size: Size,
    /// The pixel format.
    pub format: Format,
    /// For YUV.
    pub matrix: Matrix,
    /// YUV uses all of 0..255.
    pub full_range: bool,
    /// How to turn it upright.
    pub orientation: Orientation,
    /// The upright size as shown, which differs from the upright size as stored where pixels are not square.
    pub display: Size,
}

impl Picture {
    /// An upright picture with square pixels.
    pub fn plain(size: Size, format: Format) -> Self {
        Self {
            size,
            format,
            matrix: Matrix::Bt709,
            full_range: false,
            orientation: Orientation::default(),
            display: size,
        }
    }

    /// Reads the description of a `Pixels` or a `VideoFrame`.
    pub fn read(field: &Field) -> Result<Self> {
        let size = Size::read_picture(field)?;
        let matrices = [Matrix::Bt709, Matrix::Bt601, Matrix::Bt2020];
        let turns = field.optional("turns", |turns| turns.integer(0, 3))?.unwrap_or(0);
        let orientation = Orientation::new(turns as u8, field.flag("flip", false)?);
        Ok(Self {
            size,
            format: read_format(field)?.0,
            matrix: field.choose("matrix", "bt709 bt601 bt2020", &matrices)?,
            full_range: field.flag("fullRange", false)?,
            orientation,
            display: field.optional("display", Size::read_picture)?.unwrap_or(orientation.turn(size)),
        })
    }

    /// The upright size in stored pixels.
    pub fn upright(&self) -> Size {
        self.orientation.turn(self.size)
    }
}

fn read_format(picture: &Field) -> Result<(Format, String)> {
    let channels =
        picture.optional("channels", |c| c.number_that("1, 3 or 4", |c| c == 1.0 || c == 3.0 || c == 4.0))?;
    let field = picture.get("format");
    let name = match (field.kind(), channels) {
        (Kind::Text(name), _) => name,
        (Kind::Absent, Some(1.0)) => "gray",
        (Kind::Absent, Some(3.0)) => "rgb",
        (Kind::Absent, _) => "rgba",
        _ => "",
    };
    let rule = "one of 'rgba', 'rgb', 'bgra', 'bgr', 'gray', 'i420', 'nv12'";
    let format = Format::named(name).ok_or_else(|| field.must_be(rule))?;
    if let Some(channels) = channels.map(|channels| channels as usize)
        && format.planes() == 1
        && channels != format.sampling(0).bytes
    {
        fail!(InvalidArgument, "{picture}.channels is {channels}, which disagrees with the format '{name}'");
    }
    Ok((format, name.into()))
}

/// Where one plane lies in a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The first byte of the first row.
    pub offset: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
}

/// Where a picture, or a rectangle of it, lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Storage {
    /// The stored pixels that the buffer holds. It starts on a chroma sample.
    pub rect: Rect,
    /// The format's planes; any others are unused.
    pub planes: [Plane; MAX_PLANES],
    /// The length of the buffer.
    pub bytes: usize,
}

impl Storage {
    /// The planes of `rect` one after another, with no gaps. At most 8 bytes for each of 2^28 pixels fit a `usize`.
    pub fn tight(format: Format, rect: Rect) -> Self {
        let mut storage = Self { rect, planes: Default::default(), bytes: 0 };
        for plane in 0..format.planes() {
            let sampling = format.sampling(plane);
            let stride = sampling.row_bytes(rect.width);
            storage.planes[plane] = Plane { offset: storage.bytes, stride };
            storage.bytes += stride * sampling.rows(rect.height);
        }
        storage
    }

    /// What to ask of `VideoFrame.copyTo` for `rect`. Firefox refuses part of a chroma sample, so the rectangle grows
    /// to whole ones, which may take it a pixel past the picture.
    pub fn for_copy(format: Format, rect: Rect) -> Self {
        let Sampling { shift_x, shift_y, .. } = format.sampling(1);
        let (width, height) = (rect.width.next_multiple_of(1 << shift_x), rect.height.next_multiple_of(1 << shift_y));
        Self::tight(format, Rect { width, height, ..rect })
    }

    /// Reads `planes` from the description of a whole picture, and checks them against its `byteLength`.
    pub fn read(field: &Field, picture: &Picture) -> Result<Self> {
        let Picture { size, format, .. } = *picture;
        let bytes = field.get("byteLength").count(0, limits::BYTES)?;
        let mut storage = Self::tight(format, size.rect());
        let planes = field.get("planes");
        if !planes.is_given() {
            if bytes != storage.bytes {
                let name = read_format(field)?.1;
                fail!(InvalidArgument, "{field}.data has {bytes} bytes, but {size} {name} needs {}", storage.bytes);
            }
            return Ok(storage);
        }
        if *planes.kind() != Kind::List(format.planes()) {
            return Err(planes.must_be(&format!("an array of {}", format.planes())));
        }
        for index in 0..format.planes() {
            let (plane, sampling) = (planes.at(index), format.sampling(index));
            plane.object()?;
            let row = sampling.row_bytes(size.width);
            let offset = plane.get("offset").count(0, limits::BYTES)?;
            let stride = plane.get("stride").count(row, limits::BYTES)?;
            let end = (offset + row) as u64 + stride as u64 * (sampling.rows(size.height) - 1) as u64;
            if end > bytes as u64 {
                fail!(InvalidArgument, "{field}.data has {bytes} bytes, but {plane} ends at byte {end}");
            }
            storage.planes[index] = Plane { offset, stride };
        }
        Ok(Self { bytes, ..storage })
    }
}
