//! Loading and saving a scaler's statistics, as a PyTorch state dict or as a whole fit.

use super::fit::{Fit, FitRef, fitted};
use super::options::{NormType, ScalerOptions, StatelessScaler, StatisticsOptions};
use crate::base::error::{Number, Result, fail};
use crate::base::memory::zeroed;
use crate::base::tensor::Dims;
use crate::kernel::moments::Summary;
use crate::scaling::percentiles::{SketchEntry, check_sketches, next_sketch};
use crate::scaling::state_entry::StateEntry;

/// The relative tolerance for float32 rounding. Python's sums can leave its `mean_squared` that far
/// below the square of its `mean`.
const FLOAT32_TOLERANCE: f64 = 1e-5;

impl StatelessScaler {
    /// The fit that a state dict holds, from the entries at its [two keys](Self::state_dict_keys).
    pub fn load_state_dict(&self, first: &StateEntry, mut second: StateEntry) -> Result<Fit> {
        second.shaped(&first.dims)?;
        if self.uses_moments() {
            let StateEntry { name, values, .. } = &mut second;
            for (index, (squared, &mean)) in values.iter_mut().zip(&first.values).enumerate() {
                let variance = *squared - mean * mean;
                if variance < -FLOAT32_TOLERANCE * squared.abs() {
                    let variance = Number(variance);
                    fail!(InvalidArgument, "{name}[{index}] must not give a negative variance, but gives {variance}");
                }
                *squared = if variance < 0.0 { 0.0 } else { variance };
            }
        }
        self.assemble(&first.name, &first.dims, None, first, &second)
    }

    /// The entries of the state dict, each flat.
    pub fn state_dict(&self, fit: Option<FitRef>) -> Result<[Vec<f64>; 2]> {
        let summaries = fitted(fit)?.complete_summaries()?;
        let (mut firsts, mut seconds) = (zeroed(summaries.len())?, zeroed(summaries.len())?);
        for (index, summary) in summaries.iter().enumerate() {
            [firsts[index], seconds[index]] = summary.stats;
            if self.uses_moments() {
                seconds[index] = self.mean_squared(index, summary)?;
            }
        }
        Ok([firsts, seconds])
    }

    /// The `mean_squared` of statistic `index`. It fails if the mean is so large that rounding the sum loses the
    /// variance.
    fn mean_squared(&self, index: usize, summary: &Summary) -> Result<f64> {
        let [mean, variance] = summary.stats;
        let squared = variance + mean * mean;
        let loaded = Summary { count: 1.0, stats: [mean, squared - mean * mean] };
        let divisor = self.divisor(summary);
        let round_trips = (self.divisor(&loaded) - divisor).abs() <= FLOAT32_TOLERANCE * divisor;
        if self.options.normtype == Some(NormType::Standard) && !round_trips {
            let (deviation, mean) = (Number(variance.sqrt()), Number(mean));
            fail!(
                Unsupported,
                "a state dict cannot hold statistic {index}: its deviation of {deviation} is lost beside a mean of {mean}"
            );
        }
        Ok(squared)
    }

    /// Validates a saved [`Fit`] of `dims`, given as flat arrays of its summaries' fields. Errors call it `name`.
    pub(crate) fn restore(
        &self,
        name: &str,
        dims: &[usize],
        count: Option<&StateEntry>,
        [first, second]: &[StateEntry; 2],
    ) -> Result<Fit> {
        if !self.has_state() {
            fail!(InvalidArgument, "{name} cannot be given to a scaler that has no dataset statistics");
        }
        let flat = [StateEntry::count(name, dims)?];
        for entry in [count, Some(first), Some(second)].iter().flatten() {
            entry.shaped(&flat)?;
        }
        count.map_or(Ok(()), StateEntry::check_not_negative)?;
        if self.uses_moments() {
            second.check_not_negative()?;
        }
        self.assemble(name, dims, count, first, second)
    }

    /// Adds the saved sketches to a [restored](Self::restore) fit, and recomputes its percentiles from them. Errors
    /// call them `name.key`.
    pub(crate) fn restore_sketches(
        &self,
        name: &str,
        key: &str,
        mut fit: Fit,
        sketches: Vec<SketchEntry>,
    ) -> Result<Fit> {
        if self.uses_percentiles() && fit.counted {
            check_sketches(name, key, &sketches, &fit.summaries)?;
            let mut rest = &sketches[..];
            for summary in &mut fit.summaries {
                *summary = self.summary_of(next_sketch(&mut rest, summary.count));
            }
            fit.sketches = sketches;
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
            nodata,
            fill,
            ..ScalerOptions::default()
        })?;
        scale.check_each("not be 0", f64::is_normal)?;
        scaler.load_state_dict(center, scale).map(|fit| (scaler, fit))
    }

    /// Builds a fit from arrays with a value for each position in `dims`, and checks it against the options.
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
            let stats = [firsts.values[index], seconds.values[index]];
            if self.scales_to_range() && stats[1] < stats[0] {
                let [min, max] = stats.map(Number);
                fail!(InvalidArgument, "max[{index}] must be at least min[{index}], {min}, but is {max}");
            }
            if count == 0.0 && self.options.nodata.is_none() {
                fail!(InvalidArgument, "{name}.count[{index}] must be above 0 without nodata, but is 0");
            }
            *summary = Summary { count, stats };
        }
        Ok(Fit { dims: dims.into(), counted: counts.is_some(), summaries, sketches: Vec::new() })
    }
}
