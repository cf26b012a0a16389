//! The loop over a result: measure some steps, finish them, and store them.

use bytemuck::{cast_slice, cast_slice_mut};

use super::extent::Piece;
use super::finish::StepCounts;
use super::plan::AudioPlan;
use super::signal::{Recording, Resampler, Signal, Sound};
use super::spec::AudioLayout;
use super::spectrum::Analyser;
use crate::buffer::{Output, check_holds};
use crate::error::Result;
use crate::memory::Scratch;
use crate::simd::F64x2;

/// About how many samples, and how many numbers of the result, are worked on at a time.
const BLOCK: usize = 32_768;

/// What a block of frames is measured in.
struct FrameBuffers<'a> {
    samples: &'a mut [f32],
    spare: &'a mut [f32],
    work: &'a mut [F64x2],
}

impl AudioPlan {
    /// Writes what [`Self::whole`] planned.
    pub fn run(&self, sound: Sound, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let recording = Recording { earlier: None, received: 0, sound: sound.picked(self.channel)? };
        self.write(recording, &self.whole(sound)?, output, scratch)
    }

    pub(super) fn write(
        &self,
        recording: Recording,
        Piece { steps, extent, .. }: &Piece,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (count, bands, block) = ((steps.end - steps.start) as usize, self.bands(), self.block_steps());
        check_holds("output", output, count * bands * size_of::<f32>())?;
        if count == 0 {
            return Ok(());
        }
        // A batch is the steps that are finished together: a block, or all.
        let (batch, end) = match self.finish.needs_all_steps() {
            Some(_) => (count.max(extent.measured as usize), steps.end.max(extent.measured)),
            None => (block, steps.end),
        };
        let span = self.framing().map_or(0, |framing| framing.span(block));
        let [values, turned, input, samples, spare, work] = scratch.split([
            batch * bands * size_of::<f32>(),
            block * bands * size_of::<f32>(),
            self.resampler.as_ref().map_or(0, Resampler::input_len) * size_of::<f32>(),
            span * size_of::<f32>(),
            span * size_of::<f32>(),
            self.analyser.as_ref().map_or(0, Analyser::work_len) * size_of::<F64x2>(),
        ])?;
        let [values, turned, input, samples, spare] = [values, turned, input, samples, spare].map(cast_slice_mut);
        let mut buffers = FrameBuffers { samples, spare, work: cast_slice_mut(work) };
        let mut signal = Signal {
            recording,
            resampler: self.resampler.as_ref(),
            heard: extent.heard,
            len: extent.samples,
            gain: self.gain,
            input,
        };

        for first in (steps.start..end).step_by(batch) {
            // How many of this batch's steps lie before a step.
            let before = |step: u64| step.min(end).saturating_sub(first).min(batch as u64) as usize;
            let measured = before(self.steps_to_measure(*extent));
            let counts = StepCounts {
                measured,
                valid: before(extent.valid).min(measured),
                uncut: before(self.uncut(extent.measured)),
            };
            self.measure(&mut signal, first, &mut values[..measured * bands], &mut buffers)?;
            self.finish.apply(&mut values[..before(end) * bands], counts)?;
            let places = ((first - steps.start) as usize..).step_by(block);
            for (rows, place) in values[..before(steps.end) * bands].chunks(block * bands).zip(places) {
                self.store(rows, place, count, turned, output);
            }
        }
        Ok(())
    }

    /// Steps in a block. Frames are measured in pairs.
    fn block_steps(&self) -> usize {
        (BLOCK / self.hop().max(self.bands())).next_multiple_of(2).max(2)
    }

    /// Fills `values` with the steps from `first` on, each a row of bands.
    fn measure(&self, signal: &mut Signal, first: u64, values: &mut [f32], buffers: &mut FrameBuffers) -> Result<()> {
        let Some(analyser) = &self.analyser else { return signal.read(first, values) };
        let (bands, block) = (self.bands(), self.block_steps());
        for (rows, frame) in values.chunks_mut(block * bands).zip((first..).step_by(block)) {
            let samples = &mut buffers.samples[..analyser.framing.span(rows.len() / bands)];
            analyser.framing.read(signal, frame, samples, buffers.spare)?;
            analyser.run(samples, rows, buffers.work);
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
