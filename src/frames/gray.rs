//! Greyscale conversion: which library's weights, and whether before or after the resize.

use crate::kernel::color::GrayWeights;
use crate::kernel::weights::Library;

/// Makes the picture grey. Unless the spec's colour is [`Gray`](crate::Color::Gray) too, it has three equal channels.
///
/// ```
/// use tensorprep::{Color, Gray, Resize, Sizing, Spec};
///
/// // Resize(64) and then Grayscale() of torchvision, on a PIL image.
/// let spec = Spec {
///     resize: Some(Resize::new(Sizing::shortest_edge(64))),
///     gray: Some(Gray { after_resize: true, ..Gray::default() }),
///     color: Color::Gray,
///     ..Spec::default()
/// };
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gray {
    /// The library whose weights and rounding to reproduce: Pillow's `L`, OpenCV's `cvtColor`, or the
    /// `rgb_to_grayscale` of torchvision or TensorFlow.
    pub like: Library,
    /// Whether the colours are resized first. With a library that works on floats they always are.
    pub after_resize: bool,
}

impl Gray {
    /// Whether it runs after the resize. Unrounded float grey must, since the resize takes 8-bit input.
    pub(super) fn runs_after_resize(self) -> bool {
        self.after_resize || self.like.is_float()
    }

    pub(super) fn weights(self) -> GrayWeights {
        match self.like {
            Library::Pillow | Library::Pillow12 => GrayWeights::PILLOW,
            Library::OpenCv => GrayWeights::OPENCV,
            Library::TorchU8 => GrayWeights::TORCH,
            Library::OpenCvF32 => GrayWeights { terms: [0.299, 0.587, 0.114, 0.0], truncates: false },
            Library::TorchF32 | Library::Tensorflow | Library::Tensorflow1 => {
                GrayWeights { truncates: false, ..GrayWeights::TORCH }
            }
        }
    }
}
