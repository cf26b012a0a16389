//! The main loop: compute a block of steps, post-process them, and write them to the output.

use bytemuck::{cast_slice, cast_slice_mut};

use super::extent::Piece;
use super::finish::StepCounts;
use super::plan::AudioPlan;
use super::signal::{Recording, Resampler, Signal, Sound};
use super::spec::AudioLayout;
use super::spectrum::Analyser;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::Result;
use crate::base::memory::Scratch;
use crate::simd::F64x2;

/// About how many samples, and how many numbers of the result, are worked on at a time.
const BLOCK: usize = 32_768;

/// The scratch buffers for computing a block of frames.
struct FrameBuffers<'a> {
    samples: &'a mut [f32],
    padding: &'a mut [f32],
    work: &'a mut [F64x2],
}

impl AudioPlan {
    /// Writes what [`Self::whole`] planned.
    pub fn run(&self, sound: Sound, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let recording = Recording { earlier: None, received: 0, sound: sound.select_channel(self.channel)? };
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
        check_byte_len("output", output, count * bands * size_of::<f32>())?;
        if count == 0 {
            return Ok(());
        }
        // A batch is the steps that are post-processed together: one block, or all steps if statistics over them are
        // needed.
        let (batch, end) = match self.finish.needs_all_steps() {
            Some(_) => (count.max(extent.measured as usize), steps.end.max(extent.measured)),
            None => (block, steps.end),
        };
        let span = self.framing().map_or(0, |framing| framing.span(block));
        let [values, transposed, input, samples, padding, work] = scratch.split([
            batch * bands * size_of::<f32>(),
            block * bands * size_of::<f32>(),
            self.resampler.as_ref().map_or(0, Resampler::input_len) * size_of::<f32>(),
            span * size_of::<f32>(),
            span * size_of::<f32>(),
            self.analyser.as_ref().map_or(0, Analyser::work_len) * size_of::<F64x2>(),
        ])?;
        let [values, transposed, input, samples, padding] =
            [values, transposed, input, samples, padding].map(cast_slice_mut);
        let mut buffers = FrameBuffers { samples, padding, work: cast_slice_mut(work) };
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
                kept: before(self.kept(extent.measured)),
            };
            self.compute_steps(&mut signal, first, &mut values[..measured * bands], &mut buffers)?;
            self.finish.apply(&mut values[..before(end) * bands], counts)?;
            let starts = ((first - steps.start) as usize..).step_by(block);
            for (rows, start) in values[..before(steps.end) * bands].chunks(block * bands).zip(starts) {
                self.store(rows, start, count, transposed, output);
            }
        }
        Ok(())
    }

    /// Steps in a block. The number is even, since frames are computed in pairs.
    fn block_steps(&self) -> usize {
        (BLOCK / self.hop().max(self.bands())).next_multiple_of(2).max(2)
    }

    /// Fills `values` with the steps from `first` on, each a row of bands.
    fn compute_steps(
        &self,
        signal: &mut Signal,
        first: u64,
        values: &mut [f32],
        buffers: &mut FrameBuffers,
    ) -> Result<()> {
        let Some(analyser) = &self.analyser else { return signal.read(first, values) };
        let (bands, block) = (self.bands(), self.block_steps());
        for (rows, frame) in values.chunks_mut(block * bands).zip((first..).step_by(block)) {
            let samples = &mut buffers.samples[..analyser.framing.span(rows.len() / bands)];
            analyser.framing.read(signal, frame, samples, buffers.padding)?;
            analyser.run(samples, rows, buffers.work);
        }
        Ok(())
    }

    /// Writes `rows` from step `first` of a tensor of `count` steps. For the layout `Nct` it transposes them first.
    fn store(&self, rows: &[f32], first: usize, count: usize, transposed: &mut [f32], output: &mut dyn Output) {
        let (bands, size) = (self.bands(), size_of::<f32>());
        if self.layout != Some(AudioLayout::Nct) || bands == 1 {
            return output.write(first * bands * size, cast_slice(rows));
        }
        let (steps, transposed) = (rows.len() / bands, &mut transposed[..rows.len()]);
        for (band, series) in transposed.chunks_mut(steps).enumerate() {
            series.iter_mut().zip(rows.chunks_exact(bands)).for_each(|(value, row)| *value = row[band]);
        }
        // If `rows` has every step, the bands are contiguous in the output, and one write covers them all.
        for (band, run) in transposed.chunks(if steps == count { rows.len() } else { steps }).enumerate() {
            output.write((band * count + first) * size, cast_slice(run));
        }
    }
}
