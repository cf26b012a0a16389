//! From a complex spectrogram back to sound, as `torch.istft` and `librosa.istft` do it.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::input::{first_not_finite, split_around};
use super::plan::AudioPlan;
use super::spec::AudioLayout;
use super::spectrum::{Framing, MelLibrary, Synthesiser};
use super::transpose::transpose;
use crate::base::buffer::{Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Number, Result, fail};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::base::tensor::{DType, Dims, TensorRef};
use crate::simd::F32x4;
use crate::simd::slices::zip_in_place;

/// About how many numbers of the spectrogram, and how many samples, are worked on at a time. With a power of
/// two, the rows of a block would all fall into the same few cache sets.
const BLOCK: usize = 100_000;

/// A complex spectrogram that fits a plan, and the length of its sound.
pub struct Inverse<'a> {
    framing: &'a Framing,
    synthesiser: &'a Synthesiser,
    like: MelLibrary,
    tensor: &'a TensorRef<'a>,
    /// Whether time comes before frequency.
    is_by_step: bool,
    channels: usize,
    bins: usize,
    steps: usize,
    len: usize,
}

impl<'a> Inverse<'a> {
    /// Checks a spectrogram against the plan. Its sound is cut or zero-padded to `length`, if that is given.
    pub fn new(plan: &'a AudioPlan, tensor: &'a TensorRef<'a>, length: Option<usize>) -> Result<Self> {
        let Some((framing, synthesiser)) = plan.framing().zip(plan.synthesiser.as_ref()) else {
            fail!(InvalidArgument, "`inverse` needs a complex spectrogram, so `spec.stft.power` must be null");
        };
        let (name, bins, is_by_step) = (tensor.name, framing.len / 2 + 1, plan.layout == Some(AudioLayout::Ntc));
        let (channels, steps) = match (tensor.dims, is_by_step) {
            (&[channels, given, steps, 2], false) | (&[channels, steps, given, 2], true) if given == bins => {
                (channels, steps)
            }
            (&[given, steps, 2], false) | (&[steps, given, 2], true) if given == bins => (1, steps),
            _ => {
                let axes = if is_by_step { format!("steps, {bins}") } else { format!("{bins}, steps") };
                let dims = Dims(tensor.dims);
                fail!(InvalidArgument, "`{name}` must be [channels, {axes}, 2] to fit `spec.stft`, but is {dims}")
            }
        };
        if !tensor.dtype.is_float() {
            fail!(InvalidArgument, "`{name}` must hold floats, but holds {}", tensor.dtype);
        }
        if channels == 0 || steps == 0 {
            fail!(InvalidArgument, "`{name}` is empty: it is {}", Dims(tensor.dims));
        }
        check_count(&format_args!("{name}.dims[0]"), channels, 1, limits::SOUND_CHANNELS)?;
        let len = length.map_or(framing.unpadded_span(steps as u64), |length| length as u64);
        if len.saturating_mul(channels as u64) > limits::SAMPLES as u64 {
            fail!(TooLarge, "this makes {channels} x {len} samples, past the limit of {}", limits::SAMPLES);
        }
        Ok(Self { framing, synthesiser, like: plan.like, tensor, is_by_step, channels, bins, steps, len: len as usize })
    }

    /// The channels and the samples of the sound.
    pub fn dims(&self) -> [usize; 2] {
        [self.channels, self.len]
    }

    /// Writes one channel's float32 samples, to an `output` that holds zeros.
    pub fn write(&self, channel: usize, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        check_count(&"channel", channel, 0, self.channels - 1)?;
        check_byte_len("output", output, self.len * size_of::<f32>())?;
        let (&Framing { len, hop, pad_left, .. }, squares) = (self.framing, &self.synthesiser.squares);
        let block = (BLOCK / hop.max(2 * self.bins)).next_multiple_of(4).max(4);
        let (numbers, samples) = (2 * block * self.bins * size_of::<f32>(), (block * hop + len) * size_of::<f32>());
        let [series, staging, sums, envelope, work] =
            scratch.split([numbers, numbers, samples, samples, self.synthesiser.work_len() * size_of::<F32x4>()])?;
        let ([series, staging], [sums, envelope]) =
            ([series, staging].map(cast_slice_mut::<u8, [f32; 2]>), [sums, envelope].map(cast_slice_mut::<u8, f32>));
        let peak = squares.iter().fold(0.0, |peak, square| square.max(peak));
        sums.fill(0.0);
        envelope.fill(0.0);

        // Frames that start after the sound's end have no part in it.
        let steps = self.steps.min((self.len + pad_left as usize).div_ceil(hop));
        for first in (0..steps).step_by(block) {
            let count = block.min(steps - first);
            let series = &mut series[..count.next_multiple_of(4) * self.bins];
            self.read_block(channel, first..first + count, series, staging)?;
            self.synthesiser.overlap_add(cast_slice(series), sums, cast_slice_mut(work));
            for frame in 0..count {
                zip_in_place(&mut envelope[frame * hop..][..len], squares, |sum, square| sum + square);
            }

            // No later frame reaches these samples.
            let complete = if first + count == self.steps { self.framing.span(count) } else { count * hop };
            let start = (first as u64 * hop as u64) as i64 - pad_left;
            let [[_, samples, _], [_, weights, _]] = [&mut *sums, &mut *envelope]
                .map(|buffer| split_around(&mut buffer[..complete], start, 0..self.len as u64));
            let start = start.max(0) as usize;
            self.divide(samples, weights, start, peak)?;
            if !samples.is_empty() {
                output.write(start * size_of::<f32>(), cast_slice(samples));
            }
            for buffer in [&mut *sums, &mut *envelope] {
                buffer.copy_within(block * hop.., 0);
                buffer[len..].fill(0.0);
            }
        }
        Ok(())
    }

    /// Fills `series` with a row for each bin: its `steps`, and then zeros.
    fn read_block(
        &self,
        channel: usize,
        steps: Range<usize>,
        series: &mut [[f32; 2]],
        staging: &mut [[f32; 2]],
    ) -> Result<()> {
        let (bins, start) = (self.bins, channel * self.bins * self.steps);
        if self.is_by_step {
            let (rows, padding) = staging[..series.len()].split_at_mut(steps.len() * bins);
            self.read(start + steps.start * bins, rows)?;
            padding.fill([0.0; 2]);
            transpose(&staging[..series.len()], bins, series);
            return Ok(());
        }
        for (bin, row) in series.chunks_mut(series.len() / bins).enumerate() {
            let (row, padding) = row.split_at_mut(steps.len());
            self.read(start + bin * self.steps + steps.start, row)?;
            padding.fill([0.0; 2]);
        }
        Ok(())
    }

    /// Reads complex numbers from the one at `start` on.
    fn read(&self, start: usize, into: &mut [[f32; 2]]) -> Result<()> {
        let into = into.as_flattened_mut();
        self.tensor.read_as(DType::Float32, 2 * start, cast_slice_mut(into));
        if let Some(index) = first_not_finite(into) {
            let (name, value) = (self.tensor.name, Number(into[index].into()));
            fail!(InvalidArgument, "`{name}.data[{}]` must be a finite number, but is {value}", 2 * start + index);
        }
        Ok(())
    }

    /// Divides samples, of which the first is at `start`, by the sums of their squared windows. Where that sum is 0, the
    /// spectrogram says nothing of the sample: torch refuses, and librosa gives 0.
    fn divide(&self, samples: &mut [f32], envelope: &[f32], start: usize, peak: f32) -> Result<()> {
        if self.like == MelLibrary::Torchaudio
            && let Some(index) = envelope.iter().position(|&sum| sum <= 1e-11 * peak)
        {
            let remedy = "use `center`, a shorter `hop_length` or `length`, or a window that does not fall to 0";
            fail!(
                InvalidArgument,
                "no window covers sample {}, so `spec.stft` cannot be inverted: {remedy}",
                start + index
            );
        }
        zip_in_place(samples, envelope, |sample, sum| sample / sum.max(F32x4::splat(f32::MIN_POSITIVE)));
        Ok(())
    }
}
