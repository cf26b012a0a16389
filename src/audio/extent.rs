//! The output length of a sound, complete or streamed so far. A *step* is one position on the result's time axis: a
//! spectrogram frame, or a sample if there is no spectrogram.

use std::ops::Range;

use super::plan::AudioPlan;
use super::signal::Sound;
use super::spec::AudioLayout;
use super::spectrum::Framing;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::check_working_memory;
use crate::base::tensor::{DType, element_count};

/// A range of a result's time steps, which has been planned and can be written.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The range of steps, counted before stacking.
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
    /// Steps that are computed from those samples.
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
            Some(Framing { min_samples, .. }) if samples < *min_samples => fail!(
                InvalidArgument,
                "the sound is too short: it has {samples} samples at `spec.sample_rate`, and the frames need {min_samples}"
            ),
            Some(framing) if heard < samples => {
                (framing.count(samples), framing.valid_count(heard).min(framing.count(samples)))
            }
            Some(framing) => (framing.count(samples), framing.count(samples)),
        };
        Ok(Extent { heard, samples, measured, valid, steps: self.whole_stacks(self.padded(measured)) })
    }

    /// The extent that is final after `received` samples of a stream: no later sample can change it.
    pub(super) fn settled_extent(&self, received: u64) -> Result<Extent> {
        let samples = self.resampler.as_ref().map_or(received, |resampler| resampler.settled_len(received));
        if self.length.is_some_and(|length| samples >= length) {
            return self.final_extent(received);
        }
        let measured = self.framing().map_or(samples, |framing| framing.settled_count(samples));
        let is_truncated = self.finish.pad.length.is_some_and(|length| measured >= length as u64);
        let steps = self.whole_stacks(if is_truncated { self.padded(measured) } else { measured });
        Ok(Extent { heard: samples, samples, measured, valid: measured, steps })
    }

    /// The number of steps after `pad` has padded or truncated them.
    fn padded(&self, steps: u64) -> u64 {
        let pad = &self.finish.pad;
        pad.length.map_or(steps, |length| length as u64).next_multiple_of(pad.multiple as u64)
    }

    /// How many of the first `steps` survive truncation to `pad.length`.
    pub(super) fn kept(&self, steps: u64) -> u64 {
        self.finish.pad.length.map_or(steps, |length| steps.min(length as u64))
    }

    /// Rounds down to a multiple of `stack`.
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
        // As in SeamlessM4T's attention mask, a stack of frames is valid if its second frame is.
        let valid =
            self.kept(extent.valid).saturating_sub(first + u64::from(self.stack > 1 && self.framing().is_some()));
        let valid_length = valid.div_ceil(self.stack as u64).min(steps as u64) as usize;
        Ok(Piece { steps: first..extent.steps, extent, dims, valid_length })
    }

    /// Truncated steps must still be computed if they count towards statistics.
    pub(super) fn steps_to_measure(&self, extent: Extent) -> u64 {
        if self.finish.needs_all_steps().is_some() { extent.measured } else { self.kept(extent.measured) }
    }
}
