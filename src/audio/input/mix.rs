//! From channels to tracks.

use std::f32::consts::FRAC_1_SQRT_2;

use super::sixteen_bits;
use super::sound::Sound;
use crate::base::error::{Result, fail};
use crate::simd::F32x4;
use crate::simd::slices::{map_in_place, zip_in_place};

/// How many samples of a channel are read at a time.
const READ_LEN: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Mix {
    /// Each channel is a track.
    Keep,
    /// Kaldi's `channel`.
    Select(usize),
    Mean,
    /// FFmpeg's downmix to floats.
    Ffmpeg,
    /// Its downmix for 16 bits, whose weights sum to 1. Unless it `is_resampled` next, it is rounded to those.
    FfmpegS16 {
        is_resampled: bool,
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
            Self::Ffmpeg | Self::FfmpegS16 { .. } if channels > 8 => fail!(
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
            Self::Ffmpeg => weighted_sum(sound, &|channel| ffmpeg_weights(channels)[channel], start, into),
            Self::FfmpegS16 { is_resampled } => {
                let weights = ffmpeg_weights(channels);
                let weight_of = |channel: usize| weights[channel] / weights.iter().sum::<f32>();
                weighted_sum(sound, &weight_of, start, into)?;
                if !is_resampled {
                    for (mix, start) in into.chunks_mut(READ_LEN).zip((start..).step_by(READ_LEN)) {
                        sixteen_bits::remix::<READ_LEN>(sound, &weight_of, start, mix)?;
                    }
                    sixteen_bits::round(into);
                }
                Ok(())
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
