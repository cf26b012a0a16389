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
        /// In every library, but in torch only with antialiasing.
        Lanczos = "lanczos",
        /// In every library.
        Nearest = "nearest",
        /// In torch and OpenCV.
        NearestExact = "nearest-exact",
        /// In OpenCV, and in torch on float32.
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
    /// For torch. Pillow always antialiases, and OpenCV never does.
    pub antialias: bool,
    /// For torch on floats: the centres of the corner samples stay in place, rather than their outer edges.
    pub align_corners: bool,
}

impl Convention {
    /// The default: Pillow's bilinear.
    pub const DEFAULT: Self =
        Self { library: Library::Pillow, filter: Filter::Bilinear, antialias: true, align_corners: false };

    /// Whether the library has this filter.
    pub fn is_supported(self) -> bool {
        match self.filter {
            Filter::Bilinear | Filter::Bicubic | Filter::Nearest => true,
            Filter::Lanczos => self.antialias,
            Filter::Box | Filter::Hamming => matches!(self.library, Library::Pillow | Library::Pillow12),
            Filter::NearestExact => !matches!(self.library, Library::Pillow | Library::Pillow12),
            Filter::Area => matches!(self.library, Library::TorchF32 | Library::OpenCv),
        }
    }
}
