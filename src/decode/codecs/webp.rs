//! WebP, by image-webp.

use image_webp::WebPDecoder;

use super::{METADATA_BYTES, Opened, Opening, whole};
use crate::decode::header::{Header, Samples};
use crate::decode::orientation::read_orientation;

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file;
    // libwebp refuses a file that is shorter than it says. image-webp 0.2.5 can make up the missing pixels.
    if u64::from(u32::from_le_bytes(file.bytes_at(4))) + 8 > file.len() as u64 {
        return Err(file.cut_off().into());
    }
    let mut decoder = WebPDecoder::new(file.reader())?;
    let (width, height) = decoder.dimensions();
    let size = opening.size(width, height)?;
    // Besides the result, it holds the codec's own planes, and for an animation a frame and a canvas.
    opening.check_held(size, size.area() * if decoder.is_animated() { 14 } else { 7 })?;

    decoder.set_memory_limit(METADATA_BYTES.min(file.len()));
    let (exif, xmp) = (decoder.exif_metadata()?, decoder.xmp_metadata()?);
    let header = Header {
        orientation: read_orientation(exif.as_deref(), xmp.as_deref()),
        ..Header::new(size, if decoder.has_alpha() { Samples::Rgba } else { Samples::Rgb })
    };
    whole(header, move |pixels| Ok(decoder.read_image(pixels)?))
}
