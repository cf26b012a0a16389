//! A scaler's statistics to and from saved lists: those of PyTorch's state dict, or those of a whole fit.

use super::fit::{Fit, FitRef, fitted};
use super::options::{Constant, NormType, ScalerOptions, StatelessScaler, StatisticsOptions};
use crate::error::{Number, Result, fail};
use crate::kernel::moments::Summary;
use crate::memory::zeroed;
use crate::scaling::percentiles::{Mark, check_sketches, next_sketch};
use crate::scaling::state_entry::StateEntry;
use crate::tensor::Dims;

/// The relative tolerance for float32 rounding. Python's sums can leave its `mean_squared` that far
/// below the square of its `mean`.
const ROUNDING: f64 = 1e-5;

impl StatelessScaler {
    /// The fit that a state dict holds, from the entries at its [two keys](Self::state_dict_keys).
    pub fn load_state_dict(&self, mean_or_min: &StateEntry, mut mean_squared_or_max: StateEntry) -> Result<Fit> {
        mean_squared_or_max.shaped(&mean_or_min.dims)?;
        if self.uses_moments() {
            let StateEntry { name, values, .. } = &mut mean_squared_or_max;
            for (index, (squared, &mean)) in values.iter_mut().zip(&mean_or_min.values).enumerate() {
                let variance = *squared - mean * mean;
                if variance < -ROUNDING * squared.abs() {
                    let variance = Number(variance);
                    fail!(InvalidArgument, "{name}[{index}] must not give a negative variance, but gives {variance}");
                }
                *squared = if variance < 0.0 { 0.0 } else { variance };
            }
        }
        self.assemble(&mean_or_min.name, &mean_or_min.dims, None, mean_or_min, &mean_squared_or_max)
    }

    /// The entries of the state dict, each flat.
    pub fn state_dict(&self, fit: Option<FitRef>) -> Result<[Vec<f64>; 2]> {
        let summaries = fitted(fit)?.complete_summaries()?;
        let (mut firsts, mut seconds) = (zeroed(summaries.len())?, zeroed(summaries.len())?);
        for (index, summary) in summaries.iter().enumerate() {
            firsts[index] = summary.mean_or_min;
            seconds[index] =
                if self.uses_moments() { self.mean_squared(index, summary)? } else { summary.variance_or_max };
        }
        Ok([firsts, seconds])
    }

    /// The `mean_squared` of statistic `index`. It is refused if the mean is so large that the sum loses the variance.
    fn mean_squared(&self, index: usize, summary: &Summary) -> Result<f64> {
        let (mean, variance) = (summary.mean_or_min, summary.variance_or_max);
        let squared = variance + mean * mean;
        let loaded = Summary { count: 1.0, variance_or_max: squared - mean * mean, ..*summary };
        let divisor = self.divisor(summary);
        let is_kept = (self.divisor(&loaded) - divisor).abs() <= ROUNDING * divisor;
        if self.options.normtype == Some(NormType::Standard) && !is_kept {
            let (deviation, mean) = (Number(variance.sqrt()), Number(mean));
            fail!(
                Unsupported,
                "a state dict cannot hold statistic {index}: its deviation of {deviation} is lost beside a mean of {mean}"
            );
        }
        Ok(squared)
    }

    /// A saved [`Fit`] of `dims`, which errors call `name`, from a flat list for each field of its summaries.
    pub fn restore(
        &self,
        name: &str,
        dims: &[usize],
        count: Option<&StateEntry>,
        mean_or_min: &StateEntry,
        variance_or_max: &StateEntry,
    ) -> Result<Fit> {
        if !self.has_state() {
            fail!(InvalidArgument, "{name} cannot be given to a scaler that has no dataset statistics");
        }
        let flat = [StateEntry::count(name, dims)?];
        for entry in [count, Some(mean_or_min), Some(variance_or_max)].iter().flatten() {
            entry.shaped(&flat)?;
        }
        count.map_or(Ok(()), StateEntry::check_not_negative)?;
        if self.uses_moments() {
            variance_or_max.check_not_negative()?;
        }
        self.assemble(name, dims, count, mean_or_min, variance_or_max)
    }

    /// Gives a [restored](Self::restore) fit its saved `marks`, and works its percentiles out again from them.
    pub fn restore_marks(&self, name: &str, mut fit: Fit, marks: Vec<Mark>) -> Result<Fit> {
        if self.uses_percentiles() && fit.counted {
            check_sketches(name, &marks, &fit.summaries)?;
            let mut rest = &marks[..];
            for summary in &mut fit.summaries {
                *summary = self.summary_of(next_sketch(&mut rest, summary.count));
            }
            fit.marks = marks;
        }
        Ok(fit)
    }

    /// A scaler that gives `(x - center) / scale` for flat lists along one axis, and its fit.
    pub fn from_statistics(
        center: &StateEntry,
        scale: StateEntry,
        StatisticsOptions { axis, nodata, fill }: StatisticsOptions,
    ) -> Result<(Self, Fit)> {
        let scaler = Self::new(ScalerOptions {
            normtype: Some(NormType::Robust),
            along: Some(axis),
            eps: 0.0,
            constant: Some(Constant::Eps),
            nodata,
            fill,
            ..ScalerOptions::default()
        })?;
        scale.check_each("not be 0", f64::is_normal)?;
        scaler.load_state_dict(center, scale).map(|fit| (scaler, fit))
    }

    /// Checks lists that each have a number for every position in `dims` against the options.
    fn assemble(
        &self,
        name: &str,
        dims: &[usize],
        counts: Option<&StateEntry>,
        firsts: &StateEntry,
        seconds: &StateEntry,
    ) -> Result<Fit> {
        if self.options.along.is_some() && dims.len() != 1 {
            fail!(InvalidArgument, "{name} must be a flat list, but has dims {}", Dims(dims));
        }
        let needed = if self.options.along.is_some() { dims.into() } else { self.broadcast_axes(dims)?.reduce(dims) };
        if needed != dims {
            let (needed, dims) = (Dims(&needed), Dims(dims));
            fail!(InvalidArgument, "{name} must have dims {needed}, with 1 for each reduced axis, but has {dims}");
        }
        let mut summaries = zeroed(firsts.values.len())?;
        for (index, summary) in summaries.iter_mut().enumerate() {
            let count = counts.map_or(1.0, |counts| counts.values[index]);
            let (mean_or_min, variance_or_max) = (firsts.values[index], seconds.values[index]);
            if self.stretches() && variance_or_max < mean_or_min {
                let (min, max) = (Number(mean_or_min), Number(variance_or_max));
                fail!(InvalidArgument, "max[{index}] must be at least min[{index}], {min}, but is {max}");
            }
            if count == 0.0 && self.options.nodata.is_none() {
                fail!(InvalidArgument, "{name}.count[{index}] must be above 0 without nodata, but is 0");
            }
            *summary = Summary { count, mean_or_min, variance_or_max };
        }
        Ok(Fit { dims: dims.into(), counted: counts.is_some(), summaries, marks: Vec::new() })
    }
}
