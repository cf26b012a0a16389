//! A scaler's options, their validation, and the reduction axes that they select.

use crate::base::checks::Rule;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::tensor::Dims;
use crate::kernel::moments::SummaryKind;
use crate::scaling::statistics::AxisSet;

named_enum! {
    /// Where a scaler's statistics come from.
    #[derive(Default)]
    pub enum Statistic {
        /// A fit to a dataset.
        #[default]
        Dataset = "dataset",
        /// Each input itself, as in instance normalisation.
        Instance = "instance",
    }
}

named_enum! {
    /// How a scaler uses its statistics.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum NormType {
        /// `(x - mean) / std`.
        #[default]
        Standard = "standard",
        /// `x - mean`.
        Mean = "mean",
        /// `(x - min) / (max - min)`, scaled to [`ScalerOptions::range`].
        MinMax = "minmax",
        /// The same between two percentiles.
        Percentile = "percentile",
        /// `(x - median) / interquartile range`.
        Robust = "robust",
    }
}

named_enum! {
    /// How a constant feature, whose variance or range is zero, avoids a division by zero.
    pub enum ZeroVariance {
        /// `eps` is added to every divisor, as in DESED.
        AddEps = "eps",
        /// Such a feature is divided by 1, and `eps` is not used, as in scikit-learn.
        DivideByOne = "unit",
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
    /// In place of `axes`, the only axis that is kept, in a tensor of any rank. The statistics are flat lists.
    pub along: Option<isize>,
    /// What [`ZeroVariance::AddEps`] adds. 1e-8 by default.
    pub eps: f64,
    /// How constant features are scaled. By default it is [`ZeroVariance::DivideByOne`], unless `eps` is changed.
    pub constant: Option<ZeroVariance>,
    /// The output range of a min-max or a percentile scaler, as scikit-learn's `feature_range`. From 0 to 1 by default.
    pub range: Option<[f64; 2]>,
    /// Whether results are clipped to that range. By default only a percentile scaler's are.
    pub clip: Option<bool>,
    /// The lower and upper percentile: by default 2 and 98 for a percentile scaler, and 25 and 75 for a robust one.
    pub percentiles: Option<[f64; 2]>,
    /// A value, or NaN, that is left out of the statistics and passed through unchanged. A real value that would scale
    /// to it becomes the next float instead.
    pub nodata: Option<f64>,
    /// What `nodata` becomes in a transform, instead of passing through.
    pub fill: Option<f64>,
}

const DEFAULT_EPS: f64 = 1e-8;

impl Default for ScalerOptions {
    fn default() -> Self {
        Self {
            statistic: Some(Statistic::default()),
            normtype: Some(NormType::default()),
            axes: None,
            along: None,
            eps: DEFAULT_EPS,
            constant: None,
            range: None,
            clip: None,
            percentiles: None,
            nodata: None,
            fill: None,
        }
    }
}

impl ScalerOptions {
    /// What a `constant` of `None` stands for.
    pub(crate) fn default_constant(&self) -> ZeroVariance {
        if self.eps == DEFAULT_EPS { ZeroVariance::DivideByOne } else { ZeroVariance::AddEps }
    }
}

/// How [`Scaler::from_statistics`](crate::Scaler::from_statistics) applies its lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StatisticsOptions {
    /// The axis that they lie along, counted from the end if it is negative. By default it is the last.
    pub axis: isize,
    /// As [`ScalerOptions::nodata`].
    pub nodata: Option<f64>,
    /// As [`ScalerOptions::fill`].
    pub fill: Option<f64>,
}

impl Default for StatisticsOptions {
    fn default() -> Self {
        Self { axis: -1, nodata: None, fill: None }
    }
}

const PERCENT: Rule = Rule::new("be from 0 to 100", |value| (0.0..=100.0).contains(&value));

/// A scaler without its fit, which the caller owns. Calls borrow the fit, and those that update it return a new one.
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
        Rule::FINITE.check_increasing(&"options.range", options.range)?;
        PERCENT.check_increasing(&"options.percentiles", options.percentiles)?;
        Rule::FINITE.check(&"options.fill", options.fill.unwrap_or(0.0))?;
        let scaler = Self { options };
        scaler.check_all_used().map(|()| scaler)
    }

    /// Refuses an option that would have no effect beside the others.
    fn check_all_used(&self) -> Result<()> {
        let ScalerOptions { ref axes, along, range, clip, percentiles, nodata, fill, .. } = self.options;
        let range_normtype = "a `normtype` of 'minmax' or 'percentile'";
        let unused = [
            ("range", range.is_some() && !self.scales_to_range(), range_normtype),
            ("clip", clip == Some(true) && !self.scales_to_range(), range_normtype),
            (
                "percentiles",
                percentiles.is_some() && !self.uses_percentiles(),
                "a `normtype` of 'percentile' or 'robust'",
            ),
            ("fill", fill.is_some() && nodata.is_none(), "a `nodata`, such as a raster's"),
            ("along", along.is_some() && axes.is_some(), "`axes` to be left out"),
        ];
        match unused.iter().find(|(_, is_unused, _)| *is_unused) {
            Some((option, _, needed)) => fail!(InvalidArgument, "`options.{option}` needs {needed}"),
            None => Ok(()),
        }
    }

    /// Its options.
    pub fn options(&self) -> &ScalerOptions {
        &self.options
    }

    /// The option `constant`, or its default.
    pub(crate) fn constant(&self) -> ZeroVariance {
        self.options.constant.unwrap_or(self.options.default_constant())
    }

    /// Whether it has statistics to fit, load and save.
    pub fn has_state(&self) -> bool {
        self.options.statistic == Some(Statistic::Dataset) && self.options.normtype.is_some()
    }

    /// Whether its statistics are a mean and a variance.
    pub(crate) fn uses_moments(&self) -> bool {
        !self.scales_to_range() && !self.uses_percentiles()
    }

    /// Whether its statistics are percentiles, so that a fit has [sketches](crate::Fit::sketches).
    pub(crate) fn uses_percentiles(&self) -> bool {
        matches!(self.options.normtype, Some(NormType::Percentile | NormType::Robust))
    }

    /// Whether its statistics are the two input values that become the ends of the output range.
    pub(super) fn scales_to_range(&self) -> bool {
        matches!(self.options.normtype, Some(NormType::MinMax | NormType::Percentile))
    }

    /// The two keys of its state dict.
    pub fn state_dict_keys(&self) -> [&'static str; 2] {
        match self.options.normtype {
            Some(NormType::MinMax | NormType::Percentile) => ["min", "max"],
            Some(NormType::Robust) => ["center", "scale"],
            _ => ["mean", "mean_squared"],
        }
    }

    /// The names of [`Summary::stats`](crate::Summary::stats), in JSON and in errors.
    pub(crate) fn stat_names(&self) -> [&'static str; 2] {
        if self.uses_moments() { ["mean", "variance"] } else { self.state_dict_keys() }
    }

    pub(super) fn passes_through(&self) -> bool {
        self.options.statistic.is_none() || self.options.normtype.is_none()
    }

    pub(super) fn summary_kind(&self) -> SummaryKind {
        if self.uses_moments() { SummaryKind::Moments } else { SummaryKind::Extremes }
    }

    /// The reduction axes for a tensor of `dims`.
    pub(super) fn reduced(&self, dims: &[usize]) -> Result<AxisSet> {
        if let Some(axis) = self.options.along {
            return Ok(AxisSet::ALL.without(AxisSet::resolve("options.axis", axis, dims)?));
        }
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

    /// The dims of the statistics of a tensor of `dims`.
    pub(super) fn statistics_dims(&self, dims: &[usize]) -> Result<Vec<usize>> {
        let kept = self.reduced(dims)?.reduce(dims);
        Ok(if self.options.along.is_some() { vec![kept.iter().product()] } else { kept })
    }

    /// The axes along which statistics of `dims` are broadcast. A state dict holds no options, so without `axes` these
    /// are axis 0 and every axis of length 1.
    pub(super) fn broadcast_axes(&self, dims: &[usize]) -> Result<AxisSet> {
        if self.options.axes.is_some() || dims.is_empty() {
            return self.reduced(dims);
        }
        Ok((0..dims.len()).filter(|&axis| dims[axis] == 1).fold(AxisSet::default().with(0), AxisSet::with))
    }
}
