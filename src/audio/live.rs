//! Streaming: sound that arrives in chunks, and whose steps are each given once.

use super::extent::Piece;
use super::input::sixteen_bits::RUN_OF_24_BITS;
use super::input::{Recording, Ring, Sound};
use super::plan::AudioPlan;
use crate::base::buffer::{InputOutput, Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::memory::Scratch;

/// The position of a stream, for one plan.
///
/// Its only other state is a ring buffer of its latest samples, which the caller owns.
pub struct Live<'a> {
    plan: &'a AudioPlan,
    history: Ring,
}

impl<'a> Live<'a> {
    /// Refuses a plan that needs the whole sound. `channels` are those of the first chunk, and `received` counts the
    /// samples of one channel so far.
    pub fn new(plan: &'a AudioPlan, channels: usize, received: u64) -> Result<Self> {
        let wraps = plan.framing().is_some_and(|framing| framing.wraps());
        let pad_mode =
            if plan.analyser.as_ref().is_some_and(|it| it.has_filters()) { "mel.pad_mode" } else { "stft.pad_mode" };
        let needs_whole = plan.finish.needs_all_steps().or(wraps.then_some(pad_mode));
        if let Some(setting) = needs_whole.or(plan.repeats().then_some("fill.mode")) {
            fail!(
                Unsupported,
                "`spec.{setting}` needs the whole sound, so it cannot be streamed; use `run` or `window`"
            );
        }
        // A step may wait for its last sample, for the mask, for the rest of its stack, for the frame that `drop_last`
        // drops, and for the steps of its deltas. Those reach as far back too, and so does the padding at the end.
        let frame = plan.framing().map_or(0, |framing| framing.min_samples + 2 * framing.len as u64);
        let deltas = plan.finish.deltas.as_ref().map_or(0, |deltas| 2 * deltas.reach());
        let mask = plan.finish.mask.unwrap_or_default().samples as u64;
        let waiting = frame + mask + RUN_OF_24_BITS as u64 + plan.hop() as u64 * (plan.stack as u64 + 1 + deltas);
        let len = plan.resampler.as_ref().map_or(waiting, |resampler| resampler.history_len(waiting));
        Ok(Self { plan, history: Ring::new(len, plan.mix, channels, received)? })
    }

    /// The size of the ring buffer.
    pub fn ring_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Plans the steps that `sound` completes. Without one the stream ends, and these are all that are left.
    pub fn next(&self, sound: Option<Sound>) -> Result<Piece> {
        let Self { plan, history: Ring { tracks, received, .. } } = *self;
        let total = received + sound.map_or(0, |sound| sound.len() as u64);
        plan.check_uncut("the stream would be", total, "`flush` it first, or use `window` for its latest seconds")?;
        let extent = match sound {
            Some(sound) => self.history.check_tracks(plan.mix, sound).map(|()| plan.settled_extent(total))?,
            // Stopping a stream that has had nothing is no error.
            None if received == 0 => plan.final_extent(0).unwrap_or(plan.settled_extent(0)),
            None => plan.final_extent(plan.resampled_len(received))?,
        };
        plan.piece(tracks, plan.settled_extent(received).steps, extent)
    }

    /// Writes what [`Self::next`] planned, and returns the new `received`. An error leaves the ring buffer unchanged.
    pub fn advance(
        &self,
        sound: Option<Sound>,
        ring: &mut dyn InputOutput,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<u64> {
        check_byte_len("ring", ring, self.ring_bytes())?;
        let (mix, earlier) = (self.plan.mix, Some((self.history, &*ring as _)));
        let recording = Recording { earlier, skipped: 0, sound: sound.unwrap_or(Sound::NONE), mix };
        self.plan.write(&recording, &self.next(sound)?, output, scratch)?;
        sound.map_or(Ok(self.history.received), |sound| self.history.append(ring, mix, sound, scratch))
    }
}
