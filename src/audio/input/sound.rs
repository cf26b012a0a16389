//! The caller's channels, converted to float32 as they are read.

use bytemuck::cast_slice_mut;

use crate::base::checks::{check_count, check_length};
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::tensor::{DType, TensorRef};
use crate::simd::F32x4;
use crate::simd::slices::map_in_place;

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

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.0.len()
    }

    /// Reads a channel from sample `start` on.
    pub(crate) fn read(&self, channel: usize, start: usize, into: &mut [f32]) -> Result<()> {
        let channel = &self.0[channel];
        channel.read_as(DType::Float32, start, cast_slice_mut(into));
        if let Some((zero_point, scale)) = pcm_scale(channel.dtype) {
            map_in_place(into, |samples| (samples - F32x4::splat(zero_point)) * F32x4::splat(scale));
        } else if let Some(index) = first_not_finite(into) {
            let value = Number(into[index].into());
            fail!(InvalidArgument, "`{}[{}]` must be a finite number, but is {value}", channel.name, start + index);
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

pub fn first_not_finite(samples: &[f32]) -> Option<usize> {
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
