//! The stages that work on finished steps: decibels, scaling and padding.

use super::spec::{AudioSpec, BandNormalize, Decibels, PadSteps, Reference, Standardize};
use crate::checks::{Rule, check_count};
use crate::error::{Result, fail};
use crate::limits;

pub struct Finish {
    bands: usize,
    subtracts_mean: bool,
    /// With the decibels in a factor of ten.
    decibels: Option<(Decibels, f32)>,
    standardize: Option<Standardize>,
    pub pad: PadSteps,
    /// A mean and a deviation for each band, or none.
    constants: Vec<[f32; 2]>,
}

impl Finish {
    /// `power` is the exponent of the magnitudes, if the steps are frames.
    pub fn new(spec: &AudioSpec, bands: usize, power: Option<f64>) -> Result<Self> {
        if let Some(decibels) = &spec.decibels {
            if power.is_none() || spec.fbank.is_some_and(|fbank| fbank.use_log_fbank || fbank.use_energy) {
                fail!(InvalidArgument, "`decibels` needs `mel`, or an `fbank` with no `use_log_fbank` or `use_energy`");
            }
            decibels.check()?;
        }
        Rule::NOT_NEGATIVE.check(&"standardize.eps", spec.standardize.unwrap_or_default().eps)?;
        let pad = spec.pad.unwrap_or_default();
        check_count(&"pad.length", pad.length.unwrap_or(1), 1, limits::SAMPLES)?;
        check_count(&"pad.multiple", pad.multiple, 1, limits::SAMPLES)?;
        Rule::FINITE.check(&"pad.value", pad.value)?;
        Ok(Self {
            bands,
            subtracts_mean: spec.fbank.is_some_and(|fbank| fbank.subtract_mean),
            decibels: spec.decibels.map(|decibels| (decibels, if power == Some(1.0) { 20.0 } else { 10.0 })),
            standardize: spec.standardize,
            pad,
            constants: spec.normalize.as_ref().map_or(Ok(Vec::new()), |normalize| normalize.for_each_of(bands))?,
        })
    }

    /// The setting, if any, by which a step depends on all the others.
    pub fn needs_all_steps(&self) -> Option<&'static str> {
        match self.decibels {
            Some((Decibels { top_db: Some(_), .. }, _)) => Some("decibels.top_db"),
            Some((Decibels { reference: Reference::Max, .. }, _)) => Some("decibels.ref"),
            _ if self.subtracts_mean => Some("fbank.subtract_mean"),
            _ => self.standardize.map(|_| "standardize"),
        }
    }

    /// Finishes `rows`. The first `measured` steps come from the signal and the rest are padding. Of the former, the
    /// first `valid` hold sound. Steps from `kept` on only count towards statistics.
    pub fn apply(&self, rows: &mut [f32], [valid, measured, kept]: [usize; 3]) -> Result<()> {
        let steps = &mut rows[..measured * self.bands];
        if self.subtracts_mean {
            Standardize::CENTER.apply(steps, self.bands)?;
        }
        if let Some((decibels, per_decade)) = &self.decibels {
            decibels.apply(steps, *per_decade);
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
        Rule::NOT_NEGATIVE.check(&"decibels.top_db", self.top_db.unwrap_or(0.0))?;
        self.clamp.map_or(Ok(()), |range| Rule::FINITE.check_range(&"decibels.clamp", range))
    }

    fn apply(&self, values: &mut [f32], per_decade: f32) {
        let amin = self.amin as f32;
        let level = |value: f32| per_decade * libm::log10f(if value < amin { amin } else { value });
        let mut peak = f32::MIN;
        for value in &mut *values {
            *value = level(*value);
            peak = if *value > peak { *value } else { peak };
        }
        let zero = match self.reference {
            Reference::Value(value) => level(value as f32),
            Reference::Max => peak,
        };
        let [low, high] = self.clamp.map_or([f32::NEG_INFINITY, f32::INFINITY], |range| range.map(|end| end as f32));
        let low = self.top_db.map_or(low, |top_db| (peak - zero - top_db as f32).max(low).min(high));
        values.iter_mut().for_each(|value| *value = (*value - zero).clamp(low, high));
    }
}

impl BandNormalize {
    fn for_each_of(&self, bands: usize) -> Result<Vec<[f32; 2]>> {
        self.mean.check("normalize.mean", bands, &Rule::FINITE)?;
        self.std.check("normalize.std", bands, &Rule::DIVISOR)?;
        Ok((0..bands).map(|band| [self.mean.get(band) as f32, self.std.get(band) as f32]).collect())
    }
}
