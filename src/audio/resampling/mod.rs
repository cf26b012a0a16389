//! Changing the sample rate. Each library is a kernel for one polyphase filter, with its own rules for the two ends.

mod ffmpeg;
mod kaiser;
mod polyphase;
mod ratio;
mod soxr;
mod torchaudio;

pub use torchaudio::{SincOptions, SincWindow};

use super::input::{Load, Track, split_around};
use crate::base::error::Result;
use polyphase::Polyphase;
use ratio::Ratio;

/// About how many samples are read at a time.
const READ_LEN: usize = 8192;

pub struct Resampler {
    load: Load,
    filter: Polyphase,
}

impl Resampler {
    /// `options` are torchaudio's.
    pub fn new(load: Load, options: Option<SincOptions>, from_rate: usize, to_rate: usize) -> Result<Self> {
        let ratio = Ratio::new(from_rate as u64, to_rate as u64);
        let filter = match load {
            Load::Torchaudio => torchaudio::filter(ratio, options),
            Load::Librosa => soxr::filter(ratio),
            Load::Ffmpeg | Load::FfmpegS16 => ffmpeg::filter(ratio),
        }?;
        Ok(Self { load, filter })
    }

    /// The output length for a complete signal of `inputs` samples.
    pub fn output_len(&self, inputs: u64) -> u64 {
        let Polyphase { ratio, half_width, .. } = self.filter;
        match self.load {
            Load::Torchaudio => torchaudio::output_len(ratio, inputs),
            Load::Librosa => soxr::padded_len(ratio, inputs),
            Load::Ffmpeg | Load::FfmpegS16 => ffmpeg::output_len(ratio, half_width as u64, inputs),
        }
    }

    /// The same, without any sample that only a library's rounding adds after the signal's end.
    pub fn exact_len(&self, inputs: u64) -> u64 {
        self.output_len(inputs).min(self.filter.ratio.outputs_within(inputs))
    }

    /// How many outputs are final after `inputs` samples of a stream: no later input can change them.
    pub fn settled_len(&self, inputs: u64) -> u64 {
        let Polyphase { ratio, half_width, .. } = self.filter;
        ratio.outputs_within(inputs.saturating_sub(half_width as u64)).min(self.output_len(inputs))
    }

    /// The input history that a stream needs to compute the last `outputs` of its final samples, and all later ones.
    pub fn history_len(&self, outputs: u64) -> u64 {
        let Polyphase { ratio, half_width, .. } = self.filter;
        // Below 2^29, where torchaudio rounds its length to float32, adjacent floats are up to 32 apart.
        ((outputs + 32) * ratio.from).div_ceil(ratio.to) + 2 * half_width as u64
    }

    /// The most input samples that `read` holds at a time.
    pub fn input_len(&self) -> usize {
        READ_LEN + self.filter.taps
    }

    /// Computes the outputs from position `start` on. `input` is a buffer of [`Self::input_len`] samples.
    pub fn read(&self, track: &Track, start: u64, into: &mut [f32], input: &mut [f32]) -> Result<()> {
        let (filter, ratio) = (&self.filter, self.filter.ratio);
        let end = if self.load == Load::Librosa { soxr::output_len(ratio, track.len()) } else { i64::MAX as u64 };
        let [_, into, padding] = split_around(into, start as i64, 0..end);
        padding.fill(0.0);

        let chunk_len = (READ_LEN as u64 * ratio.to / ratio.from).clamp(1, READ_LEN as u64) as usize;
        for (into, start) in into.chunks_mut(chunk_len).zip((start..).step_by(chunk_len)) {
            let (first, last) = (filter.first_input(start), filter.first_input(start + into.len() as u64 - 1));
            let input = &mut input[..(last - first) as usize + filter.taps];
            track.read(first, input)?;
            if self.load.is_ffmpeg() {
                ffmpeg::mirror_ends(track, first, filter.half_width, input)?;
            }
            filter.run(input, start, into);
        }
        Ok(())
    }
}
