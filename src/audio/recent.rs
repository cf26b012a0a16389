//! A sliding window over live sound: its latest seconds, which are processed as a whole.

use super::extent::Piece;
use super::input::{Recording, Ring, Sound};
use super::plan::AudioPlan;
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::checks::Rule;
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::Scratch;

/// The position of a sliding window, for one plan. Its samples are in a ring buffer, which the caller owns.
pub struct Recent<'a> {
    plan: &'a AudioPlan,
    history: Ring,
}

impl<'a> Recent<'a> {
    /// Refuses `seconds` that the spec would cut, or could never process. `channels` are those of the first chunk, and
    /// `received` counts the samples of one channel so far.
    pub fn new(plan: &'a AudioPlan, seconds: f64, channels: usize, received: u64) -> Result<Self> {
        Rule::POSITIVE.check(&"seconds", seconds)?;
        let len = (seconds * plan.input_rate as f64).round().max(1.0);
        if len > limits::SAMPLES as f64 {
            fail!(TooLarge, "`seconds` is {}, past the limit of {} samples", Number(seconds), limits::SAMPLES);
        }
        // The nearest number of samples may be up to half a sample longer than `seconds`.
        plan.check_uncut("the window is", (seconds * plan.input_rate as f64) as u64, "give it fewer `seconds`")?;
        let (held, needed) = (plan.resampled_len(len as u64), plan.shortest_sound());
        if held < needed {
            fail!(
                InvalidArgument,
                "the window is too short: it holds {held} samples at `spec.sample_rate`, and the spec needs {needed}"
            );
        }
        Ok(Self { plan, history: Ring::new(len as u64, plan.mix, channels, received)? })
    }

    /// The size of the ring buffer.
    pub fn ring_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Stores a chunk, and returns the new `received`. An error leaves the ring buffer unchanged.
    pub fn push(&self, sound: Sound, ring: &mut dyn Output, scratch: &mut Scratch) -> Result<u64> {
        self.history.append(ring, self.plan.mix, sound, scratch)
    }

    /// Plans the result for the samples in the window.
    pub fn latest(&self) -> Result<Piece> {
        let Self { plan, history } = self;
        plan.piece(history.tracks, 0, plan.final_extent(plan.resampled_len(self.len()))?)
    }

    /// Writes what [`Self::latest`] planned.
    pub fn write(&self, ring: &dyn Input, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        check_byte_len("ring", ring, self.ring_bytes())?;
        let (earlier, skipped) = (Some((self.history, ring)), self.history.received - self.len());
        let recording = Recording { earlier, skipped, sound: Sound::NONE, mix: self.plan.mix };
        self.plan.write(&recording, &self.latest()?, output, scratch)
    }

    fn len(&self) -> u64 {
        self.history.received.min(self.history.len as u64)
    }
}
