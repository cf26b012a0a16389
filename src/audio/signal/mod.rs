//! From a caller's channels to one channel at the spec's rate, which can be read at any position.

mod recording;
mod resampler;
mod sound;
mod split;

pub use recording::{History, Recording};
pub use resampler::Resampler;
pub use sound::Sound;
pub use split::split_around;

use crate::error::Result;

/// The samples that frames are cut from: resampled, padded or cut to their length, and amplified.
pub struct Signal<'a> {
    pub recording: Recording<'a>,
    pub resampler: Option<&'a Resampler>,
    /// How many samples come from the recording. Zeros follow.
    pub heard: u64,
    /// With those zeros.
    pub len: u64,
    pub gain: f32,
    /// Room for [`Resampler::input_len`] samples.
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
