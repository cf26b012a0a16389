//! The orientation in a file's metadata, found where Pillow's `exif_transpose` looks for it.

use exif::{In, Tag};

use crate::base::geometry::Orientation;

/// XMP counts only if the EXIF data has no orientation. Metadata that cannot be read has none.
pub fn read_orientation(exif: Option<&[u8]>, xmp: Option<&[u8]>) -> Orientation {
    let (turns, flip) = match exif.and_then(from_exif).or_else(|| from_xmp(xmp?)) {
        Some(2) => (0, true),
        Some(3) => (2, false),
        Some(4) => (2, true),
        Some(5) => (1, true),
        Some(6) => (1, false),
        Some(7) => (3, true),
        Some(8) => (3, false),
        _ => (0, false),
    };
    Orientation::new(turns, flip)
}

fn from_exif(mut exif: &[u8]) -> Option<u32> {
    // Only a JPEG's segment should have this prefix, but writers copy it into other formats.
    while let Some(rest) = exif.strip_prefix(b"Exif\0\0") {
        exif = rest;
    }
    // Cameras and editors often leave a broken field, which must not hide the orientation.
    let parsed = exif::Reader::new().continue_on_error(true).read_raw(exif.to_vec());
    let fields = parsed.or_else(|error| error.distill_partial_result(drop)).ok()?;
    // Pillow takes any type of number, but a byte is none to it.
    match &fields.get_field(Tag::Orientation, In::PRIMARY)?.value {
        exif::Value::Byte(_) => Some(0),
        exif::Value::Rational(values) => values.first().map(|value| value.to_f64() as u32),
        exif::Value::SShort(values) => values.first().map(|&value| value as u32),
        exif::Value::SLong(values) => values.first().map(|&value| value as u32),
        value => value.get_uint(0),
    }
}

/// The property is an attribute or an element. Like Pillow, this searches the text and parses no XML.
fn from_xmp(xmp: &[u8]) -> Option<u32> {
    (0..xmp.len()).find_map(|start| match xmp[start..].strip_prefix(b"tiff:Orientation")? {
        [b'=', b'"', digit, ..] | [b'>', digit, ..] => char::from(*digit).to_digit(10),
        _ => None,
    })
}
