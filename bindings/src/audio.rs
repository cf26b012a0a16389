//! Sound to features: whole recordings, and streams.

use tensorprep::limits;
use tensorprep::stream::{self, Live, Sound};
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
    pub fn run(&self, channels: Vec<Borrowed>, allocate: &Allocate) -> Result<usize> {
        with_sound(&channels, |sound| {
            let piece = self.0.whole(sound)?;
            let mut output = allocate.result_of(piece.dims())?;
            with_scratch(|scratch| self.0.run(sound, &mut output, scratch))?;
            Ok(piece.valid_length())
        })
    }

    /// The size of a stream's ring buffer.
    #[wasm_bindgen(js_name = ringBytes)]
    pub fn ring_bytes(&self) -> Result<usize> {
        Ok(Live::new(&self.0, 0)?.ring_bytes())
    }

    /// Feeds `channels` to a stream, or flushes it if there are none. Returns the new count of samples `received`.
    pub fn advance(&self, received: f64, mut ring: Bytes, channels: Vec<Borrowed>, allocate: &Allocate) -> Result<f64> {
        let live = Live::new(&self.0, received as u64)?;
        let mut advance = |sound: Option<Sound>| {
            let mut output = allocate.result_of(live.next(sound)?.dims())?;
            Ok(with_scratch(|scratch| live.advance(sound, &mut ring, &mut output, scratch))? as f64)
        };
        if channels.is_empty() { advance(None) } else { with_sound(&channels, |sound| advance(Some(sound))) }
    }
}

fn with_sound<T>(channels: &[Borrowed], work: impl FnOnce(Sound) -> Result<T>) -> Result<T> {
    let channels = channels.iter().map(Borrowed::read).collect::<Result<Vec<_>, _>>()?;
    let views = channels.iter().map(|channel| channel.view()).collect::<Result<Vec<_>, _>>()?;
    work(Sound::new("audio", &views)?)
}
