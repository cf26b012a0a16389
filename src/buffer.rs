//! Bulk data that lives outside wasm memory, and the working memory that it passes through.

use bytemuck::{Pod, Zeroable};

use crate::error::{Result, fail};
use crate::limits;

/// Bytes that can be read in pieces.
pub trait Input {
    /// Fills `into` from byte `offset`. The range has been checked against the buffer's length.
    fn read(&self, offset: usize, into: &mut [u8]);
}

/// Bytes that can be written in pieces.
pub trait Output {
    /// Writes `from` at byte `offset`. The range has been checked against the buffer's length.
    fn write(&mut self, offset: usize, from: &[u8]);
}

impl<T: Pod> Input for &[T] {
    fn read(&self, offset: usize, into: &mut [u8]) {
        into.copy_from_slice(&bytemuck::cast_slice(self)[offset..][..into.len()]);
    }
}

impl<T: Pod> Output for &mut [T] {
    fn write(&mut self, offset: usize, from: &[u8]) {
        bytemuck::cast_slice_mut(self)[offset..][..from.len()].copy_from_slice(from);
    }
}

impl<T: Pod> Output for Vec<T> {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.as_mut_slice().write(offset, from);
    }
}

/// Refuses a call that would work in more than [`limits::WORKING_BYTES`].
pub fn check_working_memory(bytes: u64) -> Result<()> {
    if bytes > limits::WORKING_BYTES as u64 {
        fail!(TooLarge, "this needs {bytes} bytes of working memory, past the limit of {}", limits::WORKING_BYTES);
    }
    Ok(())
}

/// What stays free for allocations too small to check: settings, paths, messages and rows.
const HEADROOM: usize = 512 << 10;

/// Refuses unless `bytes` can be allocated next. An allocation that fails traps, and leaks all that the call holds.
#[inline(never)]
pub fn check_room(bytes: u64) -> Result<()> {
    check_working_memory(bytes)?;
    // Wasm memory never shrinks, so the room is still there once the trial is freed.
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes as usize + HEADROOM).is_err() {
        fail!(TooLarge, "out of memory: {bytes} bytes could not be allocated");
    }
    std::hint::black_box(&trial);
    Ok(())
}

/// `len` zeros, or an error where `vec!` would trap.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    check_room(len as u64 * size_of::<T>() as u64)?;
    Ok(bytemuck::zeroed_vec(len))
}

/// Working memory that lasts from call to call and only grows. Its contents mean nothing between calls.
#[derive(Default)]
pub struct Scratch(Vec<Line>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Scratch {
    /// Separate buffers of the given sizes in bytes, each starting on a cache line.
    pub fn split<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[&mut [u8]; N]> {
        let lines: usize = sizes.iter().map(|size| size.div_ceil(size_of::<Line>())).sum();
        if self.0.len() < lines {
            // Freed first, so that the allocator can reuse the space. Doubling bounds the number of regrowths.
            self.0 = Vec::new();
            self.0 = zeroed(lines.next_power_of_two())?;
        }
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
        Ok(sizes.map(|size| {
            let (head, tail) = std::mem::take(&mut rest).split_at_mut(size.next_multiple_of(size_of::<Line>()));
            rest = tail;
            &mut head[..size]
        }))
    }
}
