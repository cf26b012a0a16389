//! JPEG, by zune-jpeg.

mod markers;
mod planar;

use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use self::markers::{ScanEnd, first_exif};
use self::planar::Planar;
use super::{Opened, Opening, in_bands, whole};
use crate::decode::file::{File, FileReader};
use crate::decode::header::{Header, Samples};
use crate::decode::orientation::read_orientation;

type Decoder<'a> = JpegDecoder<FileReader<'a>>;

/// With room for its tallest stripe, zune-jpeg writes rows straight to our buffer.
const BAND_HEIGHT: usize = 36;

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file.clone();
    let mut decoder = read_headers(&file)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let size = opening.size(width as u32, height as u32)?;

    // The scans of a file with many are all decoded before its first row, so no later row can be cut off.
    let has_many_scans = decoder.buffers_all_coefficients() == Some(true);
    let mut is_complete = true;
    if !has_many_scans {
        let end = ScanEnd::find(&file, decoder.inner_reader().position().map_err(DecodeErrors::from)?)?;
        is_complete = end.is_regular;
        if let Some(closed) = end.with_last_interval_closed(&file) {
            decoder = read_headers(&closed)?;
            // Otherwise it would make up the rest of a file that is cut off.
            decoder.set_options(decoder.options().set_strict_mode(true));
        }
    }

    let (samples, color_space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Samples::Gray, ColorSpace::Luma),
        Some(ColorSpace::YCbCr) => (Samples::Rgbx, ColorSpace::RGBA),
        Some(ColorSpace::RGB) => (Samples::Rgb, ColorSpace::RGB),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Samples::Cmyk, ColorSpace::CMYK),
        _ => return Err("it has neither 1, 3 nor 4 channels".into()),
    };
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(color_space));
    let header = Header {
        orientation: read_orientation(
            first_exif(&file).unwrap_or_default().as_deref(),
            decoder.xmp().map(Vec::as_slice),
        ),
        is_complete,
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
    if samples == Samples::Rgbx && is_complete && Planar::accepts(&planes) {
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

fn read_headers<'a>(file: &File<'a>) -> Result<Decoder<'a>, DecodeErrors> {
    // Like libjpeg, it reads on through minor damage. The limits on size are ours to check.
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(file.reader(), options);
    decoder.decode_headers()?;
    Ok(decoder)
}

/// Photoshop stores the inks of CMYK inverted, and Pillow takes every file to do so.
fn invert_inks(samples: Samples, pixels: &mut [u8]) {
    if samples == Samples::Cmyk {
        pixels.iter_mut().for_each(|ink| *ink = !*ink);
    }
}
