//! The `ndarray` API for live sound.

use std::fmt;

use ndarray::{ArrayD, ArrayRef, Dimension};

use super::arrays::{Features, with_sound};
use super::input::Sound;
use super::live::Live;
use super::plan::AudioPlan;
use super::recent::Recent;
use crate::base::array::{Element, array_filled_by};
use crate::base::error::Result;
use crate::base::memory::{Scratch, zeroed};

/// The state that [`Live`] and [`Recent`] leave to their caller.
struct History {
    ring: Vec<u8>,
    channels: usize,
    received: u64,
    scratch: Scratch,
}

impl History {
    fn new(ring_bytes: usize) -> Result<Self> {
        Ok(Self { ring: zeroed(ring_bytes)?, channels: 1, received: 0, scratch: Scratch::default() })
    }

    /// The first chunk decides the number of channels, and so the size of the ring buffer.
    fn prepare_for(&mut self, sound: Sound, ring_bytes: impl FnOnce(usize) -> Result<usize>) -> Result<()> {
        if self.received == 0 && sound.channels() != self.channels {
            self.ring = zeroed(ring_bytes(sound.channels())?)?;
            self.channels = sound.channels();
        }
        Ok(())
    }
}

/// Processes sound that arrives in chunks. Its results, concatenated along time, equal
/// [`AudioPreprocessor::run`](super::AudioPreprocessor::run) on the whole sound.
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
    history: History,
}

impl AudioStream {
    pub(super) fn new(plan: AudioPlan) -> Result<Self> {
        Ok(Self { history: History::new(Live::new(&plan, 1, 0)?.ring_bytes())?, plan })
    }

    /// Gives the steps that these samples complete, which may be none. It refuses samples that `length` or `pad.length`
    /// would cut. After an error the stream is as it was.
    pub fn push<T: Element, D: Dimension>(&mut self, samples: &ArrayRef<T, D>) -> Result<ArrayD<f32>> {
        with_sound(samples, |sound| {
            self.history.prepare_for(sound, |channels| Ok(Live::new(&self.plan, channels, 0)?.ring_bytes()))?;
            self.advance(Some(sound))
        })
    }

    /// Ends the sound and gives its last steps. The next push starts another, even if this one is refused as too short.
    pub fn flush(&mut self) -> Result<ArrayD<f32>> {
        let rest = self.advance(None);
        self.history.received = 0;
        rest
    }

    fn advance(&mut self, sound: Option<Sound>) -> Result<ArrayD<f32>> {
        let History { ring, channels, received, scratch } = &mut self.history;
        let live = Live::new(&self.plan, *channels, *received)?;
        array_filled_by(live.next(sound)?.dims(), |output| {
            *received = live.advance(sound, ring, output, scratch)?;
            Ok(())
        })
    }
}

/// Keeps the latest seconds of a sound that arrives in chunks.
///
/// ```
/// use tensorprep::ndarray::Array1;
/// use tensorprep::{AudioPreprocessor, AudioSpec};
///
/// let mut window = AudioPreprocessor::new(AudioSpec::whisper())?.window(48_000, 5.0)?;
/// for _ in 0..60 {
///     window.push(&Array1::<f32>::zeros(48_000))?;
/// }
/// assert_eq!(window.latest()?.valid_length, 500);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub struct AudioWindow {
    plan: AudioPlan,
    seconds: f64,
    history: History,
}

impl AudioWindow {
    pub(super) fn new(plan: AudioPlan, seconds: f64) -> Result<Self> {
        Ok(Self { history: History::new(Recent::new(&plan, seconds, 1, 0)?.ring_bytes())?, plan, seconds })
    }

    /// Stores samples, which displace the oldest. After an error the window is as it was.
    pub fn push<T: Element, D: Dimension>(&mut self, samples: &ArrayRef<T, D>) -> Result<()> {
        let Self { plan, seconds, history } = self;
        with_sound(samples, |sound| {
            history.prepare_for(sound, |channels| Ok(Recent::new(plan, *seconds, channels, 0)?.ring_bytes()))?;
            let recent = Recent::new(plan, *seconds, history.channels, history.received)?;
            history.received = recent.push(sound, &mut history.ring, &mut history.scratch)?;
            Ok(())
        })
    }

    /// [`AudioPreprocessor::run`](super::AudioPreprocessor::run) on the samples in the window.
    pub fn latest(&mut self) -> Result<Features> {
        let History { ring, channels, received, scratch } = &mut self.history;
        let recent = Recent::new(&self.plan, self.seconds, *channels, *received)?;
        Features::of(&recent.latest()?, |output| recent.write(ring, output, scratch))
    }
}

impl fmt::Debug for AudioStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioStream").field("received", &self.history.received).finish_non_exhaustive()
    }
}

impl fmt::Debug for AudioWindow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioWindow").field("seconds", &self.seconds).finish_non_exhaustive()
    }
}
