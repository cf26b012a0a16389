//! Changing the sample rate. Each library is one polyphase filter or a cascade of them, with its own rules for the two ends.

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
    ratio: Ratio,
    stages: Vec<Polyphase>,
    /// How many inputs to each side of an output can affect it.
    reach: u64,
}

impl Resampler {
    /// `options` are torchaudio's.
    pub fn new(load: Load, options: Option<SincOptions>, from_rate: usize, to_rate: usize) -> Result<Self> {
        let ratio = Ratio::new(from_rate as u64, to_rate as u64);
        let stages = match load {
            Load::Torchaudio => vec![torchaudio::filter(ratio, options)?],
            Load::Librosa => soxr::cascade(ratio)?,
            Load::Ffmpeg | Load::FfmpegS16 => vec![ffmpeg::filter(ratio)?],
        };
        let reach = stages.iter().rfold(0, |later: u64, stage| {
            (later * stage.ratio.from).div_ceil(stage.ratio.to) + stage.half_width as u64
        });
        Ok(Self { load, ratio, stages, reach })
    }

    /// The output length for a complete signal of `inputs` samples.
    pub fn output_len(&self, inputs: u64) -> u64 {
        match self.load {
            Load::Torchaudio => torchaudio::output_len(self.ratio, inputs),
            Load::Librosa => soxr::padded_len(self.ratio, inputs),
            Load::Ffmpeg | Load::FfmpegS16 => ffmpeg::output_len(self.ratio, self.reach, inputs),
        }
    }

    /// The same, without any sample that only a library's rounding adds after the signal's end.
    pub fn exact_len(&self, inputs: u64) -> u64 {
        self.output_len(inputs).min(self.ratio.outputs_within(inputs))
    }

    /// How many outputs are final after `inputs` samples of a stream: no later input can change them.
    pub fn settled_len(&self, inputs: u64) -> u64 {
        // FFmpeg starts only once it has more than a filter's length.
        if self.load.is_ffmpeg() && inputs <= 2 * self.reach {
            return 0;
        }
        self.ratio.outputs_within(inputs.saturating_sub(self.reach)).min(self.output_len(inputs))
    }

    /// The input history that a stream needs to compute the last `outputs` of its final samples, and all later ones.
    pub fn history_len(&self, outputs: u64) -> u64 {
        // Below 2^29, where torchaudio rounds its length to float32, adjacent floats are up to 32 apart.
        ((outputs + 32) * self.ratio.from).div_ceil(self.ratio.to) + 2 * self.reach
    }

    /// The length of the scratch buffer that `read` needs.
    pub fn work_len(&self) -> usize {
        self.stages.iter().map(|stage| READ_LEN + stage.taps).sum()
    }

    /// Computes the outputs from position `start` on.
    pub fn read(&self, track: &Track, start: u64, into: &mut [f32], work: &mut [f32]) -> Result<()> {
        self.read_after(&self.stages, track, start as i64, into, work)?;
        if self.load == Load::Librosa {
            let [_, _, padding] = split_around(into, start as i64, 0..soxr::output_len(self.ratio, track.len()));
            padding.fill(0.0);
        }
        Ok(())
    }

    /// The signal after the first `stages`. A stage's output is silent before its start.
    fn read_after(
        &self,
        stages: &[Polyphase],
        track: &Track,
        start: i64,
        into: &mut [f32],
        work: &mut [f32],
    ) -> Result<()> {
        let Some((stage, earlier)) = stages.split_last() else {
            track.read(start, into)?;
            return if self.load.is_ffmpeg() { ffmpeg::mirror_ends(track, start, self.reach, into) } else { Ok(()) };
        };
        let end =
            stages.iter().fold(track.len(), |len, stage| stage.ratio.outputs_within(len + stage.half_width as u64));
        let [before, into, after] = split_around(into, start, 0..end);
        before.fill(0.0);
        after.fill(0.0);

        let (input, work) = work.split_at_mut(READ_LEN + stage.taps);
        let chunk_len = (READ_LEN as u64 * stage.ratio.to / stage.ratio.from).clamp(1, READ_LEN as u64) as usize;
        for (into, start) in into.chunks_mut(chunk_len).zip((start.max(0) as u64..).step_by(chunk_len)) {
            let (first, last) = (stage.first_input(start), stage.first_input(start + into.len() as u64 - 1));
            let input = &mut input[..(last - first) as usize + stage.taps];
            self.read_after(earlier, track, first, input, work)?;
            stage.run(input, start, into);
        }
        Ok(())
    }
}
