//! JPEG, by zune-jpeg.

mod planar;

use std::io::{self, BufRead, Seek, SeekFrom};

use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use self::planar::Planar;
use super::{Opened, Opening, in_bands, whole};
use crate::decode::file::{File, FileReader};
use crate::decode::header::{Header, Samples};
use crate::decode::orientation::read_orientation;

type Decoder<'a> = JpegDecoder<FileReader<'a>>;

/// The first byte of every marker.
const MARKER: u8 = 0xff;
const END_OF_IMAGE: u8 = 0xd9;

/// With room for its tallest stripe, zune-jpeg writes rows straight to our buffer.
const BAND_HEIGHT: usize = 36;

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file.clone();
    // Like libjpeg, it reads on through minor damage. The limits on size are ours to check.
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(file.reader(), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let size = opening.size(width as u32, height as u32)?;

    let (samples, color_space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Samples::Gray, ColorSpace::Luma),
        Some(ColorSpace::YCbCr) => (Samples::Rgbx, ColorSpace::RGBA),
        Some(ColorSpace::RGB) => (Samples::Rgb, ColorSpace::RGB),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Samples::Cmyk, ColorSpace::CMYK),
        _ => return Err("it has neither 1, 3 nor 4 channels".into()),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(color_space));
    let scan_start = decoder.inner_reader().position().map_err(DecodeErrors::from)?;
    let has_many_scans = decoder.buffers_all_coefficients() == Some(true);
    let header = Header {
        orientation: read_orientation(decoder.exif().map(Vec::as_slice), decoder.xmp().map(Vec::as_slice)),
        // All scans are decoded before the first row.
        is_complete: has_many_scans || has_end_marker(&file, scan_start)?,
        ..Header::new(size, samples)
    };

    if decoder.info().is_some_and(|info| info.sof.is_lossless()) {
        opening.check_held(size, 3 * size.area() * samples.count() as u64)?;
        return whole(header, move |pixels| {
            decoder.decode_into(pixels)?;
            invert_inks(samples, pixels);
            Ok(())
        });
    }
    let planes = decoder.raw_output().layout().unwrap_or_default();
    if has_many_scans {
        opening.check_held(size, planes.iter().map(|plane| plane.byte_size as u64 * size_of::<i16>() as u64).sum())?;
    }
    // zune-jpeg 0.5.19 gives the last rows of planes only after an end marker, which Samsung's panoramas lack.
    if samples == Samples::Rgbx && header.is_complete && Planar::accepts(&planes) {
        return Ok((header, Box::new(Planar::new(file, decoder, &planes))));
    }
    let row_bytes = header.row_bytes();
    in_bands(header, BAND_HEIGHT, move |band| match decoder.scanline_output().read_scanlines(band, row_bytes)? {
        ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } => {
            invert_inks(samples, &mut band[..rows * row_bytes]);
            Ok(rows)
        }
        _ => Err(file.cut_off().into()),
    })
}

/// Whether the end marker follows the scan that begins at `start`. Phones append other data after it.
fn has_end_marker(file: &File, start: u64) -> io::Result<bool> {
    if file.bytes_at(file.len() - 2) == [MARKER, END_OF_IMAGE] {
        return Ok(true);
    }
    let mut reader = file.reader();
    reader.seek(SeekFrom::Start(start))?;
    loop {
        reader.skip_until(MARKER)?;
        match reader.fill_buf()?.first() {
            // An escaped 0xFF, padding, or a restart marker.
            Some(0 | &MARKER | 0xd0..=0xd7) => {}
            code => return Ok(code == Some(&END_OF_IMAGE)),
        }
    }
}

/// Photoshop stores the inks of CMYK inverted, and Pillow takes every file to do so.
fn invert_inks(samples: Samples, pixels: &mut [u8]) {
    if samples == Samples::Cmyk {
        pixels.iter_mut().for_each(|ink| *ink = !*ink);
    }
}
