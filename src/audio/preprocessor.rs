//! The `ndarray` API for sound.

use std::fmt;

use ndarray::{Array2, ArrayRef, Dimension};

use super::arrays::{Features, with_sound};
use super::extent::Piece;
use super::input::Sound;
use super::inverse::Inverse;
use super::live_arrays::{AudioStream, AudioWindow};
use super::plan::AudioPlan;
use super::spec::AudioSpec;
use crate::base::array::{Element, in_row_major_order, new_array, with_tensor};
use crate::base::error::Result;
use crate::base::memory::Scratch;

/// Turns sound into a model's input.
///
/// ```
/// use tensorprep::ndarray::Array2;
/// use tensorprep::{AudioPreprocessor, AudioSpec};
///
/// let mut prep = AudioPreprocessor::new(AudioSpec::whisper())?;
/// let one_second_of_stereo = Array2::<i16>::zeros([2, 44_100]);
/// let features = prep.run(&one_second_of_stereo, 44_100)?;
/// assert_eq!((features.tensor.shape(), features.valid_length), (&[1, 80, 3000][..], 100));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct AudioPreprocessor {
    spec: AudioSpec,
    /// The cached plan for the latest sample rate.
    plan: AudioPlan,
    scratch: Scratch,
}

/// What [`AudioPreprocessor::run_chunks`] gives. That has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct AudioChunk {
    /// Where it starts in the sound, in seconds.
    pub start: f64,
    /// The result for its samples.
    pub features: Features,
}

impl AudioPreprocessor {
    /// Checks the spec.
    pub fn new(spec: AudioSpec) -> Result<Self> {
        Ok(Self { plan: AudioPlan::new(&spec, spec.sample_rate)?, spec, scratch: Scratch::default() })
    }

    /// Takes `[samples]` or `[channels, samples]`. Floats are taken as they are, and `i16`, `i32` and `u8` as PCM. A
    /// sound that `length` or `pad.length` would cut is refused.
    pub fn run<T: Element, D: Dimension>(&mut self, samples: &ArrayRef<T, D>, sample_rate: usize) -> Result<Features> {
        self.plan_for(sample_rate)?;
        with_sound(samples, |sound| self.write(sound, &self.plan.whole(sound, false)?))
    }

    /// The same, but it keeps the start of a sound that is too long, as Python does.
    pub fn run_truncated<T: Element, D: Dimension>(
        &mut self,
        samples: &ArrayRef<T, D>,
        sample_rate: usize,
    ) -> Result<Features> {
        self.plan_for(sample_rate)?;
        with_sound(samples, |sound| self.write(sound, &self.plan.whole(sound, true)?))
    }

    /// Gives all of a long sound, a full length at a time. Each chunk shares `overlap` seconds with the one before. The
    /// iterator ends after an error.
    ///
    /// ```
    /// use tensorprep::{AudioPreprocessor, AudioSpec, ndarray::Array1};
    ///
    /// let (mut prep, sound) = (AudioPreprocessor::new(AudioSpec::whisper())?, Array1::<i16>::zeros(70 * 16_000));
    /// let starts = prep.run_chunks(&sound, 16_000, 5.0)?.map(|chunk| chunk.map(|chunk| chunk.start));
    /// assert_eq!(starts.collect::<Result<Vec<_>, _>>()?, [0.0, 25.0, 50.0]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_chunks<T: Element, D: Dimension>(
        &mut self,
        samples: &ArrayRef<T, D>,
        sample_rate: usize,
        overlap: f64,
    ) -> Result<impl Iterator<Item = Result<AudioChunk>>> {
        self.plan_for(sample_rate)?;
        // An array that is not C-contiguous is copied once, and not for each chunk.
        let copy = (!samples.is_standard_layout()).then(|| in_row_major_order(samples)).transpose()?;
        let mut next = Some(0);
        Ok(std::iter::from_fn(move || {
            let index = next.take()?;
            let chunk = with_sound(copy.as_deref().unwrap_or(samples), |sound| {
                let Some(piece) = self.plan.chunk(sound, overlap, index)? else { return Ok(None) };
                let features = self.write(sound, &piece)?;
                next = Some(index + 1);
                Ok(Some(AudioChunk { start: piece.start(), features }))
            });
            chunk.transpose()
        }))
    }

    /// Turns a complex spectrogram of this spec into `[channels, samples]`, as `torch.istft` does. The sound is cut or
    /// zero-padded to `length`, if that is given.
    ///
    /// ```
    /// use tensorprep::{AudioPreprocessor, AudioSpec, StftOptions, ndarray::Array1};
    ///
    /// let stft = Some(StftOptions { power: None, ..StftOptions::torchaudio() });
    /// let mut prep = AudioPreprocessor::new(AudioSpec { stft, ..AudioSpec::at(16_000) })?;
    /// let spectrogram = prep.run(&Array1::from_elem(1000, 0.5_f32), 16_000)?.tensor;
    /// let quieter = prep.inverse(&(spectrogram / 2.0), Some(1000))?;
    /// assert!(quieter.iter().all(|sample| (sample - 0.25).abs() < 1e-6));
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn inverse<T: Element, D: Dimension>(
        &mut self,
        spectrogram: &ArrayRef<T, D>,
        length: Option<usize>,
    ) -> Result<Array2<f32>> {
        with_tensor("spectrogram", spectrogram, |tensor| {
            let inverse = Inverse::new(&self.plan, tensor, length)?;
            let mut sound = new_array(inverse.dims())?;
            for (channel, mut samples) in sound.outer_iter_mut().enumerate() {
                inverse.write(channel, &mut samples.as_slice_mut().unwrap_or_default(), &mut self.scratch)?;
            }
            Ok(sound)
        })
    }

    /// Starts a stream of sound at this rate. A spec that needs the whole sound is refused.
    pub fn stream(&self, sample_rate: usize) -> Result<AudioStream> {
        AudioStream::new(AudioPlan::new(&self.spec, sample_rate)?)
    }

    /// Starts a sliding window over the latest `seconds` of sound at this rate. It serves any spec.
    pub fn window(&self, sample_rate: usize, seconds: f64) -> Result<AudioWindow> {
        AudioWindow::new(AudioPlan::new(&self.spec, sample_rate)?, seconds)
    }

    fn plan_for(&mut self, sample_rate: usize) -> Result<()> {
        if self.plan.input_rate != sample_rate {
            self.plan = AudioPlan::new(&self.spec, sample_rate)?;
        }
        Ok(())
    }

    fn write(&mut self, sound: Sound, piece: &Piece) -> Result<Features> {
        Features::of(piece, |output| self.plan.run(sound, piece, output, &mut self.scratch))
    }
}

impl fmt::Debug for AudioPreprocessor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioPreprocessor").field("spec", &self.spec).finish_non_exhaustive()
    }
}
