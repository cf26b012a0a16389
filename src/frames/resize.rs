//! The resize of a spec: its size, and its arithmetic.

use super::sizing::{Rounding, Sizing, Snap};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::kernel::weights::{Arithmetic, Blur, Convention, Filter, Library, Resampling};

/// The size to resize a picture to, and the library whose resize to reproduce.
///
/// ```
/// use tensorprep::{Library, Resize, Size, Sizing};
///
/// // cv2.resize(image, (320, 240))
/// let resize = Resize { like: Library::OpenCv, ..Resize::new(Sizing::Stretch(Size::new(320, 240))) };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resize {
    /// The rule for the size.
    pub sizing: Sizing,
    /// A side that the rule makes shorter than this is stretched to it.
    pub min_edge: usize,
    /// Then rounds both sides to a multiple.
    pub snap: Option<Snap>,
    /// The library to reproduce.
    pub like: Library,
    /// One of its filters.
    pub filter: Filter,
    /// For torch only, where it is on unless it is turned off.
    pub antialias: Option<bool>,
    /// torch's `align_corners`, for [`Library::TorchF32`] without antialias.
    pub align_corners: bool,
    /// A blur that comes first, for the bilinear filter of [`Library::TorchF32`] without antialias.
    pub blur: Option<Blur>,
    /// For [`Library::TorchF32`]: whether results are rounded back to 8 bits, as in torchvision's v1 on a uint8 tensor.
    pub round: bool,
    /// For [`Library::OpenCv`]: whether [`Filter::Area`] takes the place of `filter` when a side shrinks.
    pub area_to_shrink: bool,
}

impl Resize {
    /// By Pillow's bilinear filter.
    pub fn new(sizing: Sizing) -> Self {
        Self {
            sizing,
            min_edge: 1,
            snap: None,
            like: Library::default(),
            filter: Filter::default(),
            antialias: None,
            align_corners: false,
            blur: None,
            round: false,
            area_to_shrink: false,
        }
    }

    /// The size that `source` is resized to.
    pub(super) fn size_of(&self, source: Size, rounding: Rounding) -> Result<Size> {
        let Size { width, height } = self.sizing.apply(source, rounding, self.min_edge)?;
        let covered = if let Sizing::Cover(bounds) = self.sizing { bounds } else { Size::square(1) };
        let finish = |side: usize, covered: usize| self.snap.map_or(side, |snap| snap.apply(side, covered));
        Ok(Size::new(
            finish(width.max(self.min_edge), covered.width),
            finish(height.max(self.min_edge), covered.height),
        ))
    }

    pub(crate) fn convention(&self) -> Convention {
        let antialias = self.antialias.unwrap_or(true);
        Convention { library: self.like, filter: self.filter, antialias, align_corners: self.align_corners }
    }

    /// The tables for the part `wanted` of `input` resized to `output`.
    pub(super) fn resampling(&self, input: Size, output: Size, wanted: Rect) -> Resampling {
        let filter = if self.area_to_shrink && !output.contains(input) { Filter::Area } else { self.filter };
        let convention = Convention { filter, ..self.convention() };
        let mut resampling = match self.blur {
            Some(blur) => Resampling::blurred(blur, convention, input, output, wanted),
            None => Resampling::new(convention, input, output, wanted),
        };
        if let Arithmetic::Float { round } = &mut resampling.arithmetic {
            *round |= self.round;
        }
        resampling
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { sizing, min_edge, snap, like, filter, antialias, align_corners, blur, round, area_to_shrink } =
            *self;
        sizing.check()?;
        check_count(&"resize.min_edge", min_edge, 1, limits::SIDE)?;
        if let Some(Snap::Up(multiple) | Snap::Down(multiple) | Snap::Nearest(multiple)) = snap {
            check_count(&"resize.snap", multiple, 1, limits::SIDE)?;
        }
        let is_plain_float = like == Library::TorchF32 && antialias == Some(false);
        if align_corners && !(is_plain_float && matches!(filter, Filter::Bilinear | Filter::Bicubic)) {
            fail!(InvalidArgument, "`resize.align_corners` is for bilinear or bicubic 'torch-f32' without antialias");
        }
        if blur.is_some() && (!is_plain_float || filter != Filter::Bilinear || align_corners) {
            fail!(InvalidArgument, "`resize.blur` is for bilinear 'torch-f32' without antialias");
        }
        if round && like != Library::TorchF32 {
            fail!(InvalidArgument, "`resize.round` is for 'torch-f32' only, not for '{like}'");
        }
        if area_to_shrink && like != Library::OpenCv {
            fail!(InvalidArgument, "`resize.area_to_shrink` is for 'opencv' only, not for '{like}'");
        }
        if antialias.is_some() && !matches!(like, Library::TorchU8 | Library::TorchF32) {
            fail!(InvalidArgument, "`resize.antialias` is for 'torch-u8' and 'torch-f32' only, not for '{like}'");
        }
        if !self.convention().is_supported() {
            let without = if antialias == Some(false) { " without antialias" } else { "" };
            fail!(InvalidArgument, "`resize.filter` is '{filter}', which '{like}' does not have{without}");
        }
        Ok(())
    }
}
