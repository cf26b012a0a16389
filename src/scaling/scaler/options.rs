//! A scaler's options, and what follows from them alone.

use crate::checks::Rule;
use crate::error::{Result, fail};
use crate::kernel::moments::Measure;
use crate::limits;
use crate::names::named_enum;
use crate::scaling::statistics::AxisSet;
use crate::tensor::Dims;

named_enum! {
    /// Whose statistics a scaler uses.
    #[derive(Default)]
    pub enum Statistic {
        /// Those of a fit.
        #[default]
        Dataset = "dataset",
        /// Those of each input itself.
        Instance = "instance",
    }
}

named_enum! {
    /// How a scaler uses its statistics.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum NormType {
        /// `(x - mean) / (std + eps)`.
        #[default]
        Standard = "standard",
        /// `x - mean`.
        Mean = "mean",
        /// `(x - min) / (max - min + eps)`.
        MinMax = "minmax",
    }
}

/// How a [`Scaler`](crate::Scaler) scales. Without a `statistic` or a `normtype`, values pass through.
///
/// ```
/// use tensorprep::{NormType, ScalerOptions};
///
/// let each_channel_to_0_1 =
///     ScalerOptions { normtype: Some(NormType::MinMax), axes: Some(vec![0, 2, 3]), ..ScalerOptions::default() };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ScalerOptions {
    /// The dataset's by default.
    pub statistic: Option<Statistic>,
    /// Standard by default.
    pub normtype: Option<NormType>,
    /// The axes to reduce, counted from the end if negative. By default they are 1 and 2, which needs three axes. A
    /// fit always reduces axis 0 too.
    pub axes: Option<Vec<isize>>,
    /// 1e-8 by default.
    pub eps: f64,
    /// A value, or NaN, that is left out of the statistics and passed through unchanged.
    pub nodata: Option<f64>,
}

impl Default for ScalerOptions {
    fn default() -> Self {
        let (statistic, normtype) = (Some(Statistic::default()), Some(NormType::default()));
        Self { statistic, normtype, axes: None, eps: 1e-8, nodata: None }
    }
}

/// A scaler whose statistics are the caller's to keep. Calls borrow them, and those that change them give new ones.
#[derive(Clone, Debug, PartialEq)]
pub struct StatelessScaler {
    pub(super) options: ScalerOptions,
}

impl StatelessScaler {
    /// Checks the options.
    pub fn new(options: ScalerOptions) -> Result<Self> {
        let (axes, rank) = (options.axes.as_deref().unwrap_or_default(), limits::RANK as isize);
        for (index, axis) in axes.iter().enumerate() {
            if !(-rank..rank).contains(axis) {
                fail!(InvalidArgument, "`options.axes[{index}]` must be from -{rank} to {}, but is {axis}", rank - 1);
            }
            if axes[..index].contains(axis) {
                fail!(InvalidArgument, "`options.axes` must not repeat an axis, but names axis {axis} twice");
            }
        }
        if options.axes.is_some() && axes.is_empty() && options.statistic == Some(Statistic::Instance) {
            fail!(InvalidArgument, "`options.axes` must be at least one axis for instance statistics, but is empty");
        }
        Rule::NOT_NEGATIVE.check(&"options.eps", options.eps)?;
        Ok(Self { options })
    }

    /// Its options.
    pub fn options(&self) -> &ScalerOptions {
        &self.options
    }

    /// Whether it has statistics to fit, load and save.
    pub fn has_state(&self) -> bool {
        self.options.statistic == Some(Statistic::Dataset) && self.options.normtype.is_some()
    }

    /// Whether those are the least and the greatest value, rather than moments.
    pub fn uses_extremes(&self) -> bool {
        self.options.normtype == Some(NormType::MinMax)
    }

    pub(super) fn passes_through(&self) -> bool {
        self.options.statistic.is_none() || self.options.normtype.is_none()
    }

    pub(super) fn measure(&self) -> Measure {
        if self.uses_extremes() { Measure::Extremes } else { Measure::Moments }
    }

    /// The axes of `dims` that statistics are taken over.
    pub(super) fn reduced(&self, dims: &[usize]) -> Result<AxisSet> {
        let (shown, mut reduced) = (Dims(dims), AxisSet::default());
        let axes = match &self.options.axes {
            _ if dims.is_empty() => fail!(InvalidArgument, "dims must have at least one axis, but are []"),
            Some(axes) => axes.as_slice(),
            None if dims.len() == 3 => &[1, 2],
            None => fail!(InvalidArgument, "`options.axes` is required unless the rank is 3, but dims are {shown}"),
        };
        for &axis in axes {
            let axis = AxisSet::resolve("options.axes", axis, dims)?;
            if reduced.has(axis) {
                fail!(
                    InvalidArgument,
                    "`options.axes` must not repeat an axis, but names axis {axis} of {shown} twice"
                );
            }
            reduced = reduced.with(axis);
        }
        Ok(if self.options.statistic == Some(Statistic::Dataset) { reduced.with(0) } else { reduced })
    }

    /// The axes along which statistics of `dims` are repeated. A state dict holds no options, so where `axes` is not
    /// given, every axis of length 1 counts.
    pub(super) fn broadcast_axes(&self, dims: &[usize]) -> Result<AxisSet> {
        if self.options.axes.is_some() || dims.is_empty() {
            return self.reduced(dims);
        }
        Ok((0..dims.len()).filter(|&axis| dims[axis] == 1).fold(AxisSet::default().with(0), AxisSet::with))
    }
}
