//! PNG, by the crate png.

use png::{BitDepth, ColorType, DecodeOptions, Decoder, DecodingError, Info, Limits, Reader, Transformations};

use super::{CodecError, METADATA_BYTES, Opened, Opening, in_bands};
use crate::base::geometry::Orientation;
use crate::decode::file::{File, FileReader};
use crate::decode::header::{Header, Samples, palette_of};
use crate::decode::orientation::read_orientation;

const BAND_HEIGHT: usize = 16;

struct Png<'a> {
    reader: Reader<FileReader<'a>>,
    row_bytes: usize,
    rows_left: usize,
}

/// Which checksums a decoder verifies.
#[derive(Clone, Copy, PartialEq)]
enum Checksums {
    /// The CRC of each chunk.
    OfChunks,
    /// The one in the compressed pixels. Pillow verifies that, and not the CRCs of the chunks that hold them.
    OfPixels,
}

fn decoder<'a>(file: &File<'a>, checksums: Checksums) -> Decoder<FileReader<'a>> {
    let mut options = DecodeOptions::default();
    options.set_ignore_crc(checksums != Checksums::OfChunks);
    options.set_skip_ancillary_crc_failures(false);
    options.set_ignore_adler32(checksums != Checksums::OfPixels);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = Decoder::new_with_options(file.reader(), options);
    decoder.set_limits(Limits { bytes: METADATA_BYTES });
    decoder
}

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let mut pixels = decoder(opening.file, Checksums::OfPixels);
    let &Info { width, height, color_type, interlaced, .. } = pixels.read_header_info()?;
    let size = opening.size(width, height)?;
    let (orientation, is_complete) = read_metadata(opening.file)?;

    // Expanding scales grey of under 8 bits, and turns a colour key into alpha. It would also replace indices.
    let is_indexed = color_type == ColorType::Indexed;
    pixels.set_transformations(if is_indexed { Transformations::IDENTITY } else { Transformations::EXPAND });
    pixels.set_ignore_text_chunk(true);
    let reader = pixels.read_info()?;
    let (info, (delivered, depth)) = (reader.info(), reader.output_color_type());
    let samples = match delivered {
        ColorType::Grayscale => Samples::Gray,
        ColorType::GrayscaleAlpha => Samples::GrayAlpha,
        ColorType::Rgb => Samples::Rgb,
        ColorType::Rgba => Samples::Rgba,
        ColorType::Indexed => Samples::Indexed,
    };
    let triples = info.palette.as_deref().filter(|_| is_indexed).unwrap_or_default();
    let header = Header {
        orientation,
        sample_bytes: if depth == BitDepth::Sixteen { 2 } else { 1 },
        channels: color_type.samples(),
        palette: palette_of(triples, info.trns.as_deref().unwrap_or_default()),
        is_complete,
        ..Header::new(size, samples)
    };
    if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
        return Err("its first frame does not fill it".into());
    }
    let band_height = if interlaced { size.height } else { BAND_HEIGHT };
    opening.check_held(size, band_height as u64 * header.row_bytes() as u64)?;
    let mut png = Png { reader, row_bytes: header.row_bytes(), rows_left: size.height };
    in_bands(header, band_height, move |band| png.read(band))
}

/// Goes through all chunks, since metadata may follow the pixels. That decompresses no pixels. It also tells whether
/// the file is complete, with every CRC right.
fn read_metadata(file: &File) -> Result<(Orientation, bool), DecodingError> {
    let mut reader = decoder(file, Checksums::OfChunks).read_info()?;
    let is_complete = reader.finish().is_ok();
    if !is_complete {
        // Pillow takes what it finds after the pixels, whatever their CRCs and however the file ends.
        reader = decoder(file, Checksums::OfPixels).read_info()?;
        reader.finish().ok();
    }
    let info = reader.info();
    let exif = info.exif_metadata.as_deref().map(<[u8]>::to_vec);
    let exif = exif.or_else(|| from_raw_profile(&text(info, "Raw profile type exif")?));
    let xmp = text(info, "XML:com.adobe.xmp");
    Ok((read_orientation(exif.as_deref(), xmp.as_deref().map(str::as_bytes)), is_complete))
}

/// The text under a keyword, from any of the three kinds of chunk.
fn text(info: &Info, keyword: &str) -> Option<String> {
    if let Some(chunk) = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword) {
        return Some(chunk.text.clone());
    }
    if let Some(mut chunk) = info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword).cloned() {
        return chunk.decompress_text().and_then(|()| chunk.get_text()).ok();
    }
    let mut chunk = info.utf8_text.iter().find(|chunk| chunk.keyword == keyword)?.clone();
    chunk.decompress_text().and_then(|()| chunk.get_text()).ok()
}

/// ImageMagick and GIMP store EXIF data as text: three lines of header, and then hexadecimal digits.
fn from_raw_profile(profile: &str) -> Option<Vec<u8>> {
    let digits = profile.splitn(4, '\n').nth(3)?.chars().filter_map(|digit| digit.to_digit(16)).collect::<Vec<_>>();
    Some(digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8).collect())
}

impl Png<'_> {
    fn read(&mut self, band: &mut [u8]) -> Result<usize, CodecError> {
        let rows = self.rows_left.min(band.len() / self.row_bytes);
        let band = &mut band[..rows * self.row_bytes];
        let Info { width, interlaced, .. } = *self.reader.info();
        let line_bytes = self.reader.output_line_size(width).ok_or(DecodingError::LimitsExceeded)?;
        if interlaced {
            self.reader.next_frame(band)?;
        } else {
            for line in band.chunks_exact_mut(line_bytes).take(rows) {
                self.reader.read_row(line)?;
            }
        }
        match self.reader.output_color_type().1 {
            BitDepth::Eight => {}
            BitDepth::Sixteen => {
                band.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u16::from_be_bytes(*bytes).to_ne_bytes());
            }
            bits => unpack(band, self.row_bytes, line_bytes, bits as usize),
        }
        self.rows_left -= rows;
        Ok(rows)
    }
}

/// Widens packed indices to bytes, in place. It goes backwards, so that it overwrites none that it has yet to read.
fn unpack(band: &mut [u8], width: usize, line_bytes: usize, bits: usize) {
    for y in (0..band.len() / width).rev() {
        for x in (0..width).rev() {
            band[y * width + x] = band[y * line_bytes + x * bits / 8] << (x * bits % 8) >> (8 - bits);
        }
    }
}
