//! A picture file as the codecs read it. It stays in the caller's memory, and only a window of it is copied.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use crate::base::buffer::Input;

const WINDOW_BYTES: usize = 64 << 10;

/// A shared handle on the bytes of a file.
#[derive(Clone)]
pub struct File<'a> {
    input: Rc<dyn Input + 'a>,
    /// Whether a reader has asked for bytes past the end. It tells a cut-off file from a damaged one.
    ran_out: Rc<Cell<bool>>,
    len: usize,
    /// What stands in place of the first bytes.
    start: Rc<[u8]>,
    /// What a reader finds after the last byte.
    tail: &'static [u8],
}

impl<'a> File<'a> {
    pub fn new(input: Rc<dyn Input + 'a>) -> Self {
        Self { len: input.byte_len(), input, ran_out: Rc::default(), start: Rc::default(), tail: &[] }
    }

    /// The file with `start` in place of its first bytes.
    pub fn with_start(&self, start: Vec<u8>) -> Self {
        Self { start: start.into(), ..self.clone() }
    }

    /// The first `len` bytes, after which a reader finds `tail`. A reader that gets that far has run out all the same.
    pub fn with_tail(&self, len: usize, tail: &'static [u8]) -> Self {
        Self { len, tail, ..self.clone() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The bytes from `offset` on, with zeros for those past the end.
    pub fn bytes_at<const N: usize>(&self, offset: usize) -> [u8; N] {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes);
        bytes
    }

    /// The same, for a range.
    pub fn bytes(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; range.len()];
        self.read_at(range.start, &mut bytes);
        bytes
    }

    fn read_at(&self, offset: usize, into: &mut [u8]) {
        let count = self.len.saturating_sub(offset).min(into.len());
        if count > 0 {
            self.input.read(offset, &mut into[..count]);
        }
        into.iter_mut().zip(self.start.get(offset..).unwrap_or_default()).for_each(|(into, &byte)| *into = byte);
    }

    /// Whether a reader has run out of bytes since the last call.
    pub fn take_ran_out(&self) -> bool {
        self.ran_out.take()
    }

    /// Records that the file is shorter than it says, and gives the error for that.
    pub fn cut_off(&self) -> io::Error {
        self.ran_out.set(true);
        io::ErrorKind::UnexpectedEof.into()
    }

    pub fn reader(&self) -> FileReader<'a> {
        FileReader { file: self.clone(), window: Vec::new(), offset: 0, index: 0 }
    }
}

/// A buffered reader whose seeks keep the buffer. `BufReader`'s discard it, and zune-jpeg seeks at every byte of 0xFF.
pub struct FileReader<'a> {
    file: File<'a>,
    window: Vec<u8>,
    /// Where the window starts in the file.
    offset: u64,
    /// The position in the window.
    index: usize,
}

impl FileReader<'_> {
    #[cold]
    fn slide_window(&mut self) {
        self.offset += std::mem::take(&mut self.index) as u64;
        if let Some(past_end) = self.offset.checked_sub(self.file.len as u64) {
            self.file.ran_out.set(true);
            self.window = self.file.tail[past_end.min(self.file.tail.len() as u64) as usize..].to_vec();
        } else {
            self.window.resize(WINDOW_BYTES.min(self.file.len - self.offset as usize), 0);
            self.file.read_at(self.offset as usize, &mut self.window);
        }
    }
}

impl BufRead for FileReader<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.index >= self.window.len() {
            self.slide_window();
        }
        Ok(&self.window[self.index..])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.index += count;
    }
}

impl Read for FileReader<'_> {
    #[inline]
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = Read::read(&mut self.fill_buf()?, into)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for FileReader<'_> {
    #[inline]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(distance) => (self.offset + self.index as u64).checked_add_signed(distance),
            SeekFrom::End(distance) => (self.file.len() as u64).checked_add_signed(distance),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        match position.checked_sub(self.offset).filter(|&index| index <= self.window.len() as u64) {
            Some(index) => self.index = index as usize,
            None => {
                self.window.clear();
                (self.offset, self.index) = (position, 0);
            }
        }
        Ok(position)
    }
}
