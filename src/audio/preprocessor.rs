//! The `ndarray` API for sound.

use std::fmt;

use ndarray::{ArrayD, ArrayRef, Dimension};

use super::live::Live;
use super::plan::AudioPlan;
use super::signal::Sound;
use super::spec::AudioSpec;
use crate::base::array::{Element, array_filled_by, in_row_major_order};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::memory::{Scratch, zeroed};
use crate::base::tensor::{Dims, TensorRef};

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
    planned: (usize, AudioPlan),
    scratch: Scratch,
}

/// What [`AudioPreprocessor::run`] gives. That has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// It has two axes or three, as [`AudioSpec::layout`] says.
    pub tensor: ArrayD<f32>,
    /// How many of its steps hold sound rather than padding: the number of ones in an attention mask.
    pub valid_length: usize,
}

impl AudioPreprocessor {
    /// Checks the spec.
    pub fn new(spec: AudioSpec) -> Result<Self> {
        let planned = (spec.sample_rate, AudioPlan::new(&spec, spec.sample_rate)?);
        Ok(Self { spec, planned, scratch: Scratch::default() })
    }

    /// Takes `[samples]`, or `[channels, samples]` to be averaged. Floats are taken as they are, and `i16`, `i32` and
    /// `u8` as PCM.
    pub fn run<T: Element, D: Dimension>(&mut self, samples: &ArrayRef<T, D>, sample_rate: usize) -> Result<Features> {
        if self.planned.0 != sample_rate {
            self.planned = (sample_rate, AudioPlan::new(&self.spec, sample_rate)?);
        }
        let (plan, scratch) = (&self.planned.1, &mut self.scratch);
        with_sound(samples, |sound| {
            let piece = plan.whole(sound)?;
            let tensor = array_filled_by(piece.dims(), |output| plan.run(sound, output, scratch))?;
            Ok(Features { tensor, valid_length: piece.valid_length() })
        })
    }

    /// Starts a stream of sound at this rate. A spec that needs the whole sound is refused.
    pub fn stream(&self, sample_rate: usize) -> Result<AudioStream> {
        let plan = AudioPlan::new(&self.spec, sample_rate)?;
        let ring = zeroed(Live::new(&plan, 0)?.ring_bytes())?;
        Ok(AudioStream { plan, ring, received: 0, scratch: Scratch::default() })
    }
}

/// Processes sound that arrives in chunks. Its results, concatenated along time, equal [`AudioPreprocessor::run`] on
/// the whole sound.
///
/// ```
/// use tensorprep::ndarray::Array1;
/// use tensorprep::{AudioPreprocessor, AudioSpec};
///
/// let mut stream = AudioPreprocessor::new(AudioSpec::desed())?.stream(48_000)?;
/// let mut frames = 0;
/// for _ in 0..375 {
///     frames += stream.push(&Array1::<f32>::zeros(128))?.shape()[2];
/// }
/// assert_eq!((frames, stream.flush()?.shape()[2]), (59, 4));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct AudioStream {
    plan: AudioPlan,
    ring: Vec<u8>,
    received: u64,
    scratch: Scratch,
}

impl AudioStream {
    /// Gives the steps that these samples complete, which may be none. After an error the stream is as it was.
    pub fn push<T: Element, D: Dimension>(&mut self, samples: &ArrayRef<T, D>) -> Result<ArrayD<f32>> {
        with_sound(samples, |sound| self.advance(Some(sound)))
    }

    /// Ends the sound and gives its last steps. The next push starts another, even if this one is refused as too short.
    pub fn flush(&mut self) -> Result<ArrayD<f32>> {
        let rest = self.advance(None);
        self.received = 0;
        rest
    }

    fn advance(&mut self, sound: Option<Sound>) -> Result<ArrayD<f32>> {
        let live = Live::new(&self.plan, self.received)?;
        array_filled_by(live.next(sound)?.dims(), |output| {
            self.received = live.advance(sound, &mut self.ring, output, &mut self.scratch)?;
            Ok(())
        })
    }
}

impl fmt::Debug for AudioPreprocessor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioPreprocessor").field("spec", &self.spec).finish_non_exhaustive()
    }
}

impl fmt::Debug for AudioStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioStream").field("received", &self.received).finish_non_exhaustive()
    }
}

/// Calls `work` with an array's rows as channels. The array is copied only if it is not C-contiguous.
fn with_sound<T: Element, D: Dimension, R>(
    samples: &ArrayRef<T, D>,
    work: impl FnOnce(Sound) -> Result<R>,
) -> Result<R> {
    let (count, len) = match *samples.shape() {
        [len] => (1, [len]),
        [count, len] => (count, [len]),
        _ => fail!(
            InvalidArgument,
            "`samples` must be [samples] or [channels, samples], but is {}",
            Dims(samples.shape())
        ),
    };
    check_length("samples", count, 1, limits::SOUND_CHANNELS)?;
    let Some(elements) = samples.as_slice() else {
        return with_sound(&in_row_major_order(samples)?, work);
    };
    let name = |channel| if samples.ndim() == 1 { "samples".into() } else { format!("samples[{channel}]") };
    let rows: Vec<_> = (0..count).map(|channel| (name(channel), &elements[channel * len[0]..][..len[0]])).collect();
    let channels = rows.iter().map(|(name, row)| TensorRef::new(name, T::DTYPE, &len, row));
    work(Sound::new("samples", &channels.collect::<Result<Vec<_>>>()?)?)
}
