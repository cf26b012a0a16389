//! The resize of a spec: its size, and its arithmetic.

use super::rounding::{Rounding, Snap};
use super::sizing::{BoxRule, Sizing};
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
    /// For torch, where it is on by default, and [`Library::Tensorflow`], where it is off.
    pub antialias: Option<bool>,
    /// `align_corners` of [`Library::Tensorflow1`], or of [`Library::TorchF32`] without antialias.
    pub align_corners: bool,
    /// A blur that comes first, for the bilinear filter of [`Library::TorchF32`] without antialias.
    pub blur: Option<Blur>,
    /// For a resize of floats: whether results are rounded back to 8 bits, as in torchvision's v1 on a uint8 tensor.
    pub round: bool,
    /// For OpenCV: whether [`Filter::Area`] takes the place of `filter` when a side shrinks.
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
        let (mut sides, mut covered) = ([width as f64, height as f64], Size::square(1));
        if let (Some(Snap::Nearest(_)), Some(rule @ BoxRule { covers: true, .. })) = (self.snap, self.sizing.box_rule())
        {
            covered = rule.bounds;
            // Depth Anything rounds once, straight to the multiple. PaddleOCR truncates first.
            if !rounding.truncates() {
                sides = rule.scaled(source, rounding);
            }
        }
        let finish = |side: f64, covered: usize| {
            let side = side.max(self.min_edge as f64);
            self.snap.map_or(side as usize, |snap| snap.apply(side, covered))
        };
        Ok(Size::new(finish(sides[0], covered.width), finish(sides[1], covered.height)))
    }

    pub(crate) fn convention(&self) -> Convention {
        let antialias = self.antialias.unwrap_or(self.like.antialiases());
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
        if let Some(snap) = snap {
            check_count(&"resize.snap", snap.multiple(), 1, limits::SIDE)?;
        }
        let is_plain_float = like == Library::TorchF32 && antialias == Some(false);
        let is_smooth = matches!(filter, Filter::Bilinear | Filter::Bicubic);
        if align_corners && !(like == Library::Tensorflow1 || is_plain_float && is_smooth) {
            let torch = "bilinear or bicubic 'torch-f32' without antialias";
            fail!(InvalidArgument, "`resize.align_corners` is for {torch}, and for 'tensorflow-1'");
        }
        if blur.is_some() && (!is_plain_float || filter != Filter::Bilinear || align_corners) {
            fail!(InvalidArgument, "`resize.blur` is for bilinear 'torch-f32' without antialias");
        }
        if round && !like.is_float() {
            fail!(InvalidArgument, "`resize.round` is for a resize of floats, such as 'torch-f32', not for '{like}'");
        }
        if area_to_shrink && !matches!(like, Library::OpenCv | Library::OpenCvF32) {
            fail!(InvalidArgument, "`resize.area_to_shrink` is for 'opencv' and 'opencv-f32', not for '{like}'");
        }
        if antialias.is_some() && !like.takes_antialias() {
            let libraries = "'torch-u8', 'torch-f32' and 'tensorflow'";
            fail!(InvalidArgument, "`resize.antialias` is for {libraries}, not for '{like}'");
        }
        if !self.convention().is_supported() {
            let without = if antialias == Some(false) && filter == Filter::Lanczos { " without antialias" } else { "" };
            fail!(InvalidArgument, "`resize.filter` is '{filter}', which '{like}' does not have{without}");
        }
        Ok(())
    }
}
