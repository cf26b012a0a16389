//! A spec compiled for one sample rate. `extent.rs` computes the length of the result, and `write.rs` its values.

use super::finish::Finish;
use super::input::{Channels, Load, Mix};
use super::padding::Fill;
use super::resampling::Resampler;
use super::spec::{AudioLayout, AudioSpec};
use super::spectrum::{Analyser, Framing, MelLibrary, Synthesiser};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;

/// An [`AudioSpec`] compiled for sound of one sample rate.
pub struct AudioPlan {
    pub(super) input_rate: usize,
    pub(super) sample_rate: usize,
    pub(super) like: MelLibrary,
    pub(super) load: Load,
    pub(super) mix: Mix,
    pub(super) resampler: Option<Resampler>,
    pub(super) length: Option<u64>,
    pub(super) fill: Fill,
    pub(super) gain: f32,
    pub(super) preemphasis: f32,
    pub(super) analyser: Option<Analyser>,
    /// For a complex spectrogram, the way back.
    pub(super) synthesiser: Option<Synthesiser>,
    pub(super) finish: Finish,
    pub(super) stack: usize,
    pub(super) layout: Option<AudioLayout>,
}

impl AudioPlan {
    /// Checks a spec, and makes its tables for sound that comes at `sample_rate`.
    pub fn new(spec: &AudioSpec, sample_rate: usize) -> Result<Self> {
        let mut plan = Self::without_resampler(spec, sample_rate).map_err(|error| error.within(&"spec"))?;
        check_count(&"sample_rate", sample_rate, 1, limits::SAMPLE_RATE)?;
        if sample_rate != spec.sample_rate {
            plan.resampler = Some(Resampler::new(plan.load, spec.resample, sample_rate, spec.sample_rate)?);
        }
        Ok(plan)
    }

    fn without_resampler(spec: &AudioSpec, input_rate: usize) -> Result<Self> {
        check_count(&"sample_rate", spec.sample_rate, 1, limits::SAMPLE_RATE)?;
        check_count(&"length", spec.length.unwrap_or(1), 1, limits::SAMPLES)?;
        check_count(&"fill.multiple", spec.fill.multiple, 1, limits::SAMPLES)?;
        if spec.length.is_none() && spec.fill.mode != Fill::default().mode {
            fail!(InvalidArgument, "`fill.mode` needs a `length`");
        }
        Rule::FINITE.check(&"gain", spec.gain)?;
        Rule::FRACTION.check(&"preemphasis", spec.preemphasis)?;
        let (load, analyser) = (load_of(spec)?, analyser_of(spec)?);
        if let (Some(length), Some(Analyser { framing: Framing { min_samples, .. }, .. })) = (spec.length, &analyser)
            && (length as u64) < *min_samples
        {
            fail!(InvalidArgument, "`length` is {length}, but the frames need at least {min_samples} samples");
        }
        let default_layout = if spec.fbank.is_some() { AudioLayout::Ntc } else { AudioLayout::Nct };
        let layout = spec.layout.or(analyser.as_ref().map(|_| default_layout));
        check_count(&"stack", spec.stack, 1, limits::MELS)?;
        if spec.stack > 1 && layout != Some(AudioLayout::Ntc) {
            fail!(InvalidArgument, "`stack` needs the `layout` 'ntc'");
        }
        let (values, power) = analyser.as_ref().map_or((1, None), |analyser| (analyser.values(), analyser.power));
        let plan = Self {
            input_rate,
            sample_rate: spec.sample_rate,
            like: spec.like(),
            load,
            mix: mix_of(spec, load, input_rate != spec.sample_rate)?,
            resampler: None,
            length: spec.length.map(|length| length as u64),
            fill: spec.fill,
            gain: spec.gain as f32,
            preemphasis: spec.preemphasis as f32,
            finish: Finish::new(spec, values, power)?,
            synthesiser: analyser.as_ref().filter(|_| power.is_none()).map(Synthesiser::new).transpose()?,
            analyser,
            stack: spec.stack,
            layout,
        };
        if plan.is_complex() && layout == Some(AudioLayout::N1tc) {
            fail!(InvalidArgument, "`layout` must be 'nct' or 'ntc' for a complex spectrogram");
        }
        Ok(plan)
    }

    pub(super) fn framing(&self) -> Option<&Framing> {
        self.analyser.as_ref().map(|analyser| &analyser.framing)
    }

    /// Whether each band is a real and an imaginary part.
    pub(super) fn is_complex(&self) -> bool {
        self.synthesiser.is_some()
    }

    /// The fewest samples that give this many steps.
    pub(super) fn samples_for(&self, steps: u64) -> u64 {
        self.framing().map_or(steps, |framing| framing.unpadded_span(steps).max(framing.min_samples))
    }

    /// The hop length: samples from one step to the next.
    pub(super) fn hop(&self) -> usize {
        self.framing().map_or(1, |framing| framing.hop)
    }
}

fn load_of(spec: &AudioSpec) -> Result<Load> {
    let Some(options) = spec.resample else {
        return Ok(spec.load.unwrap_or(if spec.like() == MelLibrary::Librosa {
            Load::Librosa
        } else {
            Load::Torchaudio
        }));
    };
    if let Some(load) = spec.load.filter(|&load| load != Load::Torchaudio) {
        fail!(InvalidArgument, "`resample` is torchaudio's filter, so `load` cannot be '{load}'");
    }
    options.check().map_err(|error| error.within(&"resample"))?;
    Ok(Load::Torchaudio)
}

fn mix_of(spec: &AudioSpec, load: Load, is_resampled: bool) -> Result<Mix> {
    Ok(match (spec.channels, spec.fbank.map(|fbank| fbank.channel)) {
        (Channels::Keep, Some(Some(_))) => {
            fail!(InvalidArgument, "`fbank.channel` picks one, so `channels` cannot be 'keep'")
        }
        (Channels::Keep, _) => Mix::Keep,
        (_, Some(Some(channel))) => Mix::Select(channel),
        (_, Some(None)) if spec.load.is_none() => Mix::Select(0),
        _ if load == Load::Ffmpeg => Mix::Ffmpeg,
        _ if load == Load::FfmpegS16 => Mix::FfmpegS16 { is_resampled },
        _ => Mix::Mean,
    })
}

fn analyser_of(spec: &AudioSpec) -> Result<Option<Analyser>> {
    let (name, analyser) = match (&spec.stft, &spec.mel, &spec.fbank) {
        (None, None, None) => return Ok(None),
        (Some(stft), None, None) => ("stft", stft.analyser()),
        (None, Some(mel), None) => ("mel", mel.analyser(spec.sample_rate)),
        (None, None, Some(fbank)) => ("fbank", fbank.analyser(spec.sample_rate)),
        (None, ..) => fail!(InvalidArgument, "`mel` and `fbank` cannot both be given"),
        _ => fail!(
            InvalidArgument,
            "`stft` cannot be given with `mel` or `fbank`, which take a spectrogram of their own"
        ),
    };
    analyser.map(Some).map_err(|error| error.within(&name))
}
