//! A PNG's chunks, found by their lengths. The crate png would read all the pixels to reach the metadata after them.

use std::ops::Range;

use crate::decode::file::File;

const SIGNATURE_BYTES: usize = 8;

/// About how many bytes one step of [`CrcCheck`] reads.
const STEP_BYTES: usize = 1 << 18;

pub struct Chunk {
    pub kind: [u8; 4],
    pub data: Range<usize>,
}

/// The chunks up to `IEND`, or up to one that the file does not hold whole.
pub fn chunks<'a>(file: &File<'a>) -> impl Iterator<Item = Chunk> + use<'a> {
    let file = file.clone();
    let mut offset = Some(SIGNATURE_BYTES);
    std::iter::from_fn(move || {
        let start = offset? + 8;
        let (length, kind) = (u32::from_be_bytes(file.bytes_at(start - 8)) as usize, file.bytes_at(start - 4));
        let end = start.checked_add(length).filter(|&end| end <= file.len().saturating_sub(4))?;
        offset = (kind != *b"IEND").then_some(end + 4);
        Some(Chunk { kind, data: start..end })
    })
}

/// Verifies the CRCs of some chunks in short steps. One chunk may hold all the pixels.
pub struct CrcCheck<'a, I> {
    file: File<'a>,
    chunks: I,
    /// The bytes of the current chunk that are not in `crc` yet.
    unread: Option<Range<usize>>,
    crc: crc32fast::Hasher,
}

impl<'a, I: Iterator<Item = Chunk>> CrcCheck<'a, I> {
    pub fn new(file: &File<'a>, chunks: I) -> Self {
        Self { file: file.clone(), chunks, unread: None, crc: crc32fast::Hasher::new() }
    }

    /// Whether all are right, once that is known.
    pub fn step(&mut self) -> Option<bool> {
        let mut budget = STEP_BYTES;
        while budget > 0 {
            // The CRC covers the kind too.
            let next = || self.chunks.next().map(|Chunk { data, .. }| data.start - 4..data.end);
            let Some(Range { start, end }) = self.unread.take().or_else(next) else { return Some(true) };
            let count = budget.min(end - start);
            self.crc.update(&self.file.bytes(start..start + count));
            budget -= count;
            if start + count < end {
                self.unread = Some(start + count..end);
            } else if std::mem::take(&mut self.crc).finalize() != u32::from_be_bytes(self.file.bytes_at(end)) {
                return Some(false);
            }
        }
        None
    }
}
