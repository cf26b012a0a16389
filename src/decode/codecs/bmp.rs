//! BMP, by the crate image. What its API hides, such as the palette's place and the depth, is read from the header.

use image::codecs::bmp::BmpDecoder;
use image::{ColorType, ImageDecoder};

use super::{Opened, Opening, whole};
use crate::base::geometry::Size;
use crate::base::memory::zeroed;
use crate::decode::file::File;
use crate::decode::header::{Header, Samples, is_gray_ramp, palette_of};

/// Where fields lie in the file.
const PIXELS_OFFSET: usize = 10;
const INFO_HEADER: usize = 14;
const CORE_BIT_COUNT: usize = 24;
const BIT_COUNT: usize = 28;
const COMPRESSION: usize = 30;
const COLORS_USED: usize = 46;
const MASKS: usize = 54;

/// The length of OS/2's header, whose fields and colours are narrower.
const CORE_HEADER_BYTES: usize = 12;
/// The compression that stands for pixels with masks of their own.
const BIT_FIELDS: u32 = 3;

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let (width, height) = BmpDecoder::new(opening.file.reader())?.dimensions();
    let size = opening.size(width, height)?;
    // Rows are padded to four bytes. Pillow reads a file that lacks the padding of its last one.
    let row_bytes = (size.width * usize::from(bit_count(opening.file))).div_ceil(8);
    let file = &opening.file.with_tail(opening.file.len(), &[0; 3][..row_bytes.next_multiple_of(4) - row_bytes]);
    let decoder = BmpDecoder::new(file.with_start(corrected_headers(file)).reader())?;
    opening.check_held(size, decoder.total_bytes())?;
    if let Some(colors) = decoder.get_palette() {
        return open_indexed(file, size, colors);
    }

    let samples = if decoder.color_type() == ColorType::Rgba8 { Samples::Rgba } else { Samples::Rgb };
    let maxima = channel_maxima(file);
    whole(Header::new(size, samples), move |pixels| {
        decoder.read_image(pixels)?;
        if let Some(maxima) = maxima {
            // The crate rounds a short sample to the nearest level, and Pillow rounds it down.
            for pixel in pixels.chunks_exact_mut(samples.count()) {
                for (level, max) in pixel.iter_mut().zip(maxima) {
                    *level = ((u32::from(*level) * max + 127) / 255 * 255 / max) as u8;
                }
            }
        }
        Ok(())
    })
}

fn u32_at(file: &File, offset: usize) -> u32 {
    u32::from_le_bytes(file.bytes_at(offset))
}

fn is_core(file: &File) -> bool {
    u32_at(file, INFO_HEADER) as usize == CORE_HEADER_BYTES
}

fn bit_count(file: &File) -> u16 {
    u16::from_le_bytes(file.bytes_at(if is_core(file) { CORE_BIT_COUNT } else { BIT_COUNT }))
}

/// The number of colours in the palette, and the bytes of each.
fn palette_layout(file: &File) -> (usize, usize) {
    let (declared, color_bytes) = if is_core(file) { (0, 3) } else { (u32_at(file, COLORS_USED) as usize, 4) };
    let count = if declared == 0 { 1 << bit_count(file).min(8) } else { declared };
    (if bit_count(file) > 8 { 0 } else { count }, color_bytes)
}

/// The bytes before the palette. Some programs give the pixels an offset that is 0 or leaves out the palette, and Pillow
/// corrects that. The crate must have accepted the headers.
fn corrected_headers(file: &File) -> Vec<u8> {
    let mut headers = file.bytes(0..INFO_HEADER + u32_at(file, INFO_HEADER) as usize);
    if [0, headers.len()].contains(&(u32_at(file, PIXELS_OFFSET) as usize)) {
        let (count, color_bytes) = palette_layout(file);
        let has_masks_after = headers.len() == MASKS && u32_at(file, COMPRESSION) == BIT_FIELDS;
        let offset = headers.len() + count * color_bytes + if has_masks_after { 12 } else { 0 };
        headers[PIXELS_OFFSET..INFO_HEADER].copy_from_slice(&(offset as u32).to_le_bytes());
    }
    headers
}

/// The largest red, green and blue of a file with 16-bit pixels.
fn channel_maxima(file: &File) -> Option<[u32; 3]> {
    let bits = |channel: usize| match u32_at(file, COMPRESSION) {
        BIT_FIELDS => u32_at(file, MASKS + 4 * channel).count_ones().clamp(1, 8),
        _ => 5,
    };
    (bit_count(file) == 16).then(|| std::array::from_fn(|channel| (1 << bits(channel)) - 1))
}

/// image 0.25 gives indices only for plain 8-bit files. So it is shown a grey ramp as the palette, and each pixel's
/// colour is then its index.
fn open_indexed<'a>(file: &File<'a>, size: Size, colors: &[[u8; 3]]) -> Opened<'a> {
    let (count, color_bytes) = palette_layout(file);
    let mut palette = palette_of(colors[..count].as_flattened(), &[]);

    let mut start = corrected_headers(file);
    start.extend((0..count * color_bytes).map(|byte| (byte / color_bytes) as u8));
    let decoder = BmpDecoder::new(file.with_start(start).reader())?;

    // The format has no grey or two-level mode. Pillow takes these palettes to stand for them.
    let is_black_and_white = palette == [[0, 0, 0, 255], [255; 4]];
    let is_gray = is_black_and_white || (count > 2 && is_gray_ramp(&palette));
    let scale = if is_black_and_white { 255 } else { 1 };
    if is_gray {
        palette.clear();
    }
    let header = Header { palette, ..Header::new(size, if is_gray { Samples::Gray } else { Samples::Indexed }) };
    whole(header, move |indices| {
        let mut rgb = zeroed(3 * indices.len())?;
        decoder.read_image(&mut rgb)?;
        indices.iter_mut().zip(rgb.as_chunks().0).for_each(|(index, &[red, _, _]): (_, &[u8; 3])| *index = red * scale);
        Ok(())
    })
}
