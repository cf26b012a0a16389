//! Where the frames lie in a signal, and what lies past its ends.

use crate::audio::signal::{Signal, split_around};
use crate::error::Result;

/// What a signal `a b c d` goes on with.
#[derive(Clone, Copy, PartialEq)]
pub enum Extension {
    Zeros,
    /// `c b a`
    Reflect,
    /// `d c b a`
    Symmetric,
    /// `d d d`
    Edge,
    /// `a b c`
    Wrap,
}

pub struct Framing {
    /// Samples in a frame.
    pub len: usize,
    /// From the start of one frame to that of the next.
    pub hop: usize,
    /// How far before the signal the first frame starts.
    pub lead: i64,
    /// How far after the signal a frame may end.
    pub trail: i64,
    pub extension: Extension,
    /// Python refuses a signal of fewer samples.
    pub shortest: u64,
    /// Whether frame `i` stands for sample `i * hop`.
    pub is_centered: bool,
}

impl Framing {
    /// How many frames a signal of `len` samples has.
    pub fn count(&self, len: u64) -> u64 {
        if len < self.shortest { 0 } else { self.ending_by(len as i64 + self.trail) }
    }

    /// How many of them are the same in any longer signal.
    pub fn settled_count(&self, len: u64) -> u64 {
        // The first frame's reflection reads as far into the signal as it starts before it.
        if len as i64 <= self.lead { 0 } else { self.count(len).min(self.ending_by(len as i64)) }
    }

    /// How many count as sound, if zeros follow the first `heard` samples. Centred ones count as in Whisper's mask.
    pub fn valid_count(&self, heard: u64) -> u64 {
        if self.is_centered { heard.div_ceil(self.hop as u64) } else { self.count(heard) }
    }

    /// Whether the first frames read the signal's end.
    pub fn wraps(&self) -> bool {
        self.extension == Extension::Wrap
    }

    /// The samples that `frames` in a row cover.
    pub fn span(&self, frames: usize) -> usize {
        (frames - 1) * self.hop + self.len
    }

    fn ending_by(&self, position: i64) -> u64 {
        u64::try_from(position + self.lead - self.len as i64).map_or(0, |room| room / self.hop as u64 + 1)
    }

    /// Reads from the start of `frame`. `spare` is as long as `into`.
    pub fn read(&self, signal: &mut Signal, frame: u64, into: &mut [f32], spare: &mut [f32]) -> Result<()> {
        let (start, len) = ((frame * self.hop as u64) as i64 - self.lead, signal.len);
        let [before, inside, after] = split_around(into, start, 0..len);
        signal.read(start.max(0) as u64, inside)?;
        for (start, outside) in [(start, before), (start.max(len as i64), after)] {
            if self.extension == Extension::Zeros || outside.is_empty() {
                outside.fill(0.0);
                continue;
            }
            let sources = (start..start + outside.len() as i64).map(|position| self.source_of(position, len as i64));
            let (first, last) = sources.clone().fold((i64::MAX, 0), |(min, max), at| (min.min(at), max.max(at)));
            signal.read(first as u64, &mut spare[..=(last - first) as usize])?;
            outside.iter_mut().zip(sources).for_each(|(sample, source)| *sample = spare[(source - first) as usize]);
        }
        Ok(())
    }

    /// The sample that stands at a position outside the signal.
    fn source_of(&self, position: i64, len: i64) -> i64 {
        // A mirrored signal runs forth and back in each period.
        let mirrored = |period: i64, turn: i64| position.rem_euclid(period).min(turn - position.rem_euclid(period));
        match self.extension {
            Extension::Reflect if len > 1 => mirrored(2 * len - 2, 2 * len - 2),
            Extension::Symmetric => mirrored(2 * len, 2 * len - 1),
            Extension::Wrap => position.rem_euclid(len),
            _ => position.clamp(0, len - 1),
        }
    }
}
