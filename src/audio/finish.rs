//! Post-processing of the computed steps: logarithms, normalisation and padding.

use super::spec::{AudioSpec, BandNormalize, Decibels, Log, PadSteps, Reference, Standardize};
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::limits;

/// How many steps of a batch, from its first, are of each kind.
#[derive(Clone, Copy)]
pub struct StepCounts {
    /// Steps that are computed from the signal.
    pub measured: usize,
    /// Those of them that hold sound, rather than the zeros that pad it.
    pub valid: usize,
    /// Computed steps that survive truncation. Padding replaces the rest, which only count towards statistics.
    pub kept: usize,
}

pub struct Finish {
    bands: usize,
    subtracts_mean: bool,
    /// The settings, and the resolved multiplier of the logarithm.
    decibels: Option<(Decibels, f32)>,
    log: Option<Log>,
    standardize: Option<Standardize>,
    pub pad: PadSteps,
    /// The mean and the standard deviation of each band. It is empty without `normalize`.
    constants: Vec<[f32; 2]>,
}

impl Finish {
    /// `power` is the exponent of the magnitudes, if the steps are frames.
    pub fn new(spec: &AudioSpec, bands: usize, power: Option<f64>) -> Result<Self> {
        let is_linear = power.is_some() && !spec.fbank.is_some_and(|fbank| fbank.use_log_fbank || fbank.use_energy);
        let logarithm = match (&spec.decibels, &spec.log) {
            (Some(_), Some(_)) => fail!(InvalidArgument, "`decibels` and `log` cannot both be given"),
            (Some(decibels), _) => Some(decibels.check().map(|()| "decibels")?),
            (_, Some(log)) => Some(log.check().map(|()| "log")?),
            _ => None,
        };
        if let Some(name) = logarithm.filter(|_| !is_linear) {
            fail!(
                InvalidArgument,
                "`{name}` needs `mel`, or an `fbank` whose `use_log_fbank` and `use_energy` are false"
            );
        }
        let default_multiplier = if power == Some(1.0) { 20.0 } else { 10.0 };
        Rule::NOT_NEGATIVE.check(&"standardize.eps", spec.standardize.unwrap_or_default().eps)?;
        let pad = spec.pad.unwrap_or_default();
        check_count(&"pad.length", pad.length.unwrap_or(1), 1, limits::SAMPLES)?;
        check_count(&"pad.multiple", pad.multiple, 1, limits::SAMPLES)?;
        Rule::FINITE.check(&"pad.value", pad.value)?;
        Ok(Self {
            bands,
            subtracts_mean: spec.fbank.is_some_and(|fbank| fbank.subtract_mean),
            decibels: spec
                .decibels
                .map(|decibels| (decibels, decibels.multiplier.unwrap_or(default_multiplier) as f32)),
            log: spec.log,
            standardize: spec.standardize,
            pad,
            constants: spec.normalize.as_ref().map_or(Ok(Vec::new()), |normalize| normalize.per_band(bands))?,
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

    /// Post-processes a batch of steps in place. Each step is a row of bands.
    pub fn apply(&self, rows: &mut [f32], StepCounts { measured, valid, kept }: StepCounts) -> Result<()> {
        let steps = &mut rows[..measured * self.bands];
        if self.subtracts_mean {
            Standardize::CENTER.apply(steps, self.bands)?;
        }
        if let Some((decibels, multiplier)) = &self.decibels {
            decibels.apply(steps, *multiplier);
        }
        if let Some(log) = &self.log {
            steps.iter_mut().for_each(|value| *value = libm::logf(value.max(log.min as f32) + log.offset as f32));
        }
        if let Some(standardize) = &self.standardize {
            let (sound, silence) = steps.split_at_mut(valid * self.bands);
            standardize.apply(sound, self.bands)?;
            silence.fill(0.0);
        }
        rows[kept * self.bands..].fill(self.pad.value as f32);
        for (value, [mean, deviation]) in rows.iter_mut().zip(self.constants.iter().cycle()) {
            *value = (*value - mean) / deviation;
        }
        Ok(())
    }
}

impl Decibels {
    fn check(&self) -> Result<()> {
        Rule::POSITIVE_FLOAT32.check(&"decibels.amin", self.amin)?;
        if let Reference::Value(value) = self.reference {
            Rule::POSITIVE_FLOAT32.check(&"decibels.ref", value)?;
        }
        Rule::POSITIVE_FLOAT32.check(&"decibels.multiplier", self.multiplier.unwrap_or(1.0))?;
        Rule::NOT_NEGATIVE.check(&"decibels.top_db", self.top_db.unwrap_or(0.0))?;
        self.clamp.map_or(Ok(()), |range| Rule::FINITE.check_range(&"decibels.clamp", range))
    }

    fn apply(&self, values: &mut [f32], multiplier: f32) {
        let amin = self.amin as f32;
        let to_decibels = |value: f32| multiplier * libm::log10f(if value < amin { amin } else { value });
        let mut peak = f32::MIN;
        for value in &mut *values {
            *value = to_decibels(*value);
            peak = if *value > peak { *value } else { peak };
        }
        let reference_db = match self.reference {
            Reference::Value(value) => to_decibels(value as f32),
            Reference::Max => peak,
        };
        let [low, high] = self.clamp.map_or([f32::NEG_INFINITY, f32::INFINITY], |range| range.map(|end| end as f32));
        let low = self.top_db.map_or(low, |top_db| (peak - reference_db - top_db as f32).max(low).min(high));
        values.iter_mut().for_each(|value| *value = (*value - reference_db).clamp(low, high));
    }
}

impl Log {
    fn check(&self) -> Result<()> {
        Rule::NOT_NEGATIVE.check(&"log.min", self.min)?;
        Rule::NOT_NEGATIVE.check(&"log.offset", self.offset)?;
        if !((self.min + self.offset) as f32).is_normal() {
            fail!(InvalidArgument, "`log` needs a `min` or an `offset` above 0, or silence would give -Infinity");
        }
        Ok(())
    }
}

impl BandNormalize {
    fn per_band(&self, bands: usize) -> Result<Vec<[f32; 2]>> {
        self.mean.check("normalize.mean", bands, &Rule::FINITE)?;
        self.std.check("normalize.std", bands, &Rule::DIVISOR)?;
        Ok((0..bands).map(|band| [self.mean.get(band) as f32, self.std.get(band) as f32]).collect())
    }
}
