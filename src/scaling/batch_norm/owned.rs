//! Batch norm for arrays.

use ndarray::{Array, Array1, ArrayRef, ArrayRef1, Dimension};

use super::layer::{BatchNormOptions, Channel, Layer, Mode};
use crate::base::array::{Element, mapped_array, new_array, with_tensor};
use crate::base::error::Result;
use crate::base::memory::Scratch;
use crate::scaling::state_entry::StateEntry;

/// A layer's state as PyTorch holds it. For a layer made with `affine=False`, give ones and zeros.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names are PyTorch's")]
pub struct BatchNormStateDict {
    pub weight: Array1<f64>,
    pub bias: Array1<f64>,
    pub running_mean: Array1<f64>,
    pub running_var: Array1<f64>,
    pub num_batches_tracked: u64,
}

/// The result of [`BatchNorm2d::backward`].
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients<D: Dimension> {
    /// The gradient of the input.
    pub input: Array<f32, D>,
    /// The gradient of the weight.
    pub weight: Array1<f64>,
    /// The gradient of the bias.
    pub bias: Array1<f64>,
}

/// `torch.nn.BatchNorm2d`, for `[C, H, W]` and `[B, C, H, W]`. A call that fails leaves it as it was.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{BatchNorm2d, BatchNormOptions, Mode};
///
/// let mut layer = BatchNorm2d::new(1, BatchNormOptions { eps: 0.0, momentum: Some(0.5) })?;
/// assert_eq!(layer.forward(&array![[[2.0, 6.0]]], Mode::Train)?, array![[[-1.0, 1.0]]]);
/// assert_eq!(layer.state_dict().running_mean, array![2.0]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BatchNorm2d(pub(crate) Layer);

impl BatchNorm2d {
    /// A layer in PyTorch's initial state.
    pub fn new(channels: usize, options: BatchNormOptions) -> Result<Self> {
        Layer::new(channels, options).map(Self)
    }

    /// Its options.
    pub fn options(&self) -> BatchNormOptions {
        self.0.options()
    }

    /// Normalises `x`. Training updates the running statistics.
    pub fn forward<T: Element, D: Dimension>(&mut self, x: &ArrayRef<T, D>, mode: Mode) -> Result<Array<f32, D>> {
        mapped_array("x", x, |input, output| self.0.forward(input, mode, output, &mut Scratch::default()))
    }

    /// The gradients, given that of the output of [`Self::forward`] for `x` in the same mode.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{BatchNorm2d, BatchNormOptions, Mode};
    ///
    /// let mut layer = BatchNorm2d::new(1, BatchNormOptions::default())?;
    /// let gradients = layer.backward(&array![[[2.0, 6.0]]], &array![[[1.0, 1.0]]], Mode::Train)?;
    /// layer.step(&gradients.weight, &gradients.bias, 0.25)?;
    /// assert_eq!(layer.state_dict().bias, array![-0.5]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn backward<T: Element, G: Element, D: Dimension>(
        &self,
        x: &ArrayRef<T, D>,
        grad_output: &ArrayRef<G, D>,
        mode: Mode,
    ) -> Result<Gradients<D>> {
        let mut input = new_array(x.raw_dim())?;
        let (mut output, scratch) = (input.as_slice_mut().unwrap_or_default(), &mut Scratch::default());
        let [weight, bias] = with_tensor("x", x, |x| {
            with_tensor("grad_output", grad_output, |grad| self.0.backward(x, grad, mode, &mut output, scratch))
        })?;
        Ok(Gradients { input, weight: weight.into(), bias: bias.into() })
    }

    /// Takes one step of plain SGD against the gradients of the weight and of the bias.
    pub fn step(&mut self, weight: &ArrayRef1<f64>, bias: &ArrayRef1<f64>, learning_rate: f64) -> Result<()> {
        self.0.step(&[StateEntry::from_array("weight", weight)?, StateEntry::from_array("bias", bias)?], learning_rate)
    }

    /// The one normalisation that equals that of `fed_by` followed by this layer in evaluation.
    ///
    /// ```
    /// use tensorprep::{BatchNorm2d, BatchNormOptions, Normalize, Spec};
    ///
    /// let untrained = BatchNorm2d::new(3, BatchNormOptions { eps: 0.0, ..BatchNormOptions::default() })?;
    /// assert_eq!(untrained.to_normalize(&Spec::imagenet())?, Normalize::imagenet());
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    #[cfg(feature = "frames")]
    pub fn to_normalize(&self, fed_by: &crate::frames::Spec) -> Result<crate::base::normalize::Normalize> {
        self.0.to_normalize(fed_by)
    }

    /// Takes a layer's state from Python, or from [`Self::state_dict`].
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{BatchNorm2d, BatchNormOptions, BatchNormStateDict, Mode};
    ///
    /// let mut layer = BatchNorm2d::new(1, BatchNormOptions { eps: 0.0, ..BatchNormOptions::default() })?;
    /// layer.load_state_dict(&BatchNormStateDict { running_var: array![4.0], ..layer.state_dict() })?;
    /// assert_eq!(layer.forward(&array![[[6.0]]], Mode::Eval)?, array![[[3.0]]]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn load_state_dict(&mut self, state: &BatchNormStateDict) -> Result<()> {
        let entry = StateEntry::from_array;
        let affine = [entry("weight", &state.weight)?, entry("bias", &state.bias)?];
        let running = [entry("running_mean", &state.running_mean)?, entry("running_var", &state.running_var)?];
        self.0.load_state_dict(Some(&affine), &running, state.num_batches_tracked)
    }

    /// Its whole state.
    pub fn state_dict(&self) -> BatchNormStateDict {
        let list = |field: fn(&Channel) -> f64| self.0.channels().iter().map(field).collect();
        BatchNormStateDict {
            weight: list(|channel| channel.weight),
            bias: list(|channel| channel.bias),
            running_mean: list(|channel| channel.running_mean),
            running_var: list(|channel| channel.running_var),
            num_batches_tracked: self.0.num_batches_tracked(),
        }
    }
}
