//! The tracks at the input's sample rate: the history of live sound, followed by the new chunk.

use super::mix::Mix;
use super::ring::Ring;
use super::sound::Sound;
use super::split::split_around;
use crate::base::buffer::Input;
use crate::base::error::Result;

pub struct Recording<'a> {
    /// The ring buffer of live sound, which holds as many of the earlier samples as are still needed.
    pub earlier: Option<(Ring, &'a dyn Input)>,
    /// How many of those came before the recording's start.
    pub skipped: u64,
    pub sound: Sound<'a>,
    pub mix: Mix,
}

/// All of one track's samples so far, with silence on both sides.
pub struct Track<'a> {
    pub recording: &'a Recording<'a>,
    pub index: usize,
}

impl Track<'_> {
    pub fn len(&self) -> u64 {
        self.earlier_len() + self.recording.sound.len() as u64
    }

    fn earlier_len(&self) -> u64 {
        self.recording.earlier.map_or(0, |(ring, _)| ring.received - self.recording.skipped)
    }

    pub fn read(&self, start: i64, into: &mut [f32]) -> Result<()> {
        let (&Recording { earlier, skipped, sound, mix }, earlier_len) = (self.recording, self.earlier_len());
        let [before, new, after] = split_around(into, start, earlier_len..self.len());
        let [silence, old, _] = split_around(before, start, 0..earlier_len);
        silence.fill(0.0);
        after.fill(0.0);
        let start = start.max(0) as u64;
        if let Some((ring, buffer)) = earlier.filter(|_| !old.is_empty()) {
            ring.read(buffer, self.index, skipped + start, old);
        }
        if new.is_empty() {
            Ok(())
        } else {
            mix.read(sound, self.index, start.saturating_sub(earlier_len) as usize, new)
        }
    }
}
