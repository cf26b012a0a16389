//! A picture file as the codecs read it. It stays in the caller's memory, and only a window of it is copied.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::rc::Rc;

use crate::base::buffer::Input;

const WINDOW_BYTES: usize = 64 << 10;

/// A shared handle on the bytes of a file.
#[derive(Clone)]
pub struct File<'a> {
    input: Rc<dyn Input + 'a>,
    /// Whether a reader has asked for bytes past the end. It tells a cut-off file from a damaged one.
    ran_out: Rc<Cell<bool>>,
    /// How many zeros a reader finds after the last byte.
    padding: usize,
}

impl<'a> File<'a> {
    pub fn new(input: Rc<dyn Input + 'a>) -> Self {
        Self { input, ran_out: Rc::default(), padding: 0 }
    }

    pub fn padded(&self, padding: usize) -> Self {
        Self { padding, ..self.clone() }
    }

    pub fn len(&self) -> usize {
        self.input.byte_len()
    }

    /// The bytes from `offset` on, with zeros for those past the end.
    pub fn bytes_at<const N: usize>(&self, offset: usize) -> [u8; N] {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes);
        bytes
    }

    fn read_at(&self, offset: usize, into: &mut [u8]) {
        let (inside, past_end) = into.split_at_mut(self.len().saturating_sub(offset).min(into.len()));
        if !inside.is_empty() {
            self.input.read(offset, inside);
        }
        past_end.fill(0);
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
        self.reader_with_start(Vec::new())
    }

    /// A reader that sees `start` in place of the file's first bytes, until it has moved past them.
    pub fn reader_with_start(&self, start: Vec<u8>) -> FileReader<'a> {
        FileReader { file: self.clone(), window: start, offset: 0, index: 0 }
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
        let bytes_left = ((self.file.len() + self.file.padding) as u64).saturating_sub(self.offset);
        self.window.resize(bytes_left.min(WINDOW_BYTES as u64) as usize, 0);
        if self.window.is_empty() {
            self.file.ran_out.set(true);
        } else {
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
