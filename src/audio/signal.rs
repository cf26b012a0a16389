//! The samples that steps are made of: one track, after every stage that comes before the frames.

use super::extent::Extent;
use super::input::{Load, Track, sixteen_bits, split_around};
use super::plan::AudioPlan;
use crate::base::error::Result;
use crate::base::memory::repeat;
use crate::simd::F32x4;
use crate::simd::slices::map_in_place;

/// A track that is resampled, cut or filled to its length, multiplied by the gain, and pre-emphasised.
pub struct Signal<'a> {
    pub plan: &'a AudioPlan,
    pub track: Track<'a>,
    pub extent: Extent,
    /// The resampler's scratch buffer.
    pub work: &'a mut [f32],
}

impl Signal<'_> {
    pub fn read(&mut self, start: u64, into: &mut [f32]) -> Result<()> {
        self.read_scaled(start, into)?;
        let coefficient = self.plan.preemphasis;
        if coefficient != 0.0 {
            let mut previous = 0.0;
            if start > 0 {
                self.read_scaled(start - 1, std::slice::from_mut(&mut previous))?;
            }
            into.iter_mut().for_each(|sample| (*sample, previous) = (*sample - coefficient * previous, *sample));
        }
        Ok(())
    }

    /// The signal before pre-emphasis.
    fn read_scaled(&mut self, start: u64, into: &mut [f32]) -> Result<()> {
        let Extent { heard, filled, .. } = self.extent;
        let [_, sound, padding] = split_around(into, start as i64, 0..filled);
        padding.fill(0.0);
        if sound.is_empty() {
            return Ok(());
        }
        // The sound may be repeated. At most one period is read, from anywhere in it, and then copied.
        let (period, phase) = ((sound.len() as u64).min(heard) as usize, start % heard);
        let [_, to_end, from_start] = split_around(&mut sound[..period], phase as i64, 0..heard);
        self.read_loaded(phase, to_end)?;
        self.read_loaded(0, from_start)?;
        repeat(bytemuck::cast_slice_mut(sound), period * size_of::<f32>());
        if self.plan.gain != 1.0 {
            map_in_place(sound, |samples| samples * F32x4::splat(self.plan.gain));
        }
        Ok(())
    }

    /// The sound as Python's loader gives it.
    fn read_loaded(&mut self, start: u64, into: &mut [f32]) -> Result<()> {
        if into.is_empty() {
            return Ok(());
        }
        let start = self.extent.origin + start;
        match &self.plan.resampler {
            Some(resampler) => resampler.read(&self.track, start, into, self.work)?,
            None => self.track.read(start as i64, into)?,
        }
        if self.plan.load == Load::FfmpegS16 {
            if self.plan.resampler.is_none() {
                let mut earlier = [0.0; sixteen_bits::RUN_OF_24_BITS];
                self.track.read(start as i64 - earlier.len() as i64, &mut earlier)?;
                sixteen_bits::truncate_24_bits(earlier, into);
            }
            sixteen_bits::round(into);
        }
        Ok(())
    }
}
