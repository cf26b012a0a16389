//! Which resize to reproduce.

use crate::base::names::named_enum;

named_enum! {
    /// The Python library whose resize to reproduce.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Library {
        /// Pillow 13.0.
        #[default]
        Pillow = "pillow",
        /// Pillow up to 12.1, which always resizes horizontally first.
        Pillow12 = "pillow-12",
        /// `torch.nn.functional.interpolate` on uint8.
        TorchU8 = "torch-u8",
        /// torch's `interpolate` on float32.
        TorchF32 = "torch-f32",
        /// `cv2.resize` on uint8.
        OpenCv = "opencv",
        /// `cv2.resize` on float32.
        OpenCvF32 = "opencv-f32",
        /// `tf.image.resize` of TensorFlow 2, and Keras.
        Tensorflow = "tensorflow",
        /// `tf.compat.v1.image.resize`, and TensorFlow.js by default.
        Tensorflow1 = "tensorflow-1",
    }
}

named_enum! {
    /// A resampling filter. What it does depends on the [`Library`], and one that the library lacks is refused.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Filter {
        /// In every library.
        #[default]
        Bilinear = "bilinear",
        /// In every library.
        Bicubic = "bicubic",
        /// In every library but TensorFlow 1, and in torch only with antialiasing. It is TensorFlow's `lanczos3`.
        Lanczos = "lanczos",
        /// In every library.
        Nearest = "nearest",
        /// In torch and OpenCV.
        NearestExact = "nearest-exact",
        /// In OpenCV and TensorFlow, and in torch on float32.
        Area = "area",
        /// In Pillow.
        Box = "box",
        /// In Pillow.
        Hamming = "hamming",
    }
}

named_enum! {
    /// The library whose Gaussian blur precedes a bilinear downscale. Its sigma is `(scale - 1) / 2`, where `scale` is
    /// the input's length over the output's.
    #[non_exhaustive]
    pub enum Blur {
        /// torchvision's, as OWLv2's processor calls it. It blurs only if both sides shrink.
        Torchvision = "torchvision",
        /// SciPy's, with SciPy's `zoom` after it, which together are scikit-image's `resize`.
        Scipy = "scipy",
    }
}

impl Library {
    /// Whether its results keep fractions of a level.
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::TorchF32 | Self::OpenCvF32 | Self::Tensorflow | Self::Tensorflow1)
    }

    /// Whether antialiasing is a choice.
    pub(crate) fn takes_antialias(self) -> bool {
        matches!(self, Self::TorchU8 | Self::TorchF32 | Self::Tensorflow)
    }

    /// Whether it antialiases unless told otherwise.
    pub(crate) fn antialiases(self) -> bool {
        matches!(self, Self::Pillow | Self::Pillow12 | Self::TorchU8 | Self::TorchF32)
    }
}

impl Filter {
    /// Whether it only copies samples.
    pub fn is_nearest(self) -> bool {
        matches!(self, Self::Nearest | Self::NearestExact)
    }
}

/// A library and its resize settings, which together fix the weights and the rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    /// The library to reproduce.
    pub library: Library,
    /// The resampling filter.
    pub filter: Filter,
    /// For torch and TensorFlow 2. Pillow always antialiases, and the others never do.
    pub antialias: bool,
    /// For torch on floats and TensorFlow 1: the centres of the corner samples stay in place.
    pub align_corners: bool,
}

impl Convention {
    /// The default: Pillow's bilinear.
    pub const DEFAULT: Self =
        Self { library: Library::Pillow, filter: Filter::Bilinear, antialias: true, align_corners: false };

    /// Whether the library has this filter.
    pub fn is_supported(self) -> bool {
        use Library::*;
        match self.filter {
            Filter::Bilinear | Filter::Bicubic | Filter::Nearest => true,
            Filter::Lanczos => self.antialias || matches!(self.library, OpenCv | OpenCvF32 | Tensorflow),
            Filter::Box | Filter::Hamming => matches!(self.library, Pillow | Pillow12),
            Filter::NearestExact => matches!(self.library, TorchU8 | TorchF32 | OpenCv | OpenCvF32),
            Filter::Area => !matches!(self.library, Pillow | Pillow12 | TorchU8),
        }
    }
}
