//! The mono signal at the input's sample rate: a stream's history, followed by the new chunk.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::sound::Sound;
use super::split::split_around;
use crate::base::buffer::{Input, Output};
use crate::base::error::Result;

/// The indexing of a ring buffer of float32, which holds a stream's latest samples.
#[derive(Clone, Copy)]
pub struct RingLayout {
    /// The ring buffer's capacity, in samples.
    pub len: usize,
}

impl RingLayout {
    fn read(self, ring: &dyn Input, start: u64, into: &mut [f32]) {
        for (index, part) in self.segments(start, into.len()) {
            ring.read(index * size_of::<f32>(), cast_slice_mut(&mut into[part]));
        }
    }

    pub fn write(self, ring: &mut dyn Output, start: u64, samples: &[f32]) {
        for (index, part) in self.segments(start, samples.len()) {
            ring.write(index * size_of::<f32>(), cast_slice(&samples[part]));
        }
    }

    /// Splits `count` samples from position `start` where the ring buffer wraps around. Yields each segment's index in
    /// the ring buffer, and its range among the samples.
    fn segments(self, start: u64, count: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let index = (start % self.len as u64) as usize;
        let first = count.min(self.len - index);
        [(index, 0..first), (0, first..count)].into_iter().filter(|(_, part)| !part.is_empty())
    }
}

/// All the samples so far, with silence on both sides.
pub struct Recording<'a> {
    /// A stream's ring buffer, which holds as many of the earlier samples as are still needed.
    pub earlier: Option<(RingLayout, &'a dyn Input)>,
    /// How many samples came before `sound`.
    pub received: u64,
    pub sound: Sound<'a>,
}

impl Recording<'_> {
    pub fn read(&self, start: i64, into: &mut [f32]) -> Result<()> {
        let [before, new, after] = split_around(into, start, self.received..self.received + self.sound.len() as u64);
        let [silence, old, _] = split_around(before, start, 0..self.received);
        silence.fill(0.0);
        after.fill(0.0);
        let start = start.max(0) as u64;
        if let Some((history, ring)) = self.earlier.filter(|_| !old.is_empty()) {
            debug_assert!(self.received - start <= history.len as u64, "the ring no longer holds these samples");
            history.read(ring, start, old);
        }
        if new.is_empty() { Ok(()) } else { self.sound.read(start.saturating_sub(self.received) as usize, new) }
    }
}
