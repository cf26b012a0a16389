//! How many steps a sound gives, whole or so far.

use std::ops::Range;

use super::plan::AudioPlan;
use super::signal::Sound;
use super::spec::AudioLayout;
use super::spectrum::Framing;
use crate::error::{Result, fail};
use crate::limits;
use crate::memory::check_working_memory;
use crate::tensor::{DType, element_count};

/// A stretch of a result, which has been planned and can be written.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Before they are stacked.
    pub(super) steps: Range<u64>,
    pub(super) extent: Extent,
    dims: Vec<usize>,
    valid_length: usize,
}

impl Piece {
    /// The dims of its float32 tensor.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// How many of its steps hold sound rather than padding.
    pub fn valid_length(&self) -> usize {
        self.valid_length
    }
}

/// How far each stage gets with the sound so far.
///
/// ```text
/// samples   |-- heard --|-- zeros of `length` --|
/// steps     |-- valid --|                       |
///           |------------- measured ------------|-- `pad` --|
/// ```
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Resampled samples, up to `length`.
    pub heard: u64,
    /// The same with the zeros that `length` adds.
    pub samples: u64,
    /// Steps that come of those samples.
    pub measured: u64,
    /// Those of them that hold sound.
    pub valid: u64,
    /// Steps in the result, before they are stacked.
    pub steps: u64,
}

impl AudioPlan {
    /// Plans the result for a whole sound.
    pub fn whole(&self, sound: Sound) -> Result<Piece> {
        self.piece(0, self.final_extent(sound.len() as u64)?)
    }

    /// The extent of a sound that ends after `received` samples.
    pub(super) fn final_extent(&self, received: u64) -> Result<Extent> {
        let resampled = self.resampler.as_ref().map_or(received, |resampler| resampler.output_len(received));
        let samples = self.length.unwrap_or(resampled);
        let heard = resampled.min(samples);
        let (measured, valid) = match self.framing() {
            None => (samples, heard),
            Some(Framing { shortest, .. }) if samples < *shortest => fail!(
                InvalidArgument,
                "the sound is too short: it has {samples} samples at `spec.sample_rate`, and the frames need {shortest}"
            ),
            Some(framing) if heard < samples => {
                (framing.count(samples), framing.valid_count(heard).min(framing.count(samples)))
            }
            Some(framing) => (framing.count(samples), framing.count(samples)),
        };
        Ok(Extent { heard, samples, measured, valid, steps: self.whole_stacks(self.padded(measured)) })
    }

    /// The extent of what no sample after the first `received` can change.
    pub(super) fn settled_extent(&self, received: u64) -> Result<Extent> {
        let samples = self.resampler.as_ref().map_or(received, |resampler| resampler.settled_len(received));
        if self.length.is_some_and(|length| samples >= length) {
            return self.final_extent(received);
        }
        let measured = self.framing().map_or(samples, |framing| framing.settled_count(samples));
        let is_cut = self.finish.pad.length.is_some_and(|length| measured >= length as u64);
        let steps = self.whole_stacks(if is_cut { self.padded(measured) } else { measured });
        Ok(Extent { heard: samples, samples, measured, valid: measured, steps })
    }

    /// How many steps `pad` makes of these.
    fn padded(&self, steps: u64) -> u64 {
        let pad = &self.finish.pad;
        pad.length.map_or(steps, |length| length as u64).next_multiple_of(pad.multiple as u64)
    }

    /// How many of the first `steps` the cut of `pad` leaves.
    pub(super) fn uncut(&self, steps: u64) -> u64 {
        self.finish.pad.length.map_or(steps, |length| steps.min(length as u64))
    }

    fn whole_stacks(&self, steps: u64) -> u64 {
        steps - steps % self.stack as u64
    }

    /// The steps of `extent` from `first` on.
    pub(super) fn piece(&self, first: u64, extent: Extent) -> Result<Piece> {
        let count = extent.steps - first;
        let measured = self.steps_to_measure(extent).saturating_sub(first);
        let samples = measured.saturating_mul(self.hop() as u64).max(count);
        if samples > limits::SAMPLES as u64 {
            fail!(
                TooLarge,
                "this makes {samples} samples at `spec.sample_rate`, past the limit of {}",
                limits::SAMPLES
            );
        }
        let (steps, bands) = (count as usize / self.stack, self.bands() * self.stack);
        let dims = match self.layout {
            None => vec![1, steps],
            Some(AudioLayout::Nct) => vec![1, bands, steps],
            Some(AudioLayout::Ntc) => vec![1, steps, bands],
        };
        element_count(&dims, DType::Float32)?;
        if self.finish.needs_all_steps().is_some() {
            check_working_memory(measured.max(count) * (self.bands() * size_of::<f32>()) as u64)?;
        }
        // As in SeamlessM4T's mask, stacked frames count if the second of them does.
        let valid =
            self.uncut(extent.valid).saturating_sub(first + u64::from(self.stack > 1 && self.framing().is_some()));
        let valid_length = valid.div_ceil(self.stack as u64).min(steps as u64) as usize;
        Ok(Piece { steps: first..extent.steps, extent, dims, valid_length })
    }

    /// Steps that are cut are still measured, if they count towards statistics.
    pub(super) fn steps_to_measure(&self, extent: Extent) -> u64 {
        if self.finish.needs_all_steps().is_some() { extent.measured } else { self.uncut(extent.measured) }
    }
}
