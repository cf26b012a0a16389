//! Pixel formats, and the matrices of YUV.

use std::fmt;

use crate::base::geometry::Rect;
use crate::base::names::named_enum;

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
        /// 1 if chroma is subsampled 2x horizontally, and else 0.
        shift_x: u8,
        /// 1 if chroma is subsampled 2x vertically, and else 0.
        shift_y: u8,
        /// U and V share a plane.
        interleaved: bool,
        /// Bits a sample. Past 8, a sample is two bytes, little-endian.
        bits: u8,
    },
}

/// How a picture's bytes are arranged.
///
/// ```
/// use tensorprep::PixelFormat;
///
/// assert_eq!(PixelFormat::named("bgra"), Some(PixelFormat::BGRA));
/// assert_eq!(PixelFormat::named("i422ap10").map(PixelFormat::planes), Some(4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelFormat {
    pub(crate) arrangement: Arrangement,
    /// A fourth byte or plane holds alpha.
    pub(crate) alpha: bool,
}

/// The sample size and the subsampling of one plane.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Bytes from one sample position to the next: a whole packed pixel, a UV pair, or a single sample.
    pub bytes: usize,
    /// The base-2 logarithm of the horizontal subsampling.
    pub shift_x: u8,
    /// The base-2 logarithm of the vertical subsampling.
    pub shift_y: u8,
}

impl Sampling {
    /// The bytes in a row of `width` pixels.
    pub fn row_bytes(self, width: usize) -> usize {
        width.div_ceil(1 << self.shift_x) * self.bytes
    }

    /// The rows of this plane in a picture of `height`.
    pub fn rows(self, height: usize) -> usize {
        height.div_ceil(1 << self.shift_y)
    }
}

impl PixelFormat {
    /// One byte a pixel.
    pub const GRAY: Self = Self::opaque(Arrangement::Gray);
    /// Three bytes a pixel.
    pub const RGB: Self = Self::opaque(Arrangement::Packed { bytes: 3, bgr: false });
    /// Three bytes a pixel, in OpenCV's order.
    pub const BGR: Self = Self::opaque(Arrangement::Packed { bytes: 3, bgr: true });
    /// Four bytes a pixel, not premultiplied.
    pub const RGBA: Self = Self { arrangement: Arrangement::Packed { bytes: 4, bgr: false }, alpha: true };
    /// Blue, green, red and alpha, a byte each.
    pub const BGRA: Self = Self { arrangement: Arrangement::Packed { bytes: 4, bgr: true }, alpha: true };
    /// A plane of Y, then planes of U and of V at half the width and height.
    pub const I420: Self = Self::opaque(Arrangement::Yuv { shift_x: 1, shift_y: 1, interleaved: false, bits: 8 });
    /// 4:2:0 YUV, with U and V interleaved in one plane.
    pub const NV12: Self = Self::opaque(Arrangement::Yuv { shift_x: 1, shift_y: 1, interleaved: true, bits: 8 });
    pub(crate) const RGBX: Self = Self::opaque(Arrangement::Packed { bytes: 4, bgr: false });
    pub(crate) const PLANAR_RGB: Self = Self::opaque(Arrangement::Planar);

    const fn opaque(arrangement: Arrangement) -> Self {
        Self { arrangement, alpha: false }
    }

    /// Grey, RGB or RGBA, for 1, 3 or 4 channels.
    pub fn with_channels(channels: usize) -> Option<Self> {
        [Self::GRAY, Self::RGB, Self::RGBA].into_iter().find(|format| format.pixel_bytes() == Some(channels))
    }

    /// A format by its name in lower case. Besides the constants there are `rgbx` and `bgrx`, and `i420`, `i422` and
    /// `i444`, each of which may be followed by `a` for a plane of alpha and by `p10` or `p12` for deeper samples.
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
                let bits =
                    [8, 10, 12].into_iter().find(|&bits| depth_suffix(bits).as_bytes() == depth.unwrap_or(rest))?;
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

    /// The bytes in a pixel, if there is only one plane.
    pub fn pixel_bytes(self) -> Option<usize> {
        (self.planes() == 1).then_some(self.sampling(0).bytes)
    }

    /// The sampling of a plane.
    pub(crate) fn sampling(self, plane: usize) -> Sampling {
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
    pub(crate) fn align(self, rect: Rect) -> Rect {
        let Sampling { shift_x, shift_y, .. } = self.sampling(1);
        Rect::spanning(rect.x >> shift_x << shift_x..rect.columns().end, rect.y >> shift_y << shift_y..rect.rows().end)
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let alpha = if self.alpha { "a" } else { "" };
        let parts = match self.arrangement {
            Arrangement::Gray => ["gray", "", ""],
            Arrangement::Planar => ["planar rgb", "", ""],
            Arrangement::Packed { bytes, bgr } => {
                [if bgr { "bgr" } else { "rgb" }, alpha, if bytes == 4 && !self.alpha { "x" } else { "" }]
            }
            Arrangement::Yuv { interleaved: true, .. } => ["nv12", "", ""],
            Arrangement::Yuv { shift_x, shift_y, bits, .. } => {
                [["i444", "i422", "i420"][usize::from(shift_x + shift_y)], alpha, depth_suffix(bits)]
            }
        };
        parts.iter().try_for_each(|part| f.write_str(part))
    }
}

fn depth_suffix(bits: u8) -> &'static str {
    match bits {
        10 => "p10",
        12 => "p12",
        _ => "",
    }
}

named_enum! {
    /// The matrix that turns YUV into RGB.
    #[derive(Default)]
    pub enum Matrix {
        /// High definition.
        #[default]
        Bt709 = "bt709",
        /// Standard definition, and what Python's readers assume for untagged video.
        Bt601 = "bt601",
        /// Ultra-high definition, with non-constant luminance.
        Bt2020 = "bt2020",
    }
}
