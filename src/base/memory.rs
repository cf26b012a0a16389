//! Working memory, and allocations that fail with an error rather than an abort.

use bytemuck::{Pod, Zeroable};

use crate::base::error::{Result, fail};
use crate::base::limits;

/// What stays free for the allocations that are too small to check: settings, messages and single rows.
const HEADROOM: usize = 512 << 10;

/// Refuses a call that would work in more than [`limits::WORKING_BYTES`].
pub(crate) fn check_working_memory(bytes: u64) -> Result<()> {
    if bytes > limits::WORKING_BYTES as u64 {
        fail!(TooLarge, "this needs {bytes} bytes of working memory, past the limit of {}", limits::WORKING_BYTES);
    }
    Ok(())
}

/// Refuses unless `bytes` of working memory can be allocated next.
///
/// In wasm, a failed allocation traps, which leaks all that the call holds. So a large one is tried first. Wasm memory
/// never shrinks, so the room is still there once the trial has been freed.
pub fn check_room(bytes: u64) -> Result<()> {
    check_working_memory(bytes)?;
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes as usize + HEADROOM).is_err() {
        fail!(TooLarge, "out of memory: {bytes} bytes could not be allocated");
    }
    std::hint::black_box(&trial);
    Ok(())
}

/// Allocates `len` zeros, if [`check_room`] allows.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    check_room((len as u64).saturating_mul(size_of::<T>() as u64))?;
    Ok(bytemuck::zeroed_vec(len))
}

/// Makes room for `more` items, if [`check_room`] allows. The capacity at least doubles, as it does in `Vec::reserve`.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more {
        check_room((items.len() + more).max(2 * items.capacity()) as u64 * size_of::<T>() as u64)?;
        items.reserve(more);
    }
    Ok(())
}

/// A reusable scratch buffer, which only grows. Its contents are unspecified between calls.
#[derive(Default)]
pub struct Scratch(Vec<CacheLine>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

impl Scratch {
    /// Disjoint buffers of the given sizes in bytes, each aligned to a cache line.
    pub(crate) fn split<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[&mut [u8]; N]> {
        let mut rest = self.at_least(sizes.iter().map(|size| size.div_ceil(size_of::<CacheLine>())).sum())?;
        Ok(sizes.map(|size| take_aligned(&mut rest, size)))
    }

    fn at_least(&mut self, lines: usize) -> Result<&mut [u8]> {
        if self.0.len() < lines {
            // Freed first, so that the allocator can reuse the space. Doubling keeps the number of regrowths small.
            self.0 = Vec::new();
            self.0 = zeroed(lines.next_power_of_two())?;
        }
        Ok(bytemuck::cast_slice_mut(&mut self.0))
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scratch({} bytes)", size_of_val(&self.0[..]))
    }
}

/// Fills `bytes` with copies of its first `len`.
pub(crate) fn repeat(bytes: &mut [u8], mut len: usize) {
    while len < bytes.len() {
        bytes.copy_within(..len.min(bytes.len() - len), len);
        len *= 2;
    }
}

/// Takes `len` bytes from the front of `rest`, which then starts on the next cache line.
pub(crate) fn take_aligned<'a>(rest: &mut &'a mut [u8], len: usize) -> &'a mut [u8] {
    let (head, tail) = std::mem::take(rest).split_at_mut(len.next_multiple_of(size_of::<CacheLine>()));
    *rest = tail;
    &mut head[..len]
}
