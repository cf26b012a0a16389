//! Streaming: sound that arrives in chunks.

use bytemuck::cast_slice_mut;

use super::extent::Piece;
use super::plan::AudioPlan;
use super::signal::{Recording, RingLayout, Sound};
use crate::base::buffer::{InputOutput, Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::memory::{Scratch, check_working_memory};

/// The position of a stream, for one plan.
///
/// Its only other state is a ring buffer of its latest samples, which the caller owns.
pub struct Live<'a> {
    plan: &'a AudioPlan,
    history: RingLayout,
    received: u64,
}

impl<'a> Live<'a> {
    /// Refuses a plan that needs the whole sound. `received` counts the samples of one channel so far.
    pub fn new(plan: &'a AudioPlan, received: u64) -> Result<Self> {
        let wraps = plan.framing().is_some_and(|framing| framing.wraps()).then_some("mel.pad_mode");
        if let Some(setting) = plan.finish.needs_all_steps().or(wraps) {
            fail!(Unsupported, "`spec.{setting}` needs the whole sound, so it cannot be streamed; use `run`");
        }
        // Positions must fit 63 bits even at the largest upsampling ratio. At 48 kHz this is nearly three years.
        if received > 1 << 42 {
            fail!(TooLarge, "the stream has had {received} samples, past the limit of {}", 1_u64 << 42);
        }
        // A step may wait for its last sample, for the rest of its stack, and for the frame that `drop_last` drops.
        let frame = plan.framing().map_or(0, |framing| framing.min_samples + framing.len as u64 + 1);
        let waiting = frame + plan.hop() as u64 * (plan.stack as u64 + 1);
        let len = plan.resampler.as_ref().map_or(waiting, |resampler| resampler.history_len(waiting));
        check_working_memory(len * size_of::<f32>() as u64)?;
        Ok(Self { plan, history: RingLayout { len: len as usize }, received })
    }

    /// The size of the ring buffer.
    pub fn ring_bytes(&self) -> usize {
        self.history.len * size_of::<f32>()
    }

    /// Plans the steps that `sound` completes. Without one the stream ends, and these are all that are left.
    pub fn next(&self, sound: Option<Sound>) -> Result<Piece> {
        let extent = match sound {
            Some(sound) => self.plan.settled_extent(self.received + sound.len() as u64)?,
            // Stopping a stream that has had nothing is no error.
            None if self.received == 0 => self.plan.final_extent(0).or_else(|_| self.plan.settled_extent(0))?,
            None => self.plan.final_extent(self.received)?,
        };
        self.plan.piece(self.plan.settled_extent(self.received)?.steps, extent)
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
        let new = sound.map_or(Ok(Sound::NONE), |sound| sound.select_channel(self.plan.channel))?;
        let recording = Recording { earlier: Some((self.history, ring)), received: self.received, sound: new };
        self.plan.write(recording, &self.next(sound)?, output, scratch)?;

        let kept = new.len().min(self.history.len);
        let [latest] = scratch.split([kept * size_of::<f32>()])?.map(cast_slice_mut);
        let received = self.received + new.len() as u64;
        new.read(new.len() - kept, latest)?;
        self.history.write(ring, received - kept as u64, latest);
        Ok(received)
    }
}
