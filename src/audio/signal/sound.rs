//! The caller's channels, downmixed to mono as they are read.

use bytemuck::cast_slice_mut;

use crate::base::checks::{check_count, check_length};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::tensor::{DType, TensorRef};
use crate::simd::F32x4;

/// Channels of equal length. Floats are taken as they are, and `i16`, `i32` and `u8` as PCM, from -1 to 1.
#[derive(Clone, Copy)]
pub struct Sound<'a>(&'a [TensorRef<'a>]);

impl<'a> Sound<'a> {
    /// No samples.
    pub(crate) const NONE: Self = Self(&[]);

    /// Checks the channels. Errors call their list `name`.
    pub fn new(name: &str, channels: &'a [TensorRef<'a>]) -> Result<Self> {
        check_length(name, channels.len(), 1, limits::SOUND_CHANNELS)?;
        let (first, len) = (channels[0].name, channels[0].count());
        check_count(&format_args!("{first}.length"), len, 0, limits::SAMPLES)?;
        for channel in channels {
            let (name, dtype) = (channel.name, channel.dtype);
            if !matches!(dtype, DType::Float16 | DType::Float32 | DType::Float64) && pcm_scale(dtype).is_none() {
                fail!(InvalidArgument, "`{name}` must hold floats, int16, int32 or uint8, but holds {dtype}");
            }
            if channel.count() != len {
                fail!(InvalidArgument, "`{name}` has {} samples, but `{first}` has {len}", channel.count());
            }
        }
        Ok(Self(channels))
    }

    /// Samples in each channel.
    pub(crate) fn len(&self) -> usize {
        self.0.first().map_or(0, TensorRef::count)
    }

    /// The one channel that Kaldi's `channel` asks for, or all.
    pub(crate) fn select_channel(self, channel: Option<usize>) -> Result<Self> {
        let Some(channel) = channel else { return Ok(self) };
        match self.0.get(channel..=channel) {
            Some(one) => Ok(Self(one)),
            None => fail!(InvalidArgument, "`spec.fbank.channel` is {channel}, but the last is {}", self.0.len() - 1),
        }
    }

    /// The mean of the channels, from sample `start` on.
    pub(crate) fn read(&self, start: usize, into: &mut [f32]) -> Result<()> {
        let Some((first, others)) = self.0.split_first() else { return Ok(()) };
        read_channel(first, start, into)?;
        if others.is_empty() {
            return Ok(());
        }
        const READ_LEN: usize = 2048;
        let (mut staging, count) = ([0.0; READ_LEN], self.0.len() as f32);
        for (index, sums) in into.chunks_mut(READ_LEN).enumerate() {
            for channel in others {
                read_channel(channel, start + index * READ_LEN, &mut staging[..sums.len()])?;
                sums.iter_mut().zip(&staging).for_each(|(sum, sample)| *sum += sample);
            }
            sums.iter_mut().for_each(|sum| *sum /= count);
        }
        Ok(())
    }
}

/// For an integer PCM type: its zero point, and the scale that maps it to -1..1.
fn pcm_scale(dtype: DType) -> Option<(f32, f32)> {
    match dtype {
        DType::Uint8 => Some((128.0, 1.0 / 128.0)),
        DType::Int16 => Some((0.0, 1.0 / 32_768.0)),
        DType::Int32 => Some((0.0, 1.0 / 2_147_483_648.0)),
        _ => None,
    }
}

fn read_channel(channel: &TensorRef, start: usize, into: &mut [f32]) -> Result<()> {
    channel.read_as(DType::Float32, start, cast_slice_mut(into));
    if let Some((zero_point, scale)) = pcm_scale(channel.dtype) {
        into.iter_mut().for_each(|sample| *sample = (*sample - zero_point) * scale);
    } else if let Some(index) = first_not_finite(into) {
        let value = Number(into[index].into());
        fail!(InvalidArgument, "`{}[{}]` must be a finite number, but is {value}", channel.name, start + index);
    }
    Ok(())
}

fn first_not_finite(samples: &[f32]) -> Option<usize> {
    // A SIMD sum is fast, and is finite only if all its terms are. So search sample by sample only if it is not, or in
    // the tail.
    let (groups, _) = samples.as_chunks::<8>();
    let add = |sum, group: &[f32; 8]| {
        let [low, high]: [F32x4; 2] = bytemuck::cast(*group);
        sum + (low + high)
    };
    let are_finite = groups.iter().fold(F32x4::splat(0.0), add).lanes().iter().all(|sum| sum.is_finite());
    (if are_finite { groups.len() * 8 } else { 0 }..samples.len()).find(|&index| !samples[index].is_finite())
}
