//! From channels to tracks.

use std::f32::consts::FRAC_1_SQRT_2;

use super::sound::Sound;
use crate::base::error::{Result, fail};
use crate::simd::{F32x4, map_in_place, zip_in_place};

/// How many samples of a channel are read at a time.
const READ_LEN: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Mix {
    /// Each channel is a track.
    Keep,
    /// Kaldi's `channel`.
    Select(usize),
    Mean,
    /// FFmpeg's downmix. If it is `normalized`, its weights are scaled to a sum of 1.
    Ffmpeg {
        normalized: bool,
    },
}

impl Mix {
    /// The number of tracks. It refuses a number of `channels` that cannot be mixed.
    pub fn tracks(self, channels: usize) -> Result<usize> {
        match self {
            Self::Keep => Ok(channels),
            Self::Select(channel) if channel >= channels => {
                fail!(InvalidArgument, "`spec.fbank.channel` is {channel}, but the last is {}", channels - 1)
            }
            Self::Ffmpeg { .. } if channels > 8 => fail!(
                Unsupported,
                "the sound has {channels} channels, and FFmpeg's versions agree on a layout only for up to 8; \
                 for their mean, set `spec.load` to 'torchaudio'"
            ),
            _ => Ok(1),
        }
    }

    /// Reads a track from sample `start` on.
    pub fn read(self, sound: Sound, track: usize, start: usize, into: &mut [f32]) -> Result<()> {
        let channels = sound.channels();
        match self {
            Self::Select(channel) => sound.read(channel, start, into),
            _ if self == Self::Keep || channels == 1 => sound.read(track, start, into),
            Self::Ffmpeg { normalized } => {
                let weights = ffmpeg_weights(channels);
                let divisor = if normalized { weights.iter().sum() } else { 1.0 };
                weighted_sum(sound, &|channel| weights[channel] / divisor, start, into)
            }
            _ => {
                weighted_sum(sound, &|_| 1.0, start, into)?;
                map_in_place(into, |sum| sum / F32x4::splat(channels as f32));
                Ok(())
            }
        }
    }
}

/// The weight of each channel in FFmpeg's default layout for their number.
fn ffmpeg_weights(channels: usize) -> &'static [f32] {
    const FRONT: f32 = FRAC_1_SQRT_2;
    const CENTER: f32 = 1.0;
    const LFE: f32 = 0.0;
    const SURROUND: f32 = 0.5;
    match channels {
        // Stereo and 2.1
        ..=3 => &[FRONT, FRONT, LFE][..channels],
        // 4.0 and 5.0
        4 | 5 => &[FRONT, FRONT, CENTER, SURROUND, SURROUND][..channels],
        // 5.1, 6.1 and 7.1
        _ => &[FRONT, FRONT, CENTER, LFE, SURROUND, SURROUND, SURROUND, SURROUND][..channels],
    }
}

fn weighted_sum(sound: Sound, weight_of: &dyn Fn(usize) -> f32, start: usize, into: &mut [f32]) -> Result<()> {
    let mut staging = [0.0; READ_LEN];
    for (sums, start) in into.chunks_mut(READ_LEN).zip((start..).step_by(READ_LEN)) {
        sums.fill(0.0);
        for channel in 0..sound.channels() {
            let (samples, weight) = (&mut staging[..sums.len()], F32x4::splat(weight_of(channel)));
            sound.read(channel, start, samples)?;
            zip_in_place(sums, samples, |sum, sample| sum + sample * weight);
        }
    }
    Ok(())
}
