//! PNG, by the crate png.

mod chunks;
mod metadata;

use std::ops::Range;

use png::{BitDepth, ColorType, DecodeOptions, Decoder, DecodingError, Info, Limits, Reader, Transformations};

use self::chunks::{Chunk, CrcCheck, chunks};
use super::{Codec, CodecError, METADATA_BYTES, Opened, Opening, in_bands};
use crate::decode::file::{File, FileReader};
use crate::decode::header::{Header, Samples, palette_of};

const BAND_HEIGHT: usize = 16;

struct Png<'a> {
    reader: Reader<FileReader<'a>>,
    row_bytes: usize,
    rows_left: usize,
}

/// Pillow verifies the checksum in the compressed pixels, and not the CRCs of the chunks that hold them.
fn decoder<'a>(file: &File<'a>) -> Decoder<FileReader<'a>> {
    let mut options = DecodeOptions::default();
    options.set_ignore_crc(true);
    options.set_ignore_adler32(false);
    options.set_ignore_iccp_chunk(true);
    options.set_ignore_text_chunk(true);
    let mut decoder = Decoder::new_with_options(file.reader(), options);
    decoder.set_limits(Limits { bytes: METADATA_BYTES });
    decoder
}

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file;
    let mut before_pixels = CrcCheck::new(file, chunks(file).take_while(|chunk| chunk.kind != *b"IDAT"));
    if std::iter::repeat_with(|| before_pixels.step()).flatten().next() == Some(false) {
        return Err("a chunk before its pixels has a wrong CRC".into());
    }
    let mut pixels = decoder(file);
    let &Info { width, height, color_type, interlaced, .. } = pixels.read_header_info()?;
    let size = opening.size(width, height)?;

    // Expanding scales grey of under 8 bits, and turns a colour key into alpha. It would also replace indices.
    let is_indexed = color_type == ColorType::Indexed;
    pixels.set_transformations(if is_indexed { Transformations::IDENTITY } else { Transformations::EXPAND });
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
        orientation: metadata::orientation(file),
        sample_bytes: if depth == BitDepth::Sixteen { 2 } else { 1 },
        channels: color_type.samples(),
        palette: palette_of(triples, info.trns.as_deref().unwrap_or_default()),
        is_complete: chunks(file).any(|chunk| chunk.kind == *b"IEND"),
        ..Header::new(size, samples)
    };
    if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
        return Err("its first frame does not fill it".into());
    }
    let band_height = if interlaced { size.height } else { BAND_HEIGHT };
    opening.check_held(size, band_height as u64 * header.row_bytes() as u64)?;
    let mut png = Png { reader, row_bytes: header.row_bytes(), rows_left: size.height };
    let (header, rows) = in_bands(header, band_height, move |band| png.read(band))?;
    Ok((header, Box::new(WithCrcs { rows, check: CrcCheck::new(file, chunks(file)) })))
}

struct WithCrcs<'a, I> {
    rows: Box<dyn Codec + 'a>,
    check: CrcCheck<'a, I>,
}

impl<I: Iterator<Item = Chunk>> Codec for WithCrcs<'_, I> {
    fn decode_band(&mut self) -> Result<usize, CodecError> {
        self.rows.decode_band()
    }

    fn pixels(&mut self, y: usize, columns: Range<usize>) -> &[u8] {
        self.rows.pixels(y, columns)
    }

    fn verify_checksums(&mut self) -> Option<bool> {
        self.check.step()
    }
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
