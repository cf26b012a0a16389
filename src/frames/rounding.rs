//! How a resized side becomes a whole number, and then a multiple.

use crate::base::names::named_enum;

named_enum! {
    /// The library whose rounding of sizes and crop offsets to follow.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Rounding {
        /// Half to even, as in torchvision and Ultralytics.
        #[default]
        Torchvision = "torchvision",
        /// Down, and DETR's rule for a longest edge.
        Transformers = "transformers",
        /// Half to even, but dividing by a ratio where the others multiply, which differs at ties.
        Timm = "timm",
        /// Sizes half to even, and crop offsets down.
        Albumentations = "albumentations",
        /// Down, in float32, as in `tf.image.resize_with_pad`. That also centres the picture by its size before
        /// rounding.
        Tensorflow = "tensorflow",
    }
}

impl Rounding {
    /// Scales `side` by the factor that takes `from` to `to`, in the library's order of operations.
    pub(super) fn scale(self, side: f64, from: usize, to: usize) -> f64 {
        match self {
            Self::Timm => side / (from as f64 / to as f64),
            Self::Tensorflow => (side as f32 / (from as f32 / to as f32)).into(),
            _ => side * (to as f64 / from as f64),
        }
    }

    pub(super) fn truncates(self) -> bool {
        matches!(self, Self::Transformers | Self::Tensorflow)
    }

    pub(super) fn round(self, side: f64) -> f64 {
        if self.truncates() { side.trunc() } else { side.round_ties_even() }
    }
}

named_enum! {
    /// How a length that is halfway between two integers is rounded.
    pub enum Halves {
        /// To the larger.
        Up = "up",
        /// To the even one, as by Python's `round`.
        Even = "even",
    }
}

/// A last rounding of both resized sides to a multiple.
///
/// ```
/// use tensorprep::{Resize, Sizing, Snap};
///
/// let glpn = Resize { snap: Some(Snap::Down(32)), ..Resize::new(Sizing::Original) };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Snap {
    /// Up to a multiple of this.
    Up(usize),
    /// Down to a multiple of this, but not to 0.
    Down(usize),
    /// To the nearest multiple of this, halves to even, but not to 0. After a rule that covers a box, a side that
    /// would then not cover it goes up instead. Such a rule's sides are not rounded first, unless the [`Rounding`] is
    /// down.
    Nearest(usize),
}

impl Snap {
    pub(super) fn multiple(self) -> usize {
        let (Self::Up(multiple) | Self::Down(multiple) | Self::Nearest(multiple)) = self;
        multiple
    }

    /// `covered` is the length that the rule promises to cover.
    pub(super) fn apply(self, side: f64, covered: usize) -> usize {
        let multiple = self.multiple();
        let multiples = side / multiple as f64;
        let [down, nearest, up] =
            [multiples.max(1.0), multiples.round_ties_even(), multiples.ceil()].map(|count| count as usize * multiple);
        match self {
            Self::Down(_) => down,
            Self::Nearest(_) if nearest >= covered => nearest,
            _ => up,
        }
    }
}
