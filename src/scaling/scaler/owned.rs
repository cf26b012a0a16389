//! The scaler that keeps its own statistics, and takes arrays.

use ndarray::{Array, ArrayBase, ArrayD, ArrayRef, ArrayView1, Data, Dimension};

use super::fit::{Fit, FitRef, fitted};
use super::options::{ScalerOptions, StatelessScaler, StatisticsOptions};
use crate::base::array::{Element, mapped_array, with_tensor};
use crate::base::error::{Result, fail};
use crate::base::memory::Scratch;
use crate::base::tensor::TensorRef;
use crate::kernel::moments::Summary;
use crate::scaling::state_entry::StateEntry;

/// A scaler's statistics as Python holds them. Each array has the data's shape, with 1 for each reduced axis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScalerStateDict {
    /// Those of a standard or a mean scaler.
    Moments {
        /// The mean of the values.
        mean: ArrayD<f64>,
        /// The mean of their squares.
        mean_squared: ArrayD<f64>,
    },
    /// Those of a min-max scaler, or the two percentiles of a percentile scaler.
    Extremes {
        /// The minimum.
        min: ArrayD<f64>,
        /// The maximum.
        max: ArrayD<f64>,
    },
    /// Those of a robust scaler, or given statistics.
    Robust {
        /// The median.
        center: ArrayD<f64>,
        /// The interquartile range.
        scale: ArrayD<f64>,
    },
}

/// Scales arrays by the statistics of a dataset or of each instance. A call that fails leaves it as it was.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Scaler, ScalerOptions};
///
/// let mut scaler = Scaler::new(ScalerOptions { axes: Some(vec![0]), ..ScalerOptions::default() })?;
/// scaler.fit([array![[10.0, 0.0]], array![[30.0, 4.0]]])?;
/// let scaled = scaler.transform(&array![[40.0, 1.0]])?;
/// assert_eq!(scaled, array![[2.0, -0.5]]);
/// assert_eq!(scaler.inverse(&scaled)?, array![[40.0, 1.0]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    pub(crate) stateless: StatelessScaler,
    pub(crate) fit: Option<Fit>,
}

impl Scaler {
    /// Makes a scaler that is not fitted yet.
    pub fn new(options: ScalerOptions) -> Result<Self> {
        Ok(Self { stateless: StatelessScaler::new(options)?, fit: None })
    }

    /// Restores a scaler from what [`Self::statistics`] gave.
    ///
    /// ```
    /// use tensorprep::ndarray::Array3;
    /// use tensorprep::{Scaler, ScalerOptions};
    ///
    /// let mut scaler = Scaler::new(ScalerOptions::default())?;
    /// scaler.partial_fit(&Array3::<f32>::ones((2, 4, 4)))?;
    /// assert_eq!(Scaler::with_fit(scaler.options().clone(), scaler.statistics().unwrap())?, scaler);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn with_fit(options: ScalerOptions, fit: &Fit) -> Result<Self> {
        let stateless = StatelessScaler::new(options)?;
        let list = |name: &str, field: fn(&Summary) -> f64| {
            StateEntry::new(name, &[fit.summaries.len()], fit.summaries.iter().map(field).collect())
        };
        let count = list("fit.count", |summary| summary.count)?;
        let names = stateless.stat_names().map(|name| format!("fit.{name}"));
        let stats = [list(&names[0], |summary| summary.stats[0])?, list(&names[1], |summary| summary.stats[1])?];
        let count = fit.counted.then_some(&count);
        let restored = stateless.restore("fit", &fit.dims, count, &stats)?;
        Ok(Self {
            fit: Some(stateless.restore_sketches("fit", "sketches", restored, fit.sketches.clone())?),
            stateless,
        })
    }

    /// Makes a scaler that gives `(x - center) / scale`, for a tensor of any rank.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{Scaler, StatisticsOptions};
    ///
    /// let scaler = Scaler::from_statistics(&[10.0, 0.0], &[2.0, 4.0], StatisticsOptions::default())?;
    /// assert_eq!(scaler.transform(&array![[14.0, 2.0]])?, array![[2.0, 0.5]]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn from_statistics(center: &[f64], scale: &[f64], options: StatisticsOptions) -> Result<Self> {
        let entry = |name, list: &[f64]| StateEntry::from_array(name, &ArrayView1::from(list));
        let (stateless, fit) =
            StatelessScaler::from_statistics(&entry("center", center)?, entry("scale", scale)?, options)?;
        Ok(Self { stateless, fit: Some(fit) })
    }

    /// Its options.
    pub fn options(&self) -> &ScalerOptions {
        self.stateless.options()
    }

    /// Its fit, in full precision.
    pub fn statistics(&self) -> Option<&Fit> {
        self.fit.as_ref()
    }

    /// Replaces the statistics by those of `batches`, which are arrays or views. Every element counts equally.
    pub fn fit<S: Data<Elem: Element>, D: Dimension>(
        &mut self,
        batches: impl IntoIterator<Item = ArrayBase<S, D>>,
    ) -> Result<()> {
        let mut fresh = Self { stateless: self.stateless.clone(), fit: None };
        let batches = batches.into_iter();
        let (_, count) = batches.size_hint();
        for batch in batches {
            with_tensor("batch", &batch, |batch| {
                if fresh.fit.is_none() {
                    fresh.stateless.check_capacity(batch, count)?;
                }
                fresh.extend(batch)
            })?;
        }
        if fresh.stateless.has_state() && fresh.fit.is_none() {
            fail!(InvalidArgument, "`batches` must hold at least one value to fit, but is empty or all nodata");
        }
        *self = fresh;
        Ok(())
    }

    /// Adds one batch to the statistics.
    pub fn partial_fit<T: Element, D: Dimension>(&mut self, batch: &ArrayRef<T, D>) -> Result<()> {
        with_tensor("batch", batch, |batch| {
            self.stateless.check_partial_capacity(batch)?;
            self.extend(batch)
        })
    }

    fn extend(&mut self, batch: &TensorRef) -> Result<()> {
        let mut sketches = Vec::new();
        let grown = self.stateless.extend(self.borrowed_fit()?, batch, None, &mut sketches, &mut Scratch::default())?;
        self.fit = grown.map(|fit| Fit { sketches, ..fit }).or(self.fit.take());
        Ok(())
    }

    /// Adds the statistics of another scaler with the same options, such as one that another thread fitted.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{Scaler, ScalerOptions};
    ///
    /// let mut here = Scaler::new(ScalerOptions { axes: Some(vec![0]), ..ScalerOptions::default() })?;
    /// let mut there = here.clone();
    /// here.partial_fit(&array![1.0])?;
    /// there.partial_fit(&array![2.0, 6.0])?;
    /// here.merge(&there)?;
    /// let [mean, _variance] = here.statistics().unwrap().summaries[0].stats;
    /// assert_eq!(mean, 3.0);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let mut sketches = Vec::new();
        let grown =
            self.stateless.merge(self.borrowed_fit()?, &other.stateless, other.borrowed_fit()?, &mut sketches)?;
        self.fit = grown.map(|fit| Fit { sketches, ..fit }).or(self.fit.take());
        Ok(())
    }

    /// Scales an array. Dataset statistics broadcast over it as in torch, but the result keeps the array's shape.
    pub fn transform<T: Element, D: Dimension>(&self, tensor: &ArrayRef<T, D>) -> Result<Array<f32, D>> {
        let (fit, scratch) = (self.borrowed_fit()?, &mut Scratch::default());
        mapped_array("tensor", tensor, |input, output| self.stateless.transform(fit, input, output, scratch))
    }

    /// Undoes [`Self::transform`]. Instance statistics are not kept, so it refuses them.
    pub fn inverse<T: Element, D: Dimension>(&self, tensor: &ArrayRef<T, D>) -> Result<Array<f32, D>> {
        let (fit, scratch) = (self.borrowed_fit()?, &mut Scratch::default());
        mapped_array("tensor", tensor, |input, output| self.stateless.inverse(fit, input, output, scratch))
    }

    /// The one normalisation that equals that of `fed_by` followed by this scaler, whose statistics are per channel.
    ///
    /// ```
    /// use tensorprep::ndarray::Array4;
    /// use tensorprep::{Preprocessor, Scaler, ScalerOptions, Spec};
    ///
    /// let mut scaler = Scaler::new(ScalerOptions { axes: Some(vec![0, 2, 3]), ..ScalerOptions::default() })?;
    /// scaler.partial_fit(&Array4::from_shape_fn((1, 3, 2, 2), |(_, c, y, x)| (c + y + x) as f32))?;
    /// let spec = Spec::imagenet();
    /// Preprocessor::new(Spec { normalize: Some(scaler.to_normalize(&spec)?), ..spec })?;
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    #[cfg(feature = "frames")]
    pub fn to_normalize(&self, fed_by: &crate::frames::Spec) -> Result<crate::base::normalize::Normalize> {
        self.stateless.to_normalize(self.borrowed_fit()?, fed_by)
    }

    /// Takes statistics from Python. They come without a count, so they cannot be added to.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{Scaler, ScalerOptions, ScalerStateDict};
    ///
    /// let state = ScalerStateDict::Moments { mean: array![2.0].into_dyn(), mean_squared: array![8.0].into_dyn() };
    /// let mut scaler = Scaler::new(ScalerOptions::default())?;
    /// scaler.load_state_dict(&state)?;
    /// assert_eq!(scaler.transform(&array![0.0, 6.0])?, array![-1.0, 2.0]);
    /// assert_eq!(scaler.state_dict()?, state);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn load_state_dict(&mut self, state: &ScalerStateDict) -> Result<()> {
        self.check_has_state()?;
        let (keys, first, second) = match state {
            ScalerStateDict::Moments { mean, mean_squared } => (["mean", "mean_squared"], mean, mean_squared),
            ScalerStateDict::Extremes { min, max } => (["min", "max"], min, max),
            ScalerStateDict::Robust { center, scale } => (["center", "scale"], center, scale),
        };
        let needed = self.stateless.state_dict_keys();
        if keys != needed {
            fail!(InvalidArgument, "`state` must have `{}` and `{}` for this `normtype`", needed[0], needed[1]);
        }
        let (first, second) = (StateEntry::from_array(keys[0], first), StateEntry::from_array(keys[1], second));
        self.fit = Some(self.stateless.load_state_dict(&first?, second?)?);
        Ok(())
    }

    /// The statistics as Python holds them. It fails if `mean_squared - mean²` would lose a variance to cancellation.
    pub fn state_dict(&self) -> Result<ScalerStateDict> {
        self.check_has_state()?;
        let fit = fitted(self.borrowed_fit()?)?;
        let [first, second] = self.stateless.state_dict(Some(fit))?.map(|values| {
            ArrayD::from_shape_vec(fit.dims, values).expect("a fit has a summary for each position in its dims")
        });
        Ok(if self.stateless.uses_moments() {
            ScalerStateDict::Moments { mean: first, mean_squared: second }
        } else if self.stateless.scales_to_range() {
            ScalerStateDict::Extremes { min: first, max: second }
        } else {
            ScalerStateDict::Robust { center: first, scale: second }
        })
    }

    fn check_has_state(&self) -> Result<()> {
        if !self.stateless.has_state() {
            fail!(InvalidArgument, "only a scaler with dataset statistics has a state dict");
        }
        Ok(())
    }

    pub(crate) fn borrowed_fit(&self) -> Result<Option<FitRef<'_>>> {
        self.fit.as_ref().map(|fit| FitRef::new(&fit.dims, fit.counted, &fit.summaries, &fit.sketches)).transpose()
    }
}
