//! PBM, PGM and PPM, by the crate image.

use image::ImageDecoder;
use image::codecs::pnm::PnmDecoder;

use super::{Opened, Opening, whole};
use crate::decode::header::{DecodeMode, Header, Samples};

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let decoder = PnmDecoder::new(opening.file.reader())?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let size = opening.size(width, height)?;
    opening.check_held(size, decoder.total_bytes())?;

    let samples = if color.has_color() { Samples::Rgb } else { Samples::Gray };
    let sample_bytes = usize::from(color.bytes_per_pixel()) / samples.count();
    // Pillow has no mode for 16-bit colour, and rounds it straight to 8 bits.
    let only_high_byte = sample_bytes == 2 && samples == Samples::Rgb && opening.mode == DecodeMode::Rgb;
    let max_value = decoder.header().maximal_sample();
    whole(Header { sample_bytes, ..Header::new(size, samples) }, move |pixels| {
        decoder.read_image(pixels)?;
        if sample_bytes == 2 {
            let table = rescaling(max_value, u16::MAX, only_high_byte);
            let samples = pixels.as_chunks_mut().0.iter_mut();
            samples.for_each(|bytes| *bytes = table[usize::from(u16::from_ne_bytes(*bytes))].to_ne_bytes());
        } else if max_value != 255 {
            let table = rescaling(max_value, 255, false);
            pixels.iter_mut().for_each(|level| *level = table[usize::from(*level)] as u8);
        }
        Ok(())
    })
}

/// A lookup table from the crate's samples to Pillow's. Both scale `0..=max_value` to `0..=full_scale`, but image 0.25
/// does so in float32 and rounds halves up, and Pillow in float64 with halves to even.
fn rescaling(max_value: u32, full_scale: u16, only_high_byte: bool) -> Vec<u16> {
    let (target, shift) = if only_high_byte { (255, 8) } else { (full_scale, 0) };
    let mut table = vec![target << shift; usize::from(full_scale) + 1];
    for value in 0..max_value {
        let theirs = (value as f32 * (f32::from(full_scale) / max_value as f32)).round();
        let pillows = (f64::from(value) / f64::from(max_value) * f64::from(target)).round_ties_even();
        table[theirs as usize] = (pillows as u16) << shift;
    }
    table
}
