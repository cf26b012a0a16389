//! What zune-jpeg does not tell of a JPEG's markers: its first EXIF segment, and how its scan ends.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use crate::decode::file::{File, FileReader};

/// The first byte of every marker, and the codes that follow it.
const MARKER: u8 = 0xff;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const APP1: u8 = 0xe1;

fn is_restart(code: u8) -> bool {
    (0xd0..=0xd7).contains(&code)
}

/// Moves past the next marker, and gives its code.
fn next_marker(reader: &mut FileReader) -> io::Result<Option<u8>> {
    loop {
        reader.skip_until(MARKER)?;
        match reader.fill_buf()?.first().copied() {
            // An escaped 0xFF, or padding.
            Some(0 | MARKER) => {}
            code => {
                reader.consume(usize::from(code.is_some()));
                return Ok(code);
            }
        }
    }
}

/// Editors may add a second segment. Pillow reads the first, and zune-jpeg 0.5.19 keeps the last.
pub fn first_exif(file: &File) -> io::Result<Option<Vec<u8>>> {
    let mut reader = file.reader();
    reader.seek(SeekFrom::Start(2))?;
    while let Some(code) = next_marker(&mut reader)?.filter(|&code| code != START_OF_SCAN) {
        let mut length = [0; 2];
        reader.read_exact(&mut length)?;
        let (start, length) = (reader.stream_position()? as usize, u16::from_be_bytes(length).saturating_sub(2));
        if code == APP1 && file.bytes_at(start) == *b"Exif\0\0" {
            return Ok(Some(file.bytes(start..start + usize::from(length))));
        }
        reader.seek_relative(length.into())?;
    }
    Ok(None)
}

/// Where the compressed data of a file with one scan ends.
pub struct ScanEnd {
    /// The offset of the marker after it, or else the file's length.
    offset: usize,
    /// Whether that is the end marker, with no stray restart marker before it.
    pub is_regular: bool,
    /// Whether it has restart markers, and no end marker.
    is_open_interval: bool,
}

impl ScanEnd {
    pub fn find(file: &File, scan_start: u64) -> io::Result<Self> {
        let (mut offset, mut has_restarts) = (file.len() - 2, false);
        // Phones append other data after the end marker.
        if file.bytes_at(offset) != [MARKER, END_OF_IMAGE] {
            let mut reader = file.reader();
            reader.seek(SeekFrom::Start(scan_start))?;
            offset = loop {
                match next_marker(&mut reader)? {
                    Some(code) if is_restart(code) => has_restarts = true,
                    Some(_) => break reader.stream_position()? as usize - 2,
                    None => break file.len(),
                }
            };
        }
        let [first, before, _, code] = file.bytes_at(offset - 2);
        let is_regular = code == END_OF_IMAGE && !(first == MARKER && is_restart(before));
        Ok(Self { offset, is_regular, is_open_interval: has_restarts && code != END_OF_IMAGE })
    }

    /// The file with an end marker after its last restart interval, if it lacks one. zune-jpeg 0.5.19 needs that, where
    /// libjpeg does not.
    pub fn with_last_interval_closed<'a>(&self, file: &File<'a>) -> Option<File<'a>> {
        self.is_open_interval.then(|| file.with_tail(self.offset, &[MARKER, END_OF_IMAGE]))
    }
}
