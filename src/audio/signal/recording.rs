//! One channel at its own rate: what a stream remembers, and then what has just come in.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::sound::Sound;
use super::split::split_around;
use crate::buffer::{Input, Output};
use crate::error::Result;

/// Where a stream's latest samples lie in a ring of float32.
#[derive(Clone, Copy)]
pub struct History {
    /// Samples in the ring.
    pub len: usize,
}

impl History {
    fn read(self, ring: &dyn Input, start: u64, into: &mut [f32]) {
        for (place, part) in self.places(start, into.len()) {
            ring.read(place * size_of::<f32>(), cast_slice_mut(&mut into[part]));
        }
    }

    pub fn write(self, ring: &mut dyn Output, start: u64, samples: &[f32]) {
        for (place, part) in self.places(start, samples.len()) {
            ring.write(place * size_of::<f32>(), cast_slice(&samples[part]));
        }
    }

    /// The parts of `count` samples from `start` that lie before and after the ring's end, each with its place.
    fn places(self, start: u64, count: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let place = (start % self.len as u64) as usize;
        let first = count.min(self.len - place);
        [(place, 0..first), (0, first..count)].into_iter().filter(|(_, part)| !part.is_empty())
    }
}

/// All the samples so far, with silence on both sides.
pub struct Recording<'a> {
    /// A stream's ring, which holds as many of the earlier samples as are still needed.
    pub earlier: Option<(History, &'a dyn Input)>,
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
