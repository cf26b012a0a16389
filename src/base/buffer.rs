//! Random access to bytes that may lie outside the crate's memory, such as a typed array or a mapped file.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::base::error::{Result, fail};

/// A byte buffer of known length. Slices and `Vec`s of numbers are buffers, in native byte order.
pub trait Buffer {
    /// How many bytes there are. The crate asks for no range that goes past this.
    fn byte_len(&self) -> usize;
}

/// A buffer that can be read.
pub trait Input: Buffer {
    /// Fills `into` with the bytes from `offset` on.
    fn read(&self, offset: usize, into: &mut [u8]);

    /// A strided copy of rows of `len` bytes, from `offset` on. Rows are `stride` bytes apart here, and `into_stride`
    /// in `into`.
    fn read_rows(&self, offset: usize, stride: usize, len: usize, into: &mut [u8], into_stride: usize) {
        for (y, row) in into.chunks_mut(into_stride).enumerate() {
            self.read(offset + y * stride, &mut row[..len]);
        }
    }
}

/// A buffer that can be written.
pub trait Output: Buffer {
    /// Replaces the bytes from `offset` on with `from`.
    fn write(&mut self, offset: usize, from: &[u8]);
}

/// A buffer that can be both read and written.
pub trait InputOutput: Input + Output {}

impl<T: Input + Output> InputOutput for T {}

/// Refuses a buffer that is shorter than the work `needs`.
pub(crate) fn check_byte_len(name: &str, buffer: &dyn Buffer, needs: usize) -> Result<()> {
    let len = buffer.byte_len();
    if len < needs {
        fail!(InvalidArgument, "`{name}` has {len} bytes, but needs {needs}");
    }
    Ok(())
}

macro_rules! in_memory {
    (readable: $($readable:ty),*; writable: $($writable:ty),*) => {
        $(impl<T: Pod> Buffer for $readable {
            fn byte_len(&self) -> usize {
                size_of_val(&self[..])
            }
        }

        /// A range that goes past the end is not read.
        impl<T: Pod> Input for $readable {
            fn read(&self, offset: usize, into: &mut [u8]) {
                if let Some(bytes) = cast_slice(self).get(offset..offset.saturating_add(into.len())) {
                    into.copy_from_slice(bytes);
                }
            }
        })*

        $(/// A range that goes past the end is not written.
        impl<T: Pod> Output for $writable {
            fn write(&mut self, offset: usize, from: &[u8]) {
                if let Some(bytes) = cast_slice_mut(self).get_mut(offset..offset.saturating_add(from.len())) {
                    bytes.copy_from_slice(from);
                }
            }
        })*
    };
}

in_memory!(readable: &[T], &mut [T], Vec<T>; writable: &mut [T], Vec<T>);
