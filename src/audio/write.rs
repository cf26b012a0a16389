//! The main loop: compute a block of steps, post-process them, and write them to the output.

use bytemuck::{cast_slice, cast_slice_mut};

use super::extent::Piece;
use super::finish::StepCounts;
use super::input::{Recording, Sound, Track};
use super::plan::AudioPlan;
use super::resampling::Resampler;
use super::signal::Signal;
use super::spec::AudioLayout;
use super::spectrum::Analyser;
use super::stages::DeltaFilter;
use super::transpose::transpose;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::memory::{Scratch, check_working_memory};
use crate::simd::F64x2;

/// About how many samples, and how many numbers of the result, are worked on at a time.
const BLOCK: usize = 100_000;

/// The scratch buffers for computing a block of frames.
struct FrameBuffers<'a> {
    samples: &'a mut [f32],
    padding: &'a mut [f32],
    work: &'a mut [F64x2],
}

impl AudioPlan {
    /// Writes a piece of `sound` that [`Self::whole`] or [`Self::chunk`] planned.
    pub fn run(&self, sound: Sound, piece: &Piece, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        if self.mix.tracks(sound.channels())? != piece.dims()[0] {
            fail!(InvalidArgument, "`piece` was planned for another number of channels");
        }
        self.write(&Recording { earlier: None, skipped: 0, sound, mix: self.mix }, piece, output, scratch)
    }

    pub(super) fn write(
        &self,
        recording: &Recording,
        piece @ Piece { steps, extent, .. }: &Piece,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (finish, tracks, block) = (&self.finish, piece.dims()[0], self.block_steps());
        let count = (steps.end - steps.start) as usize;
        check_byte_len("output", output, tracks * count * finish.width * size_of::<f32>())?;
        if count == 0 {
            return Ok(());
        }
        // A batch is the steps that are post-processed together: one block, or all steps if statistics over them are
        // needed.
        let (batch, end) = match finish.needs_all_steps() {
            Some(_) => (count.max(extent.measured as usize), steps.end.max(extent.measured)),
            None => (block.min(count), steps.end),
        };
        let reach = finish.deltas.as_ref().map_or(0, DeltaFilter::reach);
        let slot = (batch + 2 * reach as usize) * finish.widest();
        check_working_memory(tracks as u64 * (slot * size_of::<f32>()) as u64)?;
        let span = self.framing().map_or(0, |framing| framing.span(block));
        let [values, transposed, resampling, samples, padding, work] = scratch.split([
            tracks * slot * size_of::<f32>(),
            block * finish.width * size_of::<f32>(),
            self.resampler.as_ref().map_or(0, Resampler::work_len) * size_of::<f32>(),
            span * size_of::<f32>(),
            span * size_of::<f32>(),
            self.analyser.as_ref().map_or(0, Analyser::work_len) * size_of::<F64x2>(),
        ])?;
        let [values, transposed, resampling, samples, padding] =
            [values, transposed, resampling, samples, padding].map(cast_slice_mut);
        let mut buffers = FrameBuffers { samples, padding, work: cast_slice_mut(work) };

        for first in (steps.start..end).step_by(batch) {
            let last = end.min(first + batch as u64);
            // How many of this batch's steps lie before a step.
            let before = |step: u64| step.min(last).saturating_sub(first) as usize;
            let from = first.saturating_sub(reach);
            let counts = StepCounts {
                computed: (last + reach).min(extent.measured).saturating_sub(from) as usize,
                before: (first - from) as usize,
                measured: before(extent.measured),
                valid: before(extent.valid),
                kept: before(self.kept(extent.measured)),
                total: before(last),
            };
            let mut peak = f32::MIN;
            for (index, values) in values.chunks_mut(slot).enumerate() {
                let mut signal =
                    Signal { plan: self, track: Track { recording, index }, extent: *extent, work: resampling };
                let values = &mut values[..counts.computed * finish.input_width];
                self.compute_steps(&mut signal, from, values, &mut buffers)?;
                peak = peak.max(finish.take_logarithms(values)?);
            }
            for (track, values) in values.chunks_mut(slot).enumerate() {
                let rows = &finish.complete(values, counts, peak)?[..before(steps.end) * finish.width];
                let starts = ((first - steps.start) as usize..).step_by(block);
                for (rows, start) in rows.chunks(block * finish.width).zip(starts) {
                    self.store(rows, [track, start], count, transposed, output);
                }
            }
        }
        Ok(())
    }

    /// Steps in a block. The number is even, since frames are computed in pairs.
    fn block_steps(&self) -> usize {
        (BLOCK / self.hop().max(self.finish.widest())).next_multiple_of(2).max(2)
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
        let (width, block, len) = (analyser.values(), self.block_steps(), signal.extent.samples);
        for (rows, frame) in values.chunks_mut(block * width).zip((first..).step_by(block)) {
            let samples = &mut buffers.samples[..analyser.framing.span(rows.len() / width)];
            analyser.framing.read(&mut |start, into| signal.read(start, into), len, frame, samples, buffers.padding)?;
            analyser.run(samples, rows, buffers.work);
        }
        Ok(())
    }

    /// Writes `rows` from the step `first` of a `track` of `count` steps. For the layout `Nct` it transposes them first.
    fn store(
        &self,
        rows: &[f32],
        [track, first]: [usize; 2],
        count: usize,
        transposed: &mut [f32],
        output: &mut dyn Output,
    ) {
        let (width, size) = (self.finish.width, size_of::<f32>());
        let start = track * count * width;
        if self.layout != Some(AudioLayout::Nct) || width == 1 {
            return output.write((start + first * width) * size, cast_slice(rows));
        }
        let (steps, transposed) = (rows.len() / width, &mut transposed[..rows.len()]);
        let parts = if self.is_complex() {
            transpose::<[f32; 2]>(cast_slice(rows), width / 2, cast_slice_mut(transposed));
            2
        } else {
            transpose(rows, width, transposed);
            1
        };
        // If `rows` has every step, the bands are contiguous in the output, and one write covers them all.
        for (band, run) in transposed.chunks(if steps == count { rows.len() } else { steps * parts }).enumerate() {
            output.write((start + (band * count + first) * parts) * size, cast_slice(run));
        }
    }
}
