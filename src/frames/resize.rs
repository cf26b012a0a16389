//! The resize of a spec: its size, and its arithmetic.

use super::sizing::{Rounding, Sizing, Snap};
use crate::checks::check_count;
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::kernel::weights::{Blur, Convention, Filter, Library};
use crate::limits;

/// To what size a picture is resized, and by whose arithmetic.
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
    /// The rounding that follows.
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
}

impl Resize {
    /// By Pillow's bilinear filter.
    pub fn new(sizing: Sizing) -> Self {
        let (like, filter) = (Library::default(), Filter::default());
        Self { sizing, min_edge: 1, snap: None, like, filter, antialias: None, align_corners: false, blur: None }
    }

    /// The size that `source` is resized to.
    pub(super) fn size_of(&self, source: Size, rounding: Rounding) -> Result<Size> {
        let Size { width, height } = self.sizing.apply(source, rounding, self.min_edge)?;
        let finish = |side: usize| self.snap.map_or(side, |snap| snap.apply(side));
        Ok(Size::new(finish(width.max(self.min_edge)), finish(height.max(self.min_edge))))
    }

    pub(crate) fn convention(&self) -> Convention {
        let antialias = self.antialias.unwrap_or(true);
        Convention { library: self.like, filter: self.filter, antialias, align_corners: self.align_corners }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { sizing, min_edge, snap, like, filter, antialias, align_corners, blur } = *self;
        sizing.check()?;
        check_count(&"resize.min_edge", min_edge, 1, limits::SIDE)?;
        if let Some(Snap::Up(multiple) | Snap::Down(multiple)) = snap {
            check_count(&"resize.snap", multiple, 1, limits::SIDE)?;
        }
        let is_plain_float = like == Library::TorchF32 && antialias == Some(false);
        if align_corners && !(is_plain_float && matches!(filter, Filter::Bilinear | Filter::Bicubic)) {
            fail!(InvalidArgument, "`resize.align_corners` is for bilinear or bicubic 'torch-f32' without antialias");
        }
        if blur.is_some() && (!is_plain_float || filter != Filter::Bilinear || align_corners) {
            fail!(InvalidArgument, "`resize.blur` is for bilinear 'torch-f32' without antialias");
        }
        if antialias.is_some() && !matches!(like, Library::TorchU8 | Library::TorchF32) {
            fail!(InvalidArgument, "`resize.antialias` is for 'torch-u8' and 'torch-f32' only, not for '{like}'");
        }
        if !self.convention().exists() {
            let without = if antialias == Some(false) { " without antialias" } else { "" };
            fail!(InvalidArgument, "`resize.filter` is '{filter}', which '{like}' does not have{without}");
        }
        Ok(())
    }
}
