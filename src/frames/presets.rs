//! The specs of common models.

use super::resize::Resize;
use super::sizing::Sizing;
use super::spec::{Crop, Pad, PadTo, Spec};
use crate::base::geometry::Size;
use crate::base::normalize::Normalize;
use crate::kernel::weights::{Filter, Library};

/// Presets. Override their fields with struct update syntax:
///
/// ```
/// use tensorprep::{Layout, Spec};
///
/// let channels_last = Spec { layout: Layout::Nhwc, ..Spec::imagenet() };
/// ```
impl Spec {
    /// torchvision on a PIL image: `Resize(256)`, `CenterCrop(224)`, `ToTensor` and ImageNet's `Normalize`.
    pub fn imagenet() -> Self {
        Self {
            resize: Some(Resize::new(Sizing::shortest_edge(256))),
            crop: Some(Crop::new(Size::square(224))),
            normalize: Some(Normalize::imagenet()),
            ..Self::default()
        }
    }

    /// CLIP's: `Resize(224, BICUBIC)`, `CenterCrop(224)` and CLIP's mean and standard deviation.
    pub fn clip() -> Self {
        let (mean, std) = ([0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]);
        Self {
            resize: Some(Resize { filter: Filter::Bicubic, ..Resize::new(Sizing::shortest_edge(224)) }),
            normalize: Some(Normalize { mean: mean.into(), std: std.into(), ..Normalize::default() }),
            ..Self::imagenet()
        }
    }

    /// Ultralytics' `LetterBox(640)`, in RGB, divided by 255.
    pub fn yolo() -> Self {
        let bounds = Size::square(640);
        Self {
            resize: Some(Resize { like: Library::OpenCv, ..Resize::new(Sizing::Fit { bounds, upscale: true }) }),
            pad: Some(Pad { value: 114.0.into(), ..Pad::new(PadTo::Size(bounds)) }),
            normalize: Some(Normalize::default()),
            ..Self::default()
        }
    }

    /// The evaluation transform of the video model V-JEPA 2, on NumPy frames, at size 256.
    pub fn vjepa2() -> Self {
        Self {
            resize: Some(Resize { like: Library::OpenCv, ..Resize::new(Sizing::shortest_edge(292)) }),
            crop: Some(Crop::new(Size::square(256))),
            ..Self::imagenet()
        }
    }
}
