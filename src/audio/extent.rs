//! The output length of a sound, complete or streamed so far. A *step* is one position on the result's time axis: a
//! spectrogram frame, or a sample if there is no spectrogram.

use std::ops::Range;

use super::input::Sound;
use super::padding::FillMode;
use super::plan::AudioPlan;
use super::spec::AudioLayout;
use crate::base::error::{Number, Result, fail};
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
    start: f64,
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

    /// Where a chunk starts in its sound, in seconds.
    pub fn start(&self) -> f64 {
        self.start
    }
}

/// How far each stage gets with the sound so far.
///
/// ```text
/// samples   |-- heard --|-- copies --|
///           |-------- filled --------|-- zeros --|
/// steps     |-------- valid ---------|           |
///           |-------------- measured ------------|-- `pad` --|
/// ```
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Resampled samples that come before all this, if it is a chunk.
    pub origin: u64,
    /// Resampled samples, up to `length`.
    pub heard: u64,
    /// The same with the copies that `fill` adds.
    pub filled: u64,
    /// The same with its zeros too.
    pub samples: u64,
    /// Steps that are computed from those samples.
    pub measured: u64,
    /// Those of them that hold sound.
    pub valid: u64,
    /// Steps in the result, before they are stacked.
    pub steps: u64,
}

/// Which setting would cut a sound.
pub(super) enum Loss {
    /// `length`
    Samples { kept: u64 },
    /// `pad.length`
    Steps { steps: u64, kept: usize },
}

impl AudioPlan {
    /// Plans the result for a whole sound. One that the spec would cut is refused, unless it is to `truncate` it.
    pub fn whole(&self, sound: Sound, truncate: bool) -> Result<Piece> {
        let (tracks, received) = (self.mix.tracks(sound.channels())?, sound.len() as u64);
        if !truncate {
            self.check_uncut("the sound is", received, "`run_chunks` gives all of it, and `truncate` keeps its start")?;
        }
        self.piece(tracks, 0, self.final_extent(self.resampled_len(received))?)
    }

    /// The length at the spec's rate of a sound that ends after `received` samples.
    pub(super) fn resampled_len(&self, received: u64) -> u64 {
        self.resampler.as_ref().map_or(received, |resampler| resampler.output_len(received))
    }

    /// The same without what rounding adds, so that exactly 30 seconds are never too long for a spec of 30.
    pub(super) fn exact_len(&self, received: u64) -> u64 {
        self.resampler.as_ref().map_or(received, |resampler| resampler.exact_len(received))
    }

    /// What the spec would cut from a sound of this many resampled samples.
    pub(super) fn loss(&self, resampled: u64) -> Option<Loss> {
        let by_steps = self.finish.pad.length.and_then(|kept| {
            let Extent { filled, samples, .. } = self.extent(resampled);
            let steps = self.steps_with_sound(filled, samples);
            (steps > kept as u64).then_some(Loss::Steps { steps, kept })
        });
        by_steps.or(self.length.filter(|&kept| resampled > kept).map(|kept| Loss::Samples { kept }))
    }

    /// Refuses `received` samples if the spec would cut them. The message starts with `subject`.
    pub(super) fn check_uncut(&self, subject: &str, received: u64, remedy: &str) -> Result<()> {
        let Some(loss) = self.loss(self.exact_len(received)) else { return Ok(()) };
        let seconds = |samples: u64, rate: usize| Number((samples as f64 / rate as f64 * 1e5).round() / 1e5);
        let cut = match loss {
            Loss::Samples { kept } => format!("`spec.length` would cut it at {} s", seconds(kept, self.sample_rate)),
            Loss::Steps { steps, kept } => format!("`spec.pad.length` would cut its {steps} steps to {kept}"),
        };
        fail!(TooLarge, "{subject} {} s long, and {cut}: {remedy}", seconds(received, self.input_rate))
    }

    /// A number of resampled samples from which on every stage has enough, and the result has a step.
    pub(super) fn shortest_sound(&self) -> u64 {
        let has_statistics = self.finish.standardize.is_some();
        if self.length.is_some() && self.fill.mode != FillMode::None && !has_statistics {
            return 1;
        }
        let for_deltas = self.finish.deltas.as_ref().map_or(1, |deltas| deltas.min_steps());
        let steps = for_deltas.max(1 + u64::from(has_statistics)).max(self.stack as u64);
        let for_mask = (steps - 1) * self.hop() as u64 + self.finish.mask.unwrap_or_default().samples as u64;
        self.samples_for(steps).max(for_mask)
    }

    /// The extent of a sound that ends after this many `resampled` samples. It refuses one that is too short.
    pub(super) fn final_extent(&self, resampled: u64) -> Result<Extent> {
        let extent @ Extent { heard, samples, measured, .. } = self.extent(resampled);
        if let Some(needed) = self.framing().map(|framing| framing.min_samples).filter(|&needed| samples < needed) {
            fail!(
                InvalidArgument,
                "the sound is too short: it has {heard} samples at `spec.sample_rate`, and the frames need {needed}"
            );
        }
        if let Some(needed) =
            self.finish.deltas.as_ref().map(|deltas| deltas.min_steps()).filter(|&needed| measured < needed)
        {
            fail!(
                InvalidArgument,
                "the sound is too short: it gives {measured} steps, and `spec.deltas` needs {needed}"
            );
        }
        if resampled == 0 && self.repeats() {
            fail!(InvalidArgument, "the sound is empty, so `spec.fill` has nothing to repeat");
        }
        Ok(extent)
    }

    fn extent(&self, resampled: u64) -> Extent {
        let length = self.length.unwrap_or(resampled);
        let heard = resampled.min(length);
        let (filled, padded) = match self.fill.mode {
            FillMode::None => (heard, heard),
            FillMode::Repeat if heard > 0 => (length, length),
            FillMode::RepeatPad if heard > 0 => (length - length % heard, length),
            _ => (heard, length),
        };
        let samples = padded.next_multiple_of(self.fill.multiple as u64);
        let measured = self.framing().map_or(samples, |framing| framing.count(samples));
        let valid = self.unmasked(filled).unwrap_or_else(|| self.steps_with_sound(filled, samples));
        let steps = self.whole_stacks(self.padded(measured));
        Extent { origin: 0, heard, filled, samples, measured, valid: valid.min(measured), steps }
    }

    /// The extent that is final after `received` samples of a stream: no later sample can change it.
    pub(super) fn settled_extent(&self, received: u64) -> Extent {
        let resampled = self.resampler.as_ref().map_or(received, |resampler| resampler.settled_len(received));
        let samples = resampled.min(self.length.unwrap_or(resampled));
        let measured = self.framing().map_or(samples, |framing| framing.settled_count(samples));
        let settled = self.finish.deltas.as_ref().map_or(measured, |deltas| deltas.settled_count(measured));
        let valid = self.unmasked(samples).unwrap_or(measured).min(measured);
        let steps = self.whole_stacks(self.kept(settled.min(valid)));
        Extent { origin: 0, heard: samples, filled: samples, samples, measured, valid, steps }
    }

    /// Whether a short sound is filled with copies.
    pub(super) fn repeats(&self) -> bool {
        matches!(self.fill.mode, FillMode::Repeat | FillMode::RepeatPad)
    }

    /// How many steps hold sound, if zeros follow the first `filled` of the `samples`.
    fn steps_with_sound(&self, filled: u64, samples: u64) -> u64 {
        match self.framing() {
            Some(framing) if filled < samples => framing.valid_count(filled).min(framing.count(samples)),
            Some(framing) => framing.count(samples),
            None => filled,
        }
    }

    /// How many steps `mask` leaves valid for this many samples of sound, if there is one.
    fn unmasked(&self, samples: u64) -> Option<u64> {
        let room = samples.checked_sub(self.finish.mask?.samples as u64);
        Some(room.map_or(0, |room| room / self.hop() as u64 + 1))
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
    pub(super) fn piece(&self, tracks: usize, first: u64, extent: Extent) -> Result<Piece> {
        let count = extent.steps - first;
        // Truncated steps must still be computed if they count towards statistics.
        let needs_all = self.finish.needs_all_steps().is_some();
        let measured = if needs_all { extent.measured } else { self.kept(extent.measured) }.saturating_sub(first);
        let samples = measured.saturating_mul(self.hop() as u64).max(count);
        if samples > limits::SAMPLES as u64 {
            fail!(
                TooLarge,
                "this makes {samples} samples at `spec.sample_rate`, past the limit of {}",
                limits::SAMPLES
            );
        }
        let parts = if self.is_complex() { 2 } else { 1 };
        let (steps, bands) = (count as usize / self.stack, self.finish.width / parts * self.stack);
        let mut dims = match self.layout {
            None => vec![tracks, steps],
            Some(AudioLayout::Nct) => vec![tracks, bands, steps],
            Some(AudioLayout::Ntc) => vec![tracks, steps, bands],
            Some(AudioLayout::N1tc) => vec![tracks, 1, steps, bands],
        };
        dims.extend(self.is_complex().then_some(parts));
        element_count(&dims, DType::Float32)?;
        if needs_all {
            check_working_memory(measured.max(count) * (tracks * self.finish.widest() * size_of::<f32>()) as u64)?;
        }
        // As in SeamlessM4T's attention mask, a stack of frames is valid if its second frame is.
        let valid =
            self.kept(extent.valid).saturating_sub(first + u64::from(self.stack > 1 && self.framing().is_some()));
        let valid_length = valid.div_ceil(self.stack as u64).min(steps as u64) as usize;
        let start = extent.origin as f64 / self.sample_rate as f64;
        Ok(Piece { steps: first..extent.steps, extent, dims, valid_length, start })
    }
}
