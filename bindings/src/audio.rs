//! Sound to features and back: whole recordings, their chunks, streams and sliding windows.

use tensorprep::limits;
use tensorprep::stream::{self, Inverse, Live, Piece, Recent, Sound};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Bytes, Field, Result, Unknown, with_scratch};

/// A spec compiled for one sample rate.
#[wasm_bindgen]
pub struct AudioPlan(stream::AudioPlan);

#[wasm_bindgen]
impl AudioPlan {
    /// Plans for the `rate` that errors call `name`.
    #[wasm_bindgen(constructor)]
    pub fn new(spec: &Unknown, name: &str, rate: &Unknown) -> Result<Self> {
        let spec = Field::new("spec", spec)?.read()?;
        Ok(Self(stream::AudioPlan::new(&spec, Field::new(name, rate)?.count(1, limits::SAMPLE_RATE)?)?))
    }

    /// Writes the result for a whole sound, and gives its valid length.
    pub fn run(&self, channels: Vec<Borrowed>, truncate: &Unknown, allocate: &Allocate) -> Result<usize> {
        let truncate = Field::new("options.truncate", truncate)?.flag_or(false)?;
        with_sound(&channels, |sound| Ok(self.write(sound, self.0.whole(sound, truncate)?, allocate)?.valid_length()))
    }

    /// Writes the result for one chunk, and gives its start and its valid length. After the last it gives nothing.
    pub fn chunk(
        &self,
        channels: Vec<Borrowed>,
        overlap: &Unknown,
        index: usize,
        allocate: &Allocate,
    ) -> Result<Vec<f64>> {
        let overlap = Field::new("options.overlap", overlap)?.number_or(0.0)?;
        with_sound(&channels, |sound| {
            let Some(piece) = self.0.chunk(sound, overlap, index)? else { return Ok(Vec::new()) };
            let piece = self.write(sound, piece, allocate)?;
            Ok(vec![piece.start(), piece.valid_length() as f64])
        })
    }

    /// Allocates and writes each channel of a spectrogram's sound.
    pub fn inverse(&self, tensor: &Borrowed, length: &Unknown, allocate: &Allocate) -> Result<()> {
        let length = Field::new("options.length", length)?.optional(|length| length.count(0, limits::SAMPLES))?;
        let tensor = tensor.read()?;
        let tensor = tensor.view()?;
        let inverse = Inverse::new(&self.0, &tensor, length)?;
        let [channels, len] = inverse.dims();
        for channel in 0..channels {
            let mut output = allocate.result_of(&[len])?;
            with_scratch(|scratch| inverse.write(channel, &mut output, scratch))?;
        }
        Ok(())
    }

    /// The size of a stream's ring buffer.
    #[wasm_bindgen(js_name = streamBytes)]
    pub fn stream_bytes(&self, channel_count: usize) -> Result<usize> {
        Ok(Live::new(&self.0, channel_count, 0)?.ring_bytes())
    }

    /// Feeds `channels` to a stream, or flushes it if there are none. Returns the new count of samples `received`.
    pub fn advance(
        &self,
        channel_count: usize,
        received: f64,
        mut ring: Bytes,
        channels: Vec<Borrowed>,
        allocate: &Allocate,
    ) -> Result<f64> {
        let live = Live::new(&self.0, channel_count, received as u64)?;
        let mut advance = |sound: Option<Sound>| {
            let mut output = allocate.result_of(live.next(sound)?.dims())?;
            Ok(with_scratch(|scratch| live.advance(sound, &mut ring, &mut output, scratch))? as f64)
        };
        if channels.is_empty() { advance(None) } else { with_sound(&channels, |sound| advance(Some(sound))) }
    }

    /// The size of a window's ring buffer.
    #[wasm_bindgen(js_name = windowBytes)]
    pub fn window_bytes(&self, seconds: &Unknown, channel_count: usize) -> Result<usize> {
        Ok(Recent::new(&self.0, Field::new("seconds", seconds)?.number()?, channel_count, 0)?.ring_bytes())
    }

    /// Stores `channels` in a window. Returns the new count of samples `received`.
    pub fn store(
        &self,
        seconds: f64,
        channel_count: usize,
        received: f64,
        mut ring: Bytes,
        channels: Vec<Borrowed>,
    ) -> Result<f64> {
        let recent = Recent::new(&self.0, seconds, channel_count, received as u64)?;
        with_sound(&channels, |sound| Ok(with_scratch(|scratch| recent.push(sound, &mut ring, scratch))? as f64))
    }

    /// Writes the result for a window, and gives its valid length.
    pub fn latest(
        &self,
        seconds: f64,
        channel_count: usize,
        received: f64,
        ring: &Bytes,
        allocate: &Allocate,
    ) -> Result<usize> {
        let recent = Recent::new(&self.0, seconds, channel_count, received as u64)?;
        let piece = recent.latest()?;
        let mut output = allocate.result_of(piece.dims())?;
        with_scratch(|scratch| recent.write(ring, &mut output, scratch))?;
        Ok(piece.valid_length())
    }

    fn write(&self, sound: Sound, piece: Piece, allocate: &Allocate) -> Result<Piece> {
        let mut output = allocate.result_of(piece.dims())?;
        with_scratch(|scratch| self.0.run(sound, &piece, &mut output, scratch))?;
        Ok(piece)
    }
}

fn with_sound<T>(channels: &[Borrowed], work: impl FnOnce(Sound) -> Result<T>) -> Result<T> {
    let channels = channels.iter().map(Borrowed::read).collect::<Result<Vec<_>, _>>()?;
    let views = channels.iter().map(|channel| channel.view()).collect::<Result<Vec<_>, _>>()?;
    work(Sound::new("audio", &views)?)
}
