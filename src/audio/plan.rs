//! A spec compiled for one sample rate: how many steps a sound gives, and the loop that writes them.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::finish::Finish;
use super::signal::{Recording, Resampler, Signal, Sound};
use super::spec::{AudioLayout, AudioSpec};
use super::spectrum::{Analyser, Framing};
use crate::buffer::{Output, check_holds};
use crate::checks::{Rule, check_count};
use crate::error::{Result, fail};
use crate::limits;
use crate::memory::{Scratch, check_working_memory};
use crate::simd::F64x2;
use crate::tensor::{DType, element_count};

/// About how many samples, and how many numbers of the result, are worked on at a time.
const BLOCK: usize = 32_768;

/// An [`AudioSpec`] compiled for sound of one sample rate.
pub struct AudioPlan {
    /// Kaldi's `channel`.
    pub(super) channel: Option<usize>,
    pub(super) resampler: Option<Resampler>,
    length: Option<u64>,
    gain: f32,
    analyser: Option<Analyser>,
    pub(super) finish: Finish,
    pub(super) stack: usize,
    layout: Option<AudioLayout>,
}

/// A stretch of a result, which has been planned and can be written.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Before they are stacked.
    steps: Range<u64>,
    extent: Extent,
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
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Resampled samples, up to `length`.
    heard: u64,
    /// The same with the zeros that `length` adds.
    samples: u64,
    /// Steps that come of those samples.
    measured: u64,
    /// Those of them that hold sound.
    valid: u64,
    /// Steps in the result, before they are stacked.
    pub steps: u64,
}

impl AudioPlan {
    /// Checks a spec, and makes its tables for sound that comes at `sample_rate`.
    pub fn new(spec: &AudioSpec, sample_rate: usize) -> Result<Self> {
        let mut plan = Self::at_own_rate(spec).map_err(|error| error.within(&"spec"))?;
        check_count(&"sample_rate", sample_rate, 1, limits::SAMPLE_RATE)?;
        if sample_rate != spec.sample_rate {
            plan.resampler = Some(Resampler::new(sample_rate, spec.sample_rate)?);
        }
        Ok(plan)
    }

    fn at_own_rate(spec: &AudioSpec) -> Result<Self> {
        check_count(&"sample_rate", spec.sample_rate, 1, limits::SAMPLE_RATE)?;
        check_count(&"length", spec.length.unwrap_or(1), 1, limits::SAMPLES)?;
        Rule::FINITE.check(&"gain", spec.gain)?;
        let (analyser, usual_layout) = match (&spec.mel, &spec.fbank) {
            (Some(_), Some(_)) => fail!(InvalidArgument, "`mel` and `fbank` cannot both be given"),
            (Some(mel), _) => {
                (Some(mel.analyser(spec.sample_rate).map_err(|error| error.within(&"mel"))?), Some(AudioLayout::Nct))
            }
            (_, Some(fbank)) => (
                Some(fbank.analyser(spec.sample_rate).map_err(|error| error.within(&"fbank"))?),
                Some(AudioLayout::Ntc),
            ),
            _ => (None, None),
        };
        if let (Some(length), Some(Analyser { framing: Framing { shortest, .. }, .. })) = (spec.length, &analyser)
            && (length as u64) < *shortest
        {
            fail!(InvalidArgument, "`length` is {length}, but the frames need at least {shortest} samples");
        }
        let layout = spec.layout.or(usual_layout);
        check_count(&"stack", spec.stack, 1, limits::MELS)?;
        if spec.stack > 1 && (analyser.is_none() || layout != Some(AudioLayout::Ntc)) {
            fail!(InvalidArgument, "`stack` needs `fbank`, or `mel` with the `layout` 'ntc'");
        }
        let (bands, power) = analyser.as_ref().map_or((1, None), |analyser| (analyser.bands(), Some(analyser.power)));
        Ok(Self {
            channel: spec.fbank.and_then(|fbank| fbank.channel),
            resampler: None,
            length: spec.length.map(|length| length as u64),
            gain: spec.gain as f32,
            finish: Finish::new(spec, bands, power)?,
            analyser,
            stack: spec.stack,
            layout,
        })
    }

    /// Plans the result for a whole sound.
    pub fn whole(&self, sound: Sound) -> Result<Piece> {
        self.piece(0, self.final_extent(sound.len() as u64)?)
    }

    /// Writes what [`Self::whole`] planned.
    pub fn run(&self, sound: Sound, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let recording = Recording { earlier: None, received: 0, sound: sound.picked(self.channel)? };
        self.write(recording, &self.whole(sound)?, output, scratch)
    }

    pub(super) fn framing(&self) -> Option<&Framing> {
        self.analyser.as_ref().map(|analyser| &analyser.framing)
    }

    fn bands(&self) -> usize {
        self.analyser.as_ref().map_or(1, Analyser::bands)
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
    fn uncut(&self, steps: u64) -> u64 {
        self.finish.pad.length.map_or(steps, |length| steps.min(length as u64))
    }

    fn whole_stacks(&self, steps: u64) -> u64 {
        steps - steps % self.stack as u64
    }

    /// The steps of `extent` from `first` on.
    pub(super) fn piece(&self, first: u64, extent: Extent) -> Result<Piece> {
        let count = extent.steps - first;
        let measured = self.steps_to_measure(extent).saturating_sub(first);
        let samples = measured.saturating_mul(self.framing().map_or(1, |framing| framing.hop as u64)).max(count);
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
        let valid = self.uncut(extent.valid).saturating_sub(first + u64::from(self.stack > 1));
        let valid_length = valid.div_ceil(self.stack as u64).min(steps as u64) as usize;
        Ok(Piece { steps: first..extent.steps, extent, dims, valid_length })
    }

    /// Steps that are cut are still measured, if they count towards statistics.
    fn steps_to_measure(&self, extent: Extent) -> u64 {
        if self.finish.needs_all_steps().is_some() { extent.measured } else { self.uncut(extent.measured) }
    }

    pub(super) fn write(
        &self,
        recording: Recording,
        piece: &Piece,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (Piece { steps, extent, .. }, bands) = (piece, self.bands());
        let count = (steps.end - steps.start) as usize;
        check_holds("output", output, count * bands * size_of::<f32>())?;
        if count == 0 {
            return Ok(());
        }
        let block = (BLOCK / self.framing().map_or(1, |framing| framing.hop).max(bands)).next_multiple_of(2).max(2);
        // The steps that are finished together.
        let (held, end) = match self.finish.needs_all_steps() {
            Some(_) => (count.max(extent.measured as usize), steps.end.max(extent.measured)),
            None => (block, steps.end),
        };
        let span = self.framing().map_or(0, |framing| framing.span(block));
        let [rows, turned, input, samples, spare, work] = scratch.split([
            held * bands * size_of::<f32>(),
            block * bands * size_of::<f32>(),
            self.resampler.as_ref().map_or(0, Resampler::input_len) * size_of::<f32>(),
            span * size_of::<f32>(),
            span * size_of::<f32>(),
            self.analyser.as_ref().map_or(0, Analyser::work_len) * size_of::<F64x2>(),
        ])?;
        let [rows, turned, input, samples, spare] = [rows, turned, input, samples, spare].map(cast_slice_mut::<_, f32>);
        let mut signal =
            Signal { recording, resampler: self.resampler.as_ref(), heard: extent.heard, gain: self.gain, input };

        for first in (steps.start..end).step_by(held) {
            let before = |end: u64| end.saturating_sub(first).min(held as u64) as usize;
            let (rows, measured) = (&mut rows[..before(end) * bands], before(self.steps_to_measure(*extent).min(end)));
            for (rows, step) in rows[..measured * bands].chunks_mut(block * bands).zip((first..).step_by(block)) {
                let Some(analyser) = &self.analyser else {
                    signal.read(step, rows)?;
                    continue;
                };
                let samples = &mut samples[..analyser.framing.span(rows.len() / bands)];
                analyser.framing.read(&mut signal, extent.samples, step, samples, spare)?;
                analyser.run(samples, rows, cast_slice_mut(work));
            }
            let kept = before(self.uncut(extent.measured)).min(measured);
            self.finish.apply(rows, [before(extent.valid).min(measured), measured, kept])?;
            let places = ((first - steps.start) as usize..).step_by(block);
            for (rows, place) in rows[..before(steps.end) * bands].chunks(block * bands).zip(places) {
                self.store(rows, place, count, turned, output);
            }
        }
        Ok(())
    }

    /// Writes `rows` from step `first` of a tensor of `count` steps.
    fn store(&self, rows: &[f32], first: usize, count: usize, turned: &mut [f32], output: &mut dyn Output) {
        let (bands, size) = (self.bands(), size_of::<f32>());
        if self.layout != Some(AudioLayout::Nct) || bands == 1 {
            return output.write(first * bands * size, cast_slice(rows));
        }
        let (steps, turned) = (rows.len() / bands, &mut turned[..rows.len()]);
        for (band, series) in turned.chunks_mut(steps).enumerate() {
            series.iter_mut().zip(rows.chunks_exact(bands)).for_each(|(value, row)| *value = row[band]);
        }
        // Bands that are whole follow each other, and go in one write.
        for (band, run) in turned.chunks(if steps == count { rows.len() } else { steps }).enumerate() {
            output.write((band * count + first) * size, cast_slice(run));
        }
    }
}
