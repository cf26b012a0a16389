//! The order of the stages that follow the frames, and the padding that ends them. They work in place, on steps that are
//! each a row of bands.

use super::padding::{PadSteps, StepMask};
use super::spec::AudioSpec;
use super::stages::{Dct, Decibels, DeltaFilter, Log, Reference, Standardize};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;

/// How many steps of a batch are of each kind.
#[derive(Clone, Copy)]
pub struct StepCounts {
    /// Steps that are computed from the signal, with those on both sides that only the deltas need.
    pub computed: usize,
    /// How many of those come before the batch. The other counts are from its first step.
    pub before: usize,
    /// Computed steps in the batch.
    pub measured: usize,
    /// Those of them that hold sound, rather than the zeros that pad it.
    pub valid: usize,
    /// Computed steps that survive truncation. Padding replaces the rest, which only count towards statistics.
    pub kept: usize,
    /// All steps in the batch.
    pub total: usize,
}

pub struct Finish {
    /// The length of a row before these stages.
    pub input_width: usize,
    /// Its length after them.
    pub width: usize,
    subtracts_mean: bool,
    /// The settings, and the resolved multiplier of the logarithm.
    decibels: Option<(Decibels, f32)>,
    log: Option<Log>,
    dct: Option<Dct>,
    pub deltas: Option<DeltaFilter>,
    pub standardize: Option<Standardize>,
    pub pad: PadSteps,
    /// The mean and the standard deviation of each band. It is empty without `normalize`.
    constants: Vec<[f32; 2]>,
    pub mask: Option<StepMask>,
}

impl Finish {
    /// `power` is the exponent of the magnitudes, if the steps are frames of those.
    pub fn new(spec: &AudioSpec, input_width: usize, power: Option<f64>) -> Result<Self> {
        check_order(spec, power.is_some())?;
        let dct = spec.mfcc.map(|mfcc| Dct::new(mfcc, input_width, spec.fbank.is_some())).transpose();
        let dct = dct.map_err(|error| error.within(&"mfcc"))?;
        let bands = spec.mfcc.map_or(input_width, |mfcc| mfcc.n_mfcc);
        let deltas = spec.deltas.map(|deltas| DeltaFilter::new(deltas, spec.like(), bands)).transpose();
        let deltas = deltas.map_err(|error| error.within(&"deltas"))?;
        let width = deltas.as_ref().map_or(bands, DeltaFilter::width);

        let (standardize, pad) = (spec.standardize.unwrap_or_default(), spec.pad.unwrap_or_default());
        Rule::NOT_NEGATIVE.check(&"standardize.eps", standardize.eps)?;
        Rule::NOT_NEGATIVE.check(&"standardize.std_eps", standardize.std_eps)?;
        check_count(&"pad.length", pad.length.unwrap_or(1), 1, limits::SAMPLES)?;
        check_count(&"pad.multiple", pad.multiple, 1, limits::SAMPLES)?;
        Rule::FINITE.check(&"pad.value", pad.value)?;
        if let Some(mask) = spec.mask {
            check_count(&"mask.samples", mask.samples, 1, limits::FRAME_SAMPLES)?;
            Rule::FINITE.check(&"mask.value", mask.value.unwrap_or(0.0))?;
        }
        let default_multiplier = if power == Some(1.0) { 20.0 } else { 10.0 };
        Ok(Self {
            input_width,
            width,
            subtracts_mean: spec.fbank.is_some_and(|fbank| fbank.subtract_mean),
            decibels: spec
                .decibels
                .map(|decibels| (decibels, decibels.multiplier.unwrap_or(default_multiplier) as f32)),
            log: spec.log,
            dct,
            deltas,
            standardize: spec.standardize,
            pad,
            constants: spec.normalize.as_ref().map_or(Ok(Vec::new()), |normalize| normalize.per_band(width))?,
            mask: spec.mask,
        })
    }

    /// The name of a setting that needs statistics over all steps, if there is one. Such a spec cannot be streamed.
    pub fn needs_all_steps(&self) -> Option<&'static str> {
        match self.decibels {
            Some((Decibels { top_db: Some(_), .. }, _)) => Some("decibels.top_db"),
            Some((Decibels { reference: Reference::Max, .. }, _)) => Some("decibels.ref"),
            _ if self.subtracts_mean => Some("fbank.subtract_mean"),
            _ => self.standardize.map(|_| "standardize"),
        }
    }

    /// The most numbers that a step has at any stage.
    pub fn widest(&self) -> usize {
        self.input_width.max(self.deltas.as_ref().map_or(0, DeltaFilter::full_width))
    }

    /// The stages up to the logarithm, on one track's computed steps. It gives their peak, if they are decibels.
    pub fn take_logarithms(&self, steps: &mut [f32]) -> Result<f32> {
        if self.subtracts_mean {
            Standardize::CENTER.apply(steps, self.input_width)?;
        }
        if let Some(log) = &self.log {
            log.apply(steps);
        }
        Ok(self.decibels.map_or(f32::MIN, |(decibels, multiplier)| decibels.convert(steps, multiplier)))
    }

    /// The other stages, given the `peak` of all tracks. `buffer` starts with the computed steps, and has room for them
    /// and for the batch at their widest. It gives the batch.
    pub fn complete<'a>(&self, buffer: &'a mut [f32], counts: StepCounts, peak: f32) -> Result<&'a [f32]> {
        let (StepCounts { computed, before, measured, valid, kept, total }, width) = (counts, self.width);
        if let Some((decibels, multiplier)) = &self.decibels {
            decibels.refer(&mut buffer[..computed * self.input_width], *multiplier, peak);
        }
        if let Some(dct) = &self.dct {
            dct.apply(&mut buffer[..computed * self.input_width]);
        }
        if let Some(deltas) = &self.deltas {
            deltas.apply(&mut buffer[..computed * deltas.full_width()]);
        }
        let rows = &mut buffer[before * width..][..total * width];
        if let Some(standardize) = &self.standardize {
            let (sound, silence) = rows[..measured * width].split_at_mut(valid * width);
            standardize.apply(sound, width)?;
            silence.fill(0.0);
        }
        rows[kept * width..].fill(self.pad.value as f32);
        for (value, [mean, deviation]) in rows.iter_mut().zip(self.constants.iter().cycle()) {
            *value = (*value - mean) / deviation;
        }
        if let Some(value) = self.mask.and_then(|mask| mask.value) {
            rows[valid.min(kept) * width..].fill(value as f32);
        }
        Ok(rows)
    }
}

/// Refuses a stage that the one before cannot feed.
fn check_order(spec: &AudioSpec, has_magnitudes: bool) -> Result<()> {
    let logarithm = match (&spec.decibels, &spec.log) {
        (Some(_), Some(_)) => fail!(InvalidArgument, "`decibels` and `log` cannot both be given"),
        (Some(decibels), _) => Some(decibels.check().map(|()| "decibels")?),
        (_, Some(log)) => Some(log.check().map(|()| "log")?),
        _ => None,
    };
    if spec.stft.is_some() && !has_magnitudes {
        let others = [
            spec.mfcc.map(|_| "mfcc"),
            spec.deltas.map(|_| "deltas"),
            spec.standardize.map(|_| "standardize"),
            spec.normalize.as_ref().map(|_| "normalize"),
            (spec.stack > 1).then_some("stack"),
        ];
        if let Some(name) = logarithm.or(others.into_iter().flatten().next()) {
            fail!(InvalidArgument, "`{name}` cannot follow a complex spectrogram; give `stft.power` a number");
        }
    }
    let takes_log = spec.fbank.is_some_and(|fbank| fbank.use_log_fbank);
    if let Some(name) = logarithm
        && (!has_magnitudes || takes_log || spec.fbank.is_some_and(|fbank| fbank.use_energy))
    {
        fail!(
            InvalidArgument,
            "`{name}` needs `mel`, `stft`, or an `fbank` whose `use_log_fbank` and `use_energy` are false"
        );
    }
    if spec.mfcc.is_some() && logarithm.is_none() && !takes_log {
        fail!(
            InvalidArgument,
            "`mfcc` needs `decibels` or `log`; torchaudio's and librosa's have a `decibels.top_db` of 80"
        );
    }
    if spec.mfcc.is_some() && spec.fbank.is_some_and(|fbank| fbank.use_energy || fbank.htk_compat) {
        fail!(
            Unsupported,
            "`mfcc` cannot reproduce Kaldi's `use_energy` or `htk_compat`, which change its first coefficient"
        );
    }
    if spec.deltas.is_some() && !has_magnitudes {
        fail!(InvalidArgument, "`deltas` needs `stft`, `mel` or `fbank`");
    }
    Ok(())
}
