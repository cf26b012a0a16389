//! The settings of an image pipeline, which do not depend on the size of the input.

use super::gray::Gray;
use super::resize::Resize;
use super::rounding::Rounding;
use super::sizing::Sizing;
use crate::base::checks::{Rule, check_count};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::normalize::{ChannelNormalize, Normalize, PerChannel};
use crate::base::tensor::DType;

/// What to do to a picture. The stages run in the order of the fields, and the default leaves out every one.
///
/// ```
/// use tensorprep::{Crop, Filter, Normalize, Preprocessor, Resize, Size, Sizing, Spec};
///
/// // Resize(256, BICUBIC), CenterCrop(224), ToTensor() and Normalize(0.5, 0.5) of torchvision, on a PIL image.
/// let spec = Spec {
///     resize: Some(Resize { filter: Filter::Bicubic, ..Resize::new(Sizing::shortest_edge(256)) }),
///     crop: Some(Crop::new(Size::square(224))),
///     normalize: Some(Normalize { mean: 0.5.into(), std: 0.5.into(), ..Normalize::default() }),
///     ..Spec::default()
/// };
/// Preprocessor::new(spec)?;
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    /// The RGB colour to composite over. Without one, alpha is dropped.
    pub background: Option<[u8; 3]>,
    /// The output's channels.
    pub color: Color,
    /// Which library's greyscale conversion, and at which stage. [`Color::Gray`] alone is Pillow's, before the resize.
    pub gray: Option<Gray>,
    /// A centre crop before the resize. A smaller picture is refused.
    pub crop_first: Option<Size>,
    /// The resize.
    pub resize: Option<Resize>,
    /// The centre crop.
    pub crop: Option<Crop>,
    /// The padding.
    pub pad: Option<Pad>,
    /// Without it, values stay from 0 to 255.
    pub normalize: Option<Normalize>,
    /// The order of the output's axes.
    pub layout: Layout,
    /// The element type. A [`Preprocessor`](crate::Preprocessor)'s type parameter replaces the default, and must agree
    /// with any other.
    pub dtype: OutputType,
    /// How sizes and crop offsets round.
    pub rounding: Rounding,
}

named_enum! {
    /// The output's channels.
    #[derive(Default)]
    pub enum Color {
        /// Red, green, blue.
        #[default]
        Rgb = "rgb",
        /// Blue, green, red.
        Bgr = "bgr",
        /// One channel.
        Gray = "gray",
    }
}

named_enum! {
    /// The order of the output's axes.
    #[derive(Default)]
    pub enum Layout {
        /// A plane for each channel.
        #[default]
        Nchw = "nchw",
        /// Channels interleaved.
        Nhwc = "nhwc",
    }
}

named_enum! {
    /// The element types that a picture can become.
    #[derive(Default)]
    pub enum OutputType {
        /// `f32`.
        #[default]
        Float32 = "float32",
        /// [`f16`](crate::f16).
        Float16 = "float16",
        /// `u8`, which cannot be normalised.
        Uint8 = "uint8",
    }
}

/// A centre crop.
///
/// ```
/// use tensorprep::{Crop, Size};
///
/// let white_where_too_small = Crop { value: 255.0.into(), ..Crop::new(Size::square(224)) };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Crop {
    /// The size after cropping.
    pub size: Size,
    /// The pixel value, from 0 to 255, that pads a picture smaller than the crop.
    pub value: PerChannel,
    /// Which side gets the extra pixel when that padding is odd. By default it goes before with
    /// [`Rounding::Transformers`], and else after.
    pub odd_pixel: Option<OddPixel>,
}

named_enum! {
    /// The side that gets the extra row or column of an odd amount of padding.
    pub enum OddPixel {
        /// The top or the left.
        Before = "before",
        /// The bottom or the right.
        After = "after",
    }
}

/// Padding.
///
/// ```
/// use tensorprep::{Align, Pad, PadTo, Units};
///
/// // DETR: zeros below and to the right, after normalising.
/// let pad = Pad { align: Align::TopLeft, units: Units::Tensor, ..Pad::new(PadTo::Batch { multiple_of: 1 }) };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pad {
    /// What to pad to.
    pub to: PadTo,
    /// Where the picture lies.
    pub align: Align,
    /// What to pad with.
    pub value: PerChannel,
    /// What `value` is measured in.
    pub units: Units,
    /// Pads with the picture's mirror image in place of `value`. It cannot follow a crop.
    pub mirror: Option<Mirror>,
}

named_enum! {
    /// How a picture is mirrored into its padding, by NumPy's names.
    pub enum Mirror {
        /// Around its outermost pixels.
        Reflect = "reflect",
        /// Around its border, so that the outermost pixels come twice.
        Symmetric = "symmetric",
    }
}

/// What to pad to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PadTo {
    /// This size. A larger picture is refused.
    Size(Size),
    /// This size, but a longer side stays as it is.
    AtLeast(Size),
    /// The next multiple of this.
    MultipleOf(usize),
    /// The same, but a side that is already a multiple grows too, as in Swin2SR.
    PastMultipleOf(usize),
    /// A square of the longer side.
    Square,
    /// The largest sides in the batch.
    Batch {
        /// Those are then rounded up to a multiple of this.
        multiple_of: usize,
    },
}

named_enum! {
    /// Where a picture lies in its padding.
    #[derive(Default)]
    pub enum Align {
        /// In the middle, with the smaller half of the padding before it.
        #[default]
        Center = "center",
        /// In the top left corner.
        TopLeft = "top-left",
    }
}

named_enum! {
    /// What a padding value is measured in.
    #[derive(Default)]
    pub enum Units {
        /// A pixel value from 0 to 255, which is normalised as the picture is.
        #[default]
        Pixel = "pixel",
        /// It goes into the tensor as it is.
        Tensor = "tensor",
    }
}

impl Spec {
    /// Refuses a spec that breaks a rule or cannot give elements of `output`. Whatever takes a spec does this too.
    pub fn check(&self, output: OutputType) -> Result<()> {
        let channels = self.color.channels();
        if let Some(normalize) = &self.normalize {
            if output == OutputType::Uint8 {
                fail!(InvalidArgument, "`normalize` cannot be used with the dtype 'uint8'");
            }
            normalize.check("normalize", channels)?;
        }
        self.crop_first.map_or(Ok(()), |size| size.check(&"crop_first", limits::SIDE))?;
        if let Some(resize) = &self.resize {
            resize.check()?;
        }
        if let Some(crop) = &self.crop {
            crop.size.check(&"crop.size", limits::SIDE)?;
            crop.value.check("crop.value", channels, Units::Pixel.rule(output))?;
            if self.mirror().is_some() {
                fail!(InvalidArgument, "`pad.mirror` cannot be used with `crop`");
            }
        }
        self.pad.as_ref().map_or(Ok(()), |pad| pad.check(channels, output))
    }

    /// Checks a spec that errors call `name`.
    pub(crate) fn check_as(&self, name: &str, output: OutputType) -> Result<()> {
        self.check(output).map_err(|error| error.within(&name))
    }

    /// Whether the padding depends on the rest of the batch.
    pub fn pads_to_batch(&self) -> bool {
        matches!(self.pad, Some(Pad { to: PadTo::Batch { .. }, .. }))
    }

    /// How the picture becomes grey, if it does.
    pub(crate) fn graying(&self) -> Option<Gray> {
        self.gray.or((self.color == Color::Gray).then(Gray::default))
    }

    /// The size that it stretches every picture to, if that is its size rule.
    pub(super) fn stretch(&self) -> Option<Size> {
        if let Sizing::Stretch(size) = self.resize?.sizing { Some(size) } else { None }
    }

    pub(super) fn mirror(&self) -> Option<Mirror> {
        self.pad.as_ref().and_then(|pad| pad.mirror)
    }

    /// The dims of `count` pictures of `size`.
    pub(crate) fn dims(&self, count: usize, size: Size) -> [usize; 4] {
        match self.layout {
            Layout::Nchw => [count, self.color.channels(), size.height, size.width],
            Layout::Nhwc => [count, size.height, size.width, self.color.channels()],
        }
    }

    pub(crate) fn normalize_of(&self, channel: usize) -> ChannelNormalize {
        self.normalize.as_ref().map_or(ChannelNormalize::IDENTITY, |normalize| normalize.of_channel(channel))
    }
}

impl Color {
    /// 1 or 3.
    pub fn channels(self) -> usize {
        if self == Self::Gray { 1 } else { 3 }
    }

    /// The RGB index of output `channel`. The permutation is its own inverse.
    pub(crate) fn reorder(self, channel: usize) -> usize {
        if self == Self::Bgr { 2 - channel } else { channel }
    }
}

impl OutputType {
    pub(crate) fn dtype(self) -> DType {
        match self {
            Self::Float32 => DType::Float32,
            Self::Float16 => DType::Float16,
            Self::Uint8 => DType::Uint8,
        }
    }
}

impl Crop {
    /// A smaller picture is padded with black.
    pub fn new(size: Size) -> Self {
        Self { size, value: 0.0.into(), odd_pixel: None }
    }
}

impl Pad {
    /// Black pixels, all around.
    pub fn new(to: PadTo) -> Self {
        Self { to, align: Align::default(), value: 0.0.into(), units: Units::default(), mirror: None }
    }

    fn check(&self, channels: usize, output: OutputType) -> Result<()> {
        match self.to {
            PadTo::Size(size) | PadTo::AtLeast(size) => size.check(&"pad.to", limits::SIDE)?,
            PadTo::Square => {}
            PadTo::MultipleOf(multiple) | PadTo::PastMultipleOf(multiple) | PadTo::Batch { multiple_of: multiple } => {
                check_count(&"pad.to", multiple, 1, limits::SIDE)?;
            }
        }
        self.value.check("pad.value", channels, self.units.rule(output))
    }
}

impl Units {
    /// What a value in these units must be, for elements of `output`.
    fn rule(self, output: OutputType) -> &'static Rule {
        const LEVEL: Rule = Rule::new("be from 0 to 255 in pixel units", |level| (0.0..=255.0).contains(&level));
        match (output, self) {
            (OutputType::Uint8, _) => &Rule::UINT8,
            (_, Self::Pixel) => &LEVEL,
            (_, Self::Tensor) => &Rule::FINITE,
        }
    }
}
