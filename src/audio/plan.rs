//! A spec compiled for one sample rate. `extent.rs` computes the length of the result, and `write.rs` its values.

use super::finish::Finish;
use super::signal::Resampler;
use super::spec::{AudioLayout, AudioSpec};
use super::spectrum::{Analyser, Framing};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;

/// An [`AudioSpec`] compiled for sound of one sample rate.
pub struct AudioPlan {
    /// Kaldi's `channel`.
    pub(super) channel: Option<usize>,
    pub(super) resampler: Option<Resampler>,
    pub(super) length: Option<u64>,
    pub(super) gain: f32,
    pub(super) analyser: Option<Analyser>,
    pub(super) finish: Finish,
    pub(super) stack: usize,
    pub(super) layout: Option<AudioLayout>,
}

impl AudioPlan {
    /// Checks a spec, and makes its tables for sound that comes at `sample_rate`.
    pub fn new(spec: &AudioSpec, sample_rate: usize) -> Result<Self> {
        let mut plan = Self::without_resampler(spec).map_err(|error| error.within(&"spec"))?;
        check_count(&"sample_rate", sample_rate, 1, limits::SAMPLE_RATE)?;
        if sample_rate != spec.sample_rate {
            plan.resampler = Some(Resampler::new(sample_rate, spec.sample_rate)?);
        }
        Ok(plan)
    }

    fn without_resampler(spec: &AudioSpec) -> Result<Self> {
        check_count(&"sample_rate", spec.sample_rate, 1, limits::SAMPLE_RATE)?;
        check_count(&"length", spec.length.unwrap_or(1), 1, limits::SAMPLES)?;
        Rule::FINITE.check(&"gain", spec.gain)?;
        let (analyser, default_layout) = match (&spec.mel, &spec.fbank) {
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
        if let (Some(length), Some(Analyser { framing: Framing { min_samples, .. }, .. })) = (spec.length, &analyser)
            && (length as u64) < *min_samples
        {
            fail!(InvalidArgument, "`length` is {length}, but the frames need at least {min_samples} samples");
        }
        let layout = spec.layout.or(default_layout);
        check_count(&"stack", spec.stack, 1, limits::MELS)?;
        if spec.stack > 1 && layout != Some(AudioLayout::Ntc) {
            fail!(InvalidArgument, "`stack` needs the `layout` 'ntc'");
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

    pub(super) fn framing(&self) -> Option<&Framing> {
        self.analyser.as_ref().map(|analyser| &analyser.framing)
    }

    pub(super) fn bands(&self) -> usize {
        self.analyser.as_ref().map_or(1, Analyser::bands)
    }

    /// The hop length: samples from one step to the next.
    pub(super) fn hop(&self) -> usize {
        self.framing().map_or(1, |framing| framing.hop)
    }
}
