//! Splitting a signal into overlapping frames, and padding it at both ends.

use crate::audio::input::split_around;
use crate::base::error::Result;

/// The padding mode, shown by what follows a signal `a b c d`.
#[derive(Clone, Copy, PartialEq)]
pub enum PadMode {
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
    /// The hop length: samples from the start of one frame to that of the next.
    pub hop: usize,
    /// How far before the signal the first frame starts.
    pub pad_left: i64,
    /// How far after the signal a frame may end.
    pub pad_right: i64,
    pub pad_mode: PadMode,
    /// The shortest signal that the Python library accepts.
    pub min_samples: u64,
    /// Whether frame `i` is centred on sample `i * hop`.
    pub is_centered: bool,
}

impl Framing {
    /// How many frames a signal of `len` samples has.
    pub fn count(&self, len: u64) -> u64 {
        if len < self.min_samples { 0 } else { self.ending_by(len as i64 + self.pad_right) }
    }

    /// How many of them are final: they are the same in any longer signal.
    pub fn settled_count(&self, len: u64) -> u64 {
        // The first frame's reflection reads as far into the signal as it starts before it.
        if len as i64 <= self.pad_left { 0 } else { self.count(len).min(self.ending_by(len as i64)) }
    }

    /// How many frames are valid, if zeros follow the first `heard` samples. Centred ones count as in Whisper's
    /// attention mask.
    pub fn valid_count(&self, heard: u64) -> u64 {
        if self.is_centered { heard.div_ceil(self.hop as u64) } else { self.count(heard) }
    }

    /// Whether the first frames read the signal's end.
    pub fn wraps(&self) -> bool {
        self.pad_mode == PadMode::Wrap
    }

    /// The samples that this many consecutive `frames` cover.
    pub fn span(&self, frames: usize) -> usize {
        (frames - 1) * self.hop + self.len
    }

    /// The length of the signal that this many `frames` cover, without its padding.
    pub fn unpadded_span(&self, frames: u64) -> u64 {
        (((frames - 1) * self.hop as u64 + self.len as u64) as i64 - self.pad_left - self.pad_right).max(0) as u64
    }

    /// How many frames end at or before `position`.
    fn ending_by(&self, position: i64) -> u64 {
        u64::try_from(position + self.pad_left - self.len as i64).map_or(0, |room| room / self.hop as u64 + 1)
    }

    /// Reads a signal of `len` samples with its padding, from the start of `frame`. `scratch` must be at least as long
    /// as `into`.
    pub fn read(
        &self,
        read_signal: &mut dyn FnMut(u64, &mut [f32]) -> Result<()>,
        len: u64,
        frame: u64,
        into: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<()> {
        let start = (frame * self.hop as u64) as i64 - self.pad_left;
        let [before, inside, after] = split_around(into, start, 0..len);
        read_signal(start.max(0) as u64, inside)?;
        for (start, outside) in [(start, before), (start.max(len as i64), after)] {
            if self.pad_mode == PadMode::Zeros || outside.is_empty() {
                outside.fill(0.0);
                continue;
            }
            let sources = (start..start + outside.len() as i64).map(|position| self.source_of(position, len as i64));
            let (first, last) = sources.clone().fold((i64::MAX, 0), |(min, max), at| (min.min(at), max.max(at)));
            read_signal(first as u64, &mut scratch[..=(last - first) as usize])?;
            outside.iter_mut().zip(sources).for_each(|(sample, source)| *sample = scratch[(source - first) as usize]);
        }
        Ok(())
    }

    /// The index of the sample that pads a position outside the signal.
    fn source_of(&self, position: i64, len: i64) -> i64 {
        // A mirrored signal is periodic: it runs forwards, and then backwards.
        let mirrored = |period: i64, fold: i64| position.rem_euclid(period).min(fold - position.rem_euclid(period));
        match self.pad_mode {
            PadMode::Reflect if len > 1 => mirrored(2 * len - 2, 2 * len - 2),
            PadMode::Symmetric => mirrored(2 * len, 2 * len - 1),
            PadMode::Wrap => position.rem_euclid(len),
            _ => position.clamp(0, len - 1),
        }
    }
}
