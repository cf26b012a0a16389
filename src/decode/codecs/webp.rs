//! WebP, by image-webp.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use image_webp::WebPDecoder;

use super::{METADATA_BYTES, Opened, Opening, whole};
use crate::decode::file::File;
use crate::decode::header::{Header, Samples};
use crate::decode::orientation::read_orientation;

const FIRST_CHUNK: usize = 12;

/// Where an extended file, whose first chunk is `VP8X`, says which other chunks it has.
const FLAGS: usize = 20;
const HAS_ALPHA: u8 = 0x10;
const HAS_EXIF: u8 = 0x08;
const HAS_XMP: u8 = 0x04;

/// Where the chunk of an animation's frame says how it is drawn.
const FRAME_FLAGS: usize = 15;
const DO_NOT_BLEND: u8 = 0x02;

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let file = opening.file;
    // libwebp refuses a file that is shorter than it says. image-webp 0.2.5 can make up the missing pixels.
    if u64::from(u32::from_le_bytes(file.bytes_at(4))) + 8 > file.len() as u64 {
        return Err(file.cut_off().into());
    }
    let flags = (file.bytes_at(FIRST_CHUNK) == *b"VP8X").then(|| u8::from_le_bytes(file.bytes_at(FLAGS)));
    let start = flags.map(|flags| corrected_start(file, flags)).unwrap_or_default();
    let mut decoder = WebPDecoder::new(file.with_start(start).reader())?;
    let (width, height) = decoder.dimensions();
    let size = opening.size(width, height)?;
    // Besides the result, it holds the codec's own planes, and for an animation a frame and a canvas.
    opening.check_held(size, size.area() * if decoder.is_animated() { 14 } else { 7 })?;

    let metadata = |flag: u8, kind| {
        let data = (flags? & flag != 0).then(|| find(file, kind))??;
        (data.len() <= METADATA_BYTES).then(|| file.bytes(data))
    };
    let header = Header {
        orientation: read_orientation(metadata(HAS_EXIF, b"EXIF").as_deref(), metadata(HAS_XMP, b"XMP ").as_deref()),
        ..Header::new(size, if decoder.has_alpha() { Samples::Rgba } else { Samples::Rgb })
    };
    whole(header, move |pixels| {
        // image-webp 0.2.5 panics on an animation whose frame misstates its size.
        Ok(catch_unwind(AssertUnwindSafe(|| decoder.read_image(pixels)))
            .map_err(|_| "its first frame is damaged")??)
    })
}

/// The first bytes of an extended file, changed so that image-webp 0.2.5 reads it as libwebp does.
fn corrected_start(file: &File, flags: u8) -> Vec<u8> {
    let frame_flags = find(file, b"ANMF").map(|frame| frame.start + FRAME_FLAGS);
    let mut start = file.bytes(0..frame_flags.unwrap_or(FLAGS) + 1);
    // Programs that strip a chunk may leave its flag, and the crate would miss the chunk.
    let lacks_alpha = find(file, b"VP8 ").is_some() && find(file, b"ALPH").is_none();
    start[FLAGS] = flags & !(HAS_EXIF | HAS_XMP | if lacks_alpha { HAS_ALPHA } else { 0 });
    if let Some(offset) = frame_flags {
        // The crate would blend the first frame with an empty canvas, which rounds its colours down.
        start[offset] |= DO_NOT_BLEND;
    }
    start
}

/// The data of the first chunk of a kind.
fn find(file: &File, kind: &[u8; 4]) -> Option<Range<usize>> {
    let mut offset = FIRST_CHUNK;
    loop {
        let (start, length) = (offset + 8, u32::from_le_bytes(file.bytes_at(offset + 4)) as usize);
        let end = start.checked_add(length).filter(|&end| end <= file.len())?;
        if file.bytes_at(offset) == *kind {
            return Some(start..end);
        }
        offset = end.next_multiple_of(2);
    }
}
