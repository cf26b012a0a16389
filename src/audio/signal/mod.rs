//! Downmixing and resampling the caller's channels to a mono signal with random access.

mod recording;
mod resampler;
mod sound;
mod split;

pub use recording::{Recording, RingLayout};
pub use resampler::Resampler;
pub use sound::Sound;
pub use split::split_around;

use crate::base::error::Result;

/// The mono signal that frames are taken from: resampled, zero-padded or truncated to its length, and multiplied by the
/// gain.
pub struct Signal<'a> {
    pub recording: Recording<'a>,
    pub resampler: Option<&'a Resampler>,
    /// How many samples come from the recording. Zeros follow.
    pub heard: u64,
    /// The length including those zeros.
    pub len: u64,
    pub gain: f32,
    /// The resampler's input buffer, of [`Resampler::input_len`] samples.
    pub input: &'a mut [f32],
}

impl Signal<'_> {
    pub fn read(&mut self, start: u64, into: &mut [f32]) -> Result<()> {
        let [_, heard, padding] = split_around(into, start as i64, 0..self.heard);
        padding.fill(0.0);
        match self.resampler {
            Some(resampler) => resampler.read(&self.recording, start, heard, self.input)?,
            None => self.recording.read(start as i64, heard)?,
        }
        if self.gain != 1.0 {
            heard.iter_mut().for_each(|sample| *sample *= self.gain);
        }
        Ok(())
    }
}
