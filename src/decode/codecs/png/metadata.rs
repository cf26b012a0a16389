//! The chunks in which a PNG may keep its orientation.

use super::chunks::{Chunk, chunks};
use crate::base::geometry::Orientation;
use crate::decode::codecs::METADATA_BYTES;
use crate::decode::file::File;
use crate::decode::orientation::read_orientation;

/// The keywords of text, with their terminators.
const RAW_PROFILE: &[u8] = b"Raw profile type exif\0";
const XMP: &[u8] = b"XML:com.adobe.xmp\0";

/// Like Pillow, it looks before and after the pixels, and takes the last chunk of each kind.
pub fn orientation(file: &File) -> Orientation {
    let (mut exif, mut raw_profile, mut xmp) = (None, None, None);
    for chunk in chunks(file).filter(|chunk| chunk.data.len() <= METADATA_BYTES) {
        let has_keyword = |keyword| file.bytes_at::<{ RAW_PROFILE.len() }>(chunk.data.start).starts_with(keyword);
        match &chunk.kind {
            b"eXIf" => exif = Some(chunk.data),
            b"tEXt" | b"zTXt" | b"iTXt" if has_keyword(RAW_PROFILE) => raw_profile = Some(chunk),
            b"tEXt" | b"zTXt" | b"iTXt" if has_keyword(XMP) => xmp = Some(chunk),
            _ => {}
        }
    }
    let exif = exif.map(|data| file.bytes(data)).or_else(|| from_raw_profile(&text(file, raw_profile?)?));
    read_orientation(exif.as_deref(), xmp.and_then(|chunk| text(file, chunk)).as_deref())
}

fn text(file: &File, chunk: Chunk) -> Option<Vec<u8>> {
    let data = file.bytes(chunk.data);
    let (is_compressed, text) = match (&chunk.kind, after(&data, 0, 1)?) {
        (b"tEXt", text) => (false, text),
        (b"zTXt", [_method, text @ ..]) => (true, text),
        // A language and a translated keyword come first.
        (b"iTXt", [flag, _method, rest @ ..]) => (*flag != 0, after(rest, 0, 2)?),
        _ => return None,
    };
    if is_compressed { fdeflate::decompress_to_vec_bounded(text, METADATA_BYTES).ok() } else { Some(text.to_vec()) }
}

/// ImageMagick and GIMP store EXIF data as text: three lines of header, and then hexadecimal digits.
fn from_raw_profile(profile: &[u8]) -> Option<Vec<u8>> {
    let digits: Vec<u8> =
        after(profile, b'\n', 3)?.iter().filter_map(|&digit| Some(char::from(digit).to_digit(16)? as u8)).collect();
    Some(digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect())
}

/// What follows `count` fields that end in `terminator`.
fn after(bytes: &[u8], terminator: u8, count: usize) -> Option<&[u8]> {
    bytes.splitn(count + 1, |&byte| byte == terminator).nth(count)
}
