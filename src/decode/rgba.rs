//! Pillow's conversion of each mode to RGBA.

use bytemuck::cast_slice_mut;

use super::header::{Header, Samples};

/// Converts decoded pixels to 8-bit RGBA.
pub struct RgbaConverter {
    samples: Samples,
    sample_bytes: usize,
    /// Pillow gives black for an index past the end of the palette.
    palette: Box<[[u8; 4]; 256]>,
    high_bytes: Vec<u8>,
    rgba: Vec<[u8; 4]>,
}

impl RgbaConverter {
    pub fn new(header: &Header) -> Self {
        let palette = Box::new(std::array::from_fn(|index| *header.palette.get(index).unwrap_or(&[0, 0, 0, 255])));
        let Header { samples, sample_bytes, .. } = *header;
        Self { samples, sample_bytes, palette, high_bytes: Vec::new(), rgba: Vec::new() }
    }

    pub fn convert<'a>(&'a mut self, mut pixels: &'a [u8]) -> &'a [u8] {
        if self.sample_bytes == 2 {
            // Pillow takes the high byte of colour. It clips grey to white, so there this follows `cv2.imread`.
            self.high_bytes.clear();
            self.high_bytes.extend(pixels.as_chunks().0.iter().map(|&sample| (u16::from_ne_bytes(sample) >> 8) as u8));
            pixels = &self.high_bytes;
        }
        let rgba = &mut self.rgba;
        match self.samples {
            Samples::Rgbx | Samples::Rgba => pixels,
            Samples::Gray => map(pixels, rgba, |[level]| [level, level, level, 255]),
            Samples::GrayAlpha => map(pixels, rgba, |[level, alpha]| [level, level, level, alpha]),
            Samples::Rgb => map(pixels, rgba, |[red, green, blue]| [red, green, blue, 255]),
            Samples::Indexed => map(pixels, rgba, |[index]| self.palette[usize::from(index)]),
            Samples::Cmyk => map(pixels, rgba, |[cyan, magenta, yellow, black]| {
                let white = 255 - u32::from(black);
                let level = |ink: u8| (white - (u32::from(ink) * white + 127) / 255) as u8;
                [level(cyan), level(magenta), level(yellow), 255]
            }),
        }
    }
}

fn map<'a, const N: usize>(
    pixels: &[u8],
    rgba: &'a mut Vec<[u8; 4]>,
    convert: impl Fn([u8; N]) -> [u8; 4],
) -> &'a [u8] {
    rgba.clear();
    rgba.extend(pixels.as_chunks().0.iter().map(|&pixel| convert(pixel)));
    cast_slice_mut(rgba)
}
