//! A scaler's options, and what follows from them alone.

use crate::data::{Field, Kind, Value};
use crate::error::{Result, fail};
use crate::kernel::moments::Measure;
use crate::limits;
use crate::statistics::{AxisSet, read_eps};
use crate::tensor::Dims;

/// Whose statistics are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statistic {
    Dataset,
    Instance,
}

/// How they are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NormType {
    Standard,
    Mean,
    MinMax,
}

/// JSON has no such numbers, so it holds their names.
const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

/// The options of a scaler.
#[derive(Clone, Debug)]
pub struct Scaler {
    pub(super) statistic: Option<Statistic>,
    pub(super) normtype: Option<NormType>,
    pub(super) axes: Option<Vec<i64>>,
    pub(super) eps: f64,
    pub(super) nodata: Option<f64>,
}

impl Scaler {
    /// Reads and checks the caller's options.
    pub fn read(options: &Field) -> Result<Self> {
        Self::read_with(options, &|nodata| nodata.number_that("a number", |_| true))
    }

    /// Reads what [`Self::options`] wrote.
    pub fn read_saved(options: &Field) -> Result<Self> {
        Self::read_with(options, &|nodata| match *nodata.kind() {
            Kind::Number(value) => Ok(value),
            _ => nodata.choice("NaN Infinity -Infinity", &NOT_FINITE),
        })
    }

    #[inline(never)]
    fn read_with(options: &Field, read_nodata: &dyn Fn(&Field) -> Result<f64>) -> Result<Self> {
        use {NormType::*, Statistic::*};
        options.only("statistic normtype axes eps nodata")?;
        let statistic = nullable(options, "statistic", "dataset instance")?.map(|index| [Dataset, Instance][index]);
        let normtype =
            nullable(options, "normtype", "standard mean minmax")?.map(|index| [Standard, Mean, MinMax][index]);
        let axes = options.optional("axes", |field| {
            let rank = limits::RANK as i64;
            let mut axes = Vec::new();
            for index in 0..field.list(usize::MAX)? {
                let axis = field.at(index).integer(-rank, rank - 1)?;
                if axes.contains(&axis) {
                    fail!(InvalidArgument, "{field} must not repeat an axis, but names axis {axis} twice");
                }
                axes.push(axis);
            }
            if axes.is_empty() && statistic == Some(Instance) {
                return Err(field.must_be("at least one axis for instance statistics"));
            }
            Ok(axes)
        })?;
        let (eps, nodata) = (read_eps(options, 1e-8)?, options.optional("nodata", read_nodata)?);
        Ok(Self { statistic, normtype, axes, eps, nodata })
    }

    /// The options as JSON, with the defaults filled in.
    #[inline(never)]
    pub fn options(&self) -> Value {
        let mut options = vec![
            ("statistic", name(&["dataset", "instance"], self.statistic.map(|statistic| statistic as usize))),
            ("normtype", name(&["standard", "mean", "minmax"], self.normtype.map(|normtype| normtype as usize))),
            ("eps", self.eps.into()),
        ];
        if let Some(axes) = &self.axes {
            options.push(("axes", Value::Floats(axes.iter().map(|&axis| axis as f64).collect())));
        }
        if let Some(nodata) = self.nodata {
            let special = NOT_FINITE.iter().position(|&value| same_number(value, nodata));
            options.push((
                "nodata",
                if special.is_some() { name(&["NaN", "Infinity", "-Infinity"], special) } else { nodata.into() },
            ));
        }
        Value::Object(options)
    }

    /// Whether it has statistics to fit, load and save.
    pub fn has_state(&self) -> bool {
        self.statistic == Some(Statistic::Dataset) && self.normtype.is_some()
    }

    pub(super) fn passes_through(&self) -> bool {
        self.statistic.is_none() || self.normtype.is_none()
    }

    pub(super) fn measure(&self) -> Measure {
        if self.normtype == Some(NormType::MinMax) { Measure::Extremes } else { Measure::Moments }
    }

    /// The axes of `dims` that statistics are taken over.
    #[inline(never)]
    pub(super) fn reduced(&self, dims: &[usize]) -> Result<AxisSet> {
        let axes = match &self.axes {
            _ if dims.is_empty() => fail!(InvalidArgument, "dims must have at least one axis, but are []"),
            Some(axes) => axes.as_slice(),
            None if dims.len() == 3 => &[1, 2],
            None => {
                fail!(InvalidArgument, "options.axes is required unless the rank is 3, but dims are {}", Dims(dims))
            }
        };
        let mut reduced = AxisSet::default();
        for &axis in axes {
            let axis = AxisSet::resolve("options.axes", axis, dims)?;
            if reduced.has(axis) {
                fail!(
                    InvalidArgument,
                    "options.axes must not repeat an axis, but names axis {axis} of {} twice",
                    Dims(dims)
                );
            }
            reduced = reduced.with(axis);
        }
        Ok(if self.statistic == Some(Statistic::Dataset) { reduced.with(0) } else { reduced })
    }

    /// The axes that statistics of `dims` broadcast along. Python saves no options, so without `axes` the dims decide.
    #[inline(never)]
    pub(super) fn broadcast_axes(&self, dims: &[usize]) -> Result<AxisSet> {
        if self.axes.is_some() || dims.is_empty() {
            return self.reduced(dims);
        }
        Ok((0..dims.len()).filter(|&axis| dims[axis] == 1).fold(AxisSet::default().with(0), AxisSet::with))
    }
}

/// The one of `names` at `index`, or `null`.
#[inline(never)]
fn name(names: &[&'static str], index: Option<usize>) -> Value {
    index.map_or(Value::Null, |index| Value::Text(names[index]))
}

/// Equality under which NaN equals itself.
pub(super) fn same_number(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

/// The position of the member `key` in `names`: the first by default, and none for `null`.
#[inline(never)]
fn nullable(options: &Field, key: &str, names: &str) -> Result<Option<usize>> {
    if matches!(options.get(key).kind(), Kind::Null) {
        Ok(None)
    } else {
        options.choose(key, names, &[0, 1, 2]).map(Some)
    }
}
