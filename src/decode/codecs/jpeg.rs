//! JPEG, by zune-jpeg.

use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::{Codec, CodecError, Opened, Opening};
use crate::decode::file::{File, FileReader};
use crate::decode::header::{Header, Samples};
use crate::decode::orientation::read_orientation;

const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

/// With room for its tallest stripe, zune-jpeg writes rows straight to our buffer.
const BAND_ROWS: usize = 36;

struct Jpeg<'a> {
    file: File<'a>,
    decoder: JpegDecoder<FileReader<'a>>,
    row_bytes: usize,
    is_cmyk: bool,
}

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file.clone();
    // Like libjpeg, it reads on through minor damage. The limits on size are ours to check.
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(file.reader(), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let size = opening.size(width as u32, height as u32)?;
    if decoder.buffers_all_coefficients() == Some(true) {
        let planes = decoder.raw_output().layout().unwrap_or_default();
        opening.check_held(size, planes.iter().map(|plane| plane.byte_size as u64 * size_of::<i16>() as u64).sum())?;
    }

    let (samples, color_space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Samples::Gray, ColorSpace::Luma),
        Some(ColorSpace::YCbCr) => (Samples::Rgbx, ColorSpace::RGBA),
        Some(ColorSpace::RGB) => (Samples::Rgb, ColorSpace::RGB),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Samples::Cmyk, ColorSpace::CMYK),
        _ => return Err("it has neither 1, 3 nor 4 channels".into()),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(color_space));
    let header = Header {
        orientation: read_orientation(decoder.exif().map(Vec::as_slice), decoder.xmp().map(Vec::as_slice)),
        band_rows: BAND_ROWS,
        is_complete: file.bytes_at(file.len().saturating_sub(2)) == END_OF_IMAGE,
        ..Header::new(size, samples)
    };
    let codec = Jpeg { file, decoder, row_bytes: header.row_bytes(), is_cmyk: samples == Samples::Cmyk };
    Ok((header, Box::new(codec)))
}

impl Codec for Jpeg<'_> {
    fn read(&mut self, band: &mut [u8]) -> Result<usize, CodecError> {
        let ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } =
            self.decoder.scanline_output().read_scanlines(band, self.row_bytes)?
        else {
            return Err(self.file.cut_off().into());
        };
        if self.is_cmyk {
            // Photoshop stores the inks inverted, and Pillow takes every file to do so.
            band[..rows * self.row_bytes].iter_mut().for_each(|ink| *ink = !*ink);
        }
        Ok(rows)
    }
}
