//! The ring buffer that holds the latest samples of live sound. The caller owns its bytes.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::mix::Mix;
use super::sound::Sound;
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::{Scratch, check_working_memory};

/// How many samples of a track are stored at a time.
const BLOCK: usize = 8192;

/// The indexing of a ring buffer of float32 for each track, one after another.
#[derive(Clone, Copy)]
pub struct Ring {
    /// The capacity for one track, in samples.
    pub len: usize,
    pub tracks: usize,
    /// How many samples of a track have been stored.
    pub received: u64,
}

impl Ring {
    /// For a sound that began with this many `channels`.
    pub fn new(len: u64, mix: Mix, channels: usize, received: u64) -> Result<Self> {
        check_count(&"channels", channels, 1, limits::SOUND_CHANNELS)?;
        // Positions must fit 63 bits even at the largest upsampling ratio. At 48 kHz this is nearly three years.
        if received > 1 << 42 {
            fail!(TooLarge, "the stream has had {received} samples, past the limit of {}", 1_u64 << 42);
        }
        let tracks = if mix == Mix::Keep { channels } else { 1 };
        check_working_memory(len.saturating_mul((tracks * size_of::<f32>()) as u64))?;
        Ok(Self { len: len as usize, tracks, received })
    }

    pub fn bytes(self) -> usize {
        self.tracks * self.len * size_of::<f32>()
    }

    /// Refuses a sound whose tracks cannot follow the earlier ones.
    pub fn check_tracks(self, mix: Mix, sound: Sound) -> Result<()> {
        if mix.tracks(sound.channels())? != self.tracks {
            let (now, earlier) = (sound.channels(), self.tracks);
            fail!(
                InvalidArgument,
                "the number of channels changed from {earlier} to {now}, and `spec.channels` is 'keep'"
            );
        }
        Ok(())
    }

    /// Reads a track from position `start` on.
    pub fn read(self, buffer: &dyn Input, track: usize, start: u64, into: &mut [f32]) {
        debug_assert!(self.received - start <= self.len as u64, "the ring no longer holds these samples");
        for (offset, part) in self.segments(track, start, into.len()) {
            buffer.read(offset, cast_slice_mut(&mut into[part]));
        }
    }

    /// Appends a sound, and returns the new `received`. An error leaves the buffer unchanged.
    pub fn append(self, buffer: &mut dyn Output, mix: Mix, sound: Sound, scratch: &mut Scratch) -> Result<u64> {
        check_byte_len("ring", buffer, self.bytes())?;
        self.check_tracks(mix, sound)?;
        let kept = sound.len().saturating_sub(self.len)..sound.len();
        let [staging] = scratch.split([self.tracks * BLOCK * size_of::<f32>()])?.map(cast_slice_mut::<u8, f32>);
        let blocks = kept.clone().step_by(BLOCK).map(|start| (start, BLOCK.min(kept.end - start)));
        let read_block = |start: usize, len: usize, staging: &mut [f32]| {
            (0..self.tracks)
                .zip(staging.chunks_mut(len))
                .try_for_each(|(track, into)| mix.read(sound, track, start, into))
        };
        // Several blocks are read twice, to find a sample that is not finite before any is stored.
        if kept.len() > BLOCK {
            blocks.clone().try_for_each(|(start, len)| read_block(start, len, staging))?;
        }
        for (start, len) in blocks {
            read_block(start, len, staging)?;
            for (track, samples) in (0..self.tracks).zip(staging.chunks(len)) {
                for (offset, part) in self.segments(track, self.received + start as u64, len) {
                    buffer.write(offset, cast_slice(&samples[part]));
                }
            }
        }
        Ok(self.received + sound.len() as u64)
    }

    /// Splits `count` samples from position `start` where the ring buffer wraps around. Yields each segment's offset in
    /// bytes, and its range among the samples.
    fn segments(self, track: usize, start: u64, count: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let index = (start % self.len as u64) as usize;
        let first = count.min(self.len - index);
        let offset = |index: usize| (track * self.len + index) * size_of::<f32>();
        [(offset(index), 0..first), (offset(0), first..count)].into_iter().filter(|(_, part)| !part.is_empty())
    }
}
