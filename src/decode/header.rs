//! What is known of a picture file before any row is decoded.

use crate::base::geometry::{Orientation, Size};
use crate::base::names::named_enum;

named_enum! {
    /// Which channels of a file to decode.
    #[derive(Default)]
    pub enum DecodeMode {
        /// Eight-bit RGB, as from Pillow's `convert("RGB")`.
        #[default]
        Rgb = "rgb",
        /// The file's own channels and depth. A palette picture gives its indices.
        Stored = "stored",
    }
}

/// The samples of each pixel, as a codec delivers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    Gray,
    GrayAlpha,
    Rgb,
    /// RGB, and a byte of 255.
    Rgbx,
    Rgba,
    Cmyk,
    Indexed,
}

impl Samples {
    pub fn count(self) -> usize {
        match self {
            Self::Gray | Self::Indexed => 1,
            Self::GrayAlpha => 2,
            Self::Rgb => 3,
            Self::Rgbx | Self::Rgba | Self::Cmyk => 4,
        }
    }
}

pub struct Header {
    /// The size as it is stored.
    pub size: Size,
    pub orientation: Orientation,
    pub samples: Samples,
    /// 1, or 2 for 16-bit samples in native byte order.
    pub sample_bytes: usize,
    /// How many of the samples the file stores. The rest are padding, or alpha that the codec made from a colour key.
    pub channels: usize,
    /// The RGBA colour of each index.
    pub palette: Vec<[u8; 4]>,
    /// Whether the palette is only the format's way to store grey, so that an index is its own level.
    pub has_gray_palette: bool,
    /// Whether the file is known not to be cut off, so that its last rows need not be decoded to find out.
    pub is_complete: bool,
}

impl Header {
    /// An upright picture with 8-bit samples.
    pub fn new(size: Size, samples: Samples) -> Self {
        Self {
            size,
            orientation: Orientation::default(),
            samples,
            sample_bytes: 1,
            channels: if samples == Samples::Rgbx { 3 } else { samples.count() },
            palette: Vec::new(),
            has_gray_palette: false,
            is_complete: true,
        }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.samples.count() * self.sample_bytes
    }

    pub fn row_bytes(&self) -> usize {
        self.size.width * self.pixel_bytes()
    }

    pub fn has_alpha(&self) -> bool {
        matches!(self.samples, Samples::GrayAlpha | Samples::Rgba) || self.palette.iter().any(|color| color[3] < 255)
    }
}

/// A palette from RGB triples. `alphas` may be shorter, and the other colours are opaque.
pub fn palette_of(triples: &[u8], alphas: &[u8]) -> Vec<[u8; 4]> {
    let alphas = alphas.iter().chain(std::iter::repeat(&255));
    triples.as_chunks().0.iter().zip(alphas).map(|(&[red, green, blue], &alpha)| [red, green, blue, alpha]).collect()
}

/// Whether every colour is the grey of its own index.
pub fn is_gray_ramp(palette: &[[u8; 4]]) -> bool {
    palette.iter().zip(0..=255).all(|(color, level)| color[..3] == [level; 3])
}
