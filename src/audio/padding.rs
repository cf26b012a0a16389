//! The settings for padding: of the samples, of the steps, and which steps count as sound.

use crate::base::names::named_enum;

named_enum! {
    /// What makes a shorter sound as long as [`AudioSpec::length`](super::AudioSpec::length).
    pub enum FillMode {
        /// Silence.
        Zeros = "zeros",
        /// Copies of the sound.
        Repeat = "repeat",
        /// As many whole copies as fit, and then silence, as in CLAP.
        RepeatPad = "repeatpad",
        /// Nothing, so that the length is only a limit.
        None = "none",
    }
}

/// Padding at the end of the samples.
///
/// ```
/// use tensorprep::{AudioPreprocessor, AudioSpec, Fill, FillMode, ndarray::array};
///
/// let fill = Fill { mode: FillMode::RepeatPad, ..Fill::default() };
/// let mut prep = AudioPreprocessor::new(AudioSpec { length: Some(5), fill, ..AudioSpec::at(8000) })?;
/// assert_eq!(prep.run(&array![1.0_f32, 0.5], 8000)?.tensor, array![[1.0, 0.5, 1.0, 0.5, 0.0]].into_dyn());
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    /// Default [`FillMode::Zeros`].
    pub mode: FillMode,
    /// Then zeros pad it up to a multiple of this. Default 1.
    pub multiple: usize,
}

impl Default for Fill {
    fn default() -> Self {
        Self { mode: FillMode::Zeros, multiple: 1 }
    }
}

/// Constant padding at the end of the time axis.
///
/// ```
/// use tensorprep::PadSteps;
///
/// let to_an_even_count = PadSteps { multiple: 2, ..PadSteps::default() };
/// assert_eq!(to_an_even_count.value, 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PadSteps {
    /// The number of steps to pad or cut to.
    pub length: Option<usize>,
    /// Then pads up to a multiple of this. Default 1.
    pub multiple: usize,
    /// Default 0.
    pub value: f64,
}

impl Default for PadSteps {
    fn default() -> Self {
        Self { length: None, multiple: 1, value: 0.0 }
    }
}

/// The rule of an attention mask: step `i` is valid if the sound has at least `i * hop + samples` samples.
///
/// ```
/// // Parakeet counts whole hops, and zeroes the frame after them.
/// let parakeet = tensorprep::StepMask { samples: 160, value: Some(0.0) };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepMask {
    /// At least 1, which is the default.
    pub samples: usize,
    /// What the other steps become, after `normalize`. By default they are left as they are.
    pub value: Option<f64>,
}

impl Default for StepMask {
    fn default() -> Self {
        Self { samples: 1, value: None }
    }
}
