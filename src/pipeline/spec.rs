//! What to do to a picture, whatever its size.

use super::sizing::{Rounding, Sizing, read_length};
use crate::buffer::check_room;
use crate::data::{Field, Kind};
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::kernel::store::Affine;
use crate::kernel::weights::{Convention, Kernel, Library};
use crate::limits;
use crate::tensor::DType;

/// The output's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red.
    Bgr,
    /// Pillow's `L`.
    Gray,
}

/// The order of the output's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A plane for each channel.
    Nchw,
    /// Channels interleaved.
    Nhwc,
}

/// The resize stage.
#[derive(Clone, Copy, Debug)]
pub struct Resize {
    /// To what size.
    pub sizing: Sizing,
    /// By whose arithmetic.
    pub convention: Convention,
}

/// The centre crop.
#[derive(Clone, Copy, Debug)]
pub struct Crop {
    /// The size after cropping.
    pub size: Size,
    /// The levels that a smaller picture gains, in output channel order.
    pub value: [f32; 3],
    /// Whether the odd pixel that it gains goes before it rather than after.
    pub odd_before: bool,
}

/// What to pad to.
#[derive(Clone, Copy, Debug)]
pub enum PadTo {
    /// This size.
    Size(Size),
    /// The next multiple of this.
    Multiple(usize),
    /// The largest sides in the batch, then the next multiple of this.
    Batch(usize),
}

/// The padding stage.
#[derive(Clone, Copy, Debug)]
pub struct Pad {
    /// What to pad to.
    pub to: PadTo,
    /// Around the picture, rather than below and to the right.
    pub centered: bool,
    /// In output channel order.
    pub value: [f32; 3],
    /// Whether `value` is a level, and so is normalised too.
    pub in_levels: bool,
}

/// `(v * scale - mean) / std`, as the caller gave it.
#[derive(Clone, Debug)]
pub struct Normalize {
    /// Never 0.
    pub scale: f64,
    /// One for each channel.
    pub mean: Vec<f64>,
    /// One for each channel, never 0.
    pub std: Vec<f64>,
}

/// The stages, in the order that they run.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The RGB background to composite over. Without one, alpha is dropped.
    pub over: Option<[u8; 3]>,
    /// The output's channels.
    pub color: Color,
    /// The resize.
    pub resize: Option<Resize>,
    /// The centre crop.
    pub crop: Option<Crop>,
    /// The padding.
    pub pad: Option<Pad>,
    /// The normalisation.
    pub normalize: Normalize,
    /// The order of the output's axes.
    pub layout: Layout,
    /// Float32, float16 or uint8.
    pub dtype: DType,
    /// How sizes and crop offsets round.
    pub rounding: Rounding,
}

impl Spec {
    /// RGB through a resize and a normalisation to planes.
    pub fn simple(resize: Option<Resize>, normalize: Normalize, dtype: DType) -> Self {
        let (color, layout, rounding) = (Color::Rgb, Layout::Nchw, Rounding::Torchvision);
        Self { over: None, color, resize, crop: None, pad: None, normalize, layout, dtype, rounding }
    }

    /// Reads and checks a spec.
    pub fn read(field: &Field) -> Result<Self> {
        field.only("alpha color resize crop pad normalize layout dtype rounding")?;
        let color = field.choose("color", "rgb bgr gray", &[Color::Rgb, Color::Bgr, Color::Gray])?;
        let dtype = field.choose("dtype", "float32 float16 uint8", &[DType::Float32, DType::Float16, DType::Uint8])?;
        let roundings = [Rounding::Torchvision, Rounding::Transformers, Rounding::Timm];
        let rounding = field.choose("rounding", "torchvision transformers timm", &roundings)?;
        let channels = color.channels();
        let normalize = field.optional("normalize", |normalize| {
            if dtype == DType::Uint8 {
                fail!(InvalidArgument, "{normalize} cannot be used with the dtype 'uint8'");
            }
            normalize.only("scale mean std")?;
            Normalize::read(normalize, channels, 1.0 / 255.0)
        })?;
        Ok(Self {
            over: read_alpha(&field.get("alpha"))?,
            color,
            resize: field.optional("resize", read_resize)?,
            crop: field.optional("crop", |crop| read_crop(crop, channels, rounding))?,
            pad: field.optional("pad", |pad| read_pad(pad, channels, dtype))?,
            normalize: normalize.unwrap_or_else(|| Normalize::none(channels)),
            layout: field.choose("layout", "nchw nhwc", &[Layout::Nchw, Layout::Nhwc])?,
            dtype,
            rounding,
        })
    }

    /// 1 or 3.
    pub fn channels(&self) -> usize {
        self.color.channels()
    }

    /// The dims of `count` pictures of `size`.
    pub fn dims(&self, count: usize, size: Size) -> [usize; 4] {
        match self.layout {
            Layout::Nchw => [count, self.channels(), size.height, size.width],
            Layout::Nhwc => [count, size.height, size.width, self.channels()],
        }
    }

    /// Whether the padding depends on the rest of the batch.
    pub fn pads_to_batch(&self) -> bool {
        matches!(self.pad, Some(Pad { to: PadTo::Batch(_), .. }))
    }
}

impl Color {
    fn channels(self) -> usize {
        if self == Self::Gray { 1 } else { 3 }
    }
}

impl Normalize {
    /// Leaves levels as they are.
    pub fn none(channels: usize) -> Self {
        Self { scale: 1.0, mean: vec![0.0; channels], std: vec![1.0; channels] }
    }

    /// Reads `scale`, `mean` and `std`.
    pub fn read(field: &Field, channels: usize, default_scale: f64) -> Result<Self> {
        let divisor = |field: &Field| {
            if (field.number()? as f32).is_normal() {
                return field.number();
            }
            fail!(InvalidArgument, "{field} must not be 0, or 0 in float32, but is {}", field.kind())
        };
        Ok(Self {
            scale: field.optional("scale", divisor)?.unwrap_or(default_scale),
            mean: per_channel(&field.get("mean"), channels, 0.0, &Field::number)?,
            std: per_channel(&field.get("std"), channels, 1.0, &divisor)?,
        })
    }

    /// One channel, in float32.
    pub fn affine(&self, channel: usize) -> Affine {
        Affine { divisor: (1.0 / self.scale) as f32, mean: self.mean[channel] as f32, std: self.std[channel] as f32 }
    }
}

/// Reads one number for all channels, or one for each.
fn per_channel(field: &Field, channels: usize, default: f64, read: &dyn Fn(&Field) -> Result<f64>) -> Result<Vec<f64>> {
    check_room((channels * size_of::<f64>()) as u64)?;
    let all = match *field.kind() {
        Kind::Absent => default,
        Kind::List(len) if len == channels => return field.items(channels, read),
        Kind::List(1) => read(&field.at(0))?,
        Kind::List(_) => {
            return Err(field.must_be(&format!("a number or an array of {channels}, one for each channel")));
        }
        _ => read(field)?,
    };
    Ok(vec![all; channels])
}

fn read_value(stage: &Field, channels: usize, read: &dyn Fn(&Field) -> Result<f64>) -> Result<[f32; 3]> {
    let value = per_channel(&stage.get("value"), channels, 0.0, read)?;
    Ok(std::array::from_fn(|channel| value[channel % channels] as f32))
}

fn whole_level(field: &Field) -> Result<f64> {
    Ok(field.integer(0, 255)? as f64)
}

fn read_alpha(field: &Field) -> Result<Option<[u8; 3]>> {
    match field.kind() {
        Kind::Absent => Ok(None),
        Kind::Text(text) if text == "drop" => Ok(None),
        Kind::Object => {
            field.only("over")?;
            let over = field.get("over");
            over.numbers(&mut [0.0; 3])?;
            let levels = per_channel(&over, 3, 0.0, &whole_level)?;
            Ok(Some(std::array::from_fn(|channel| levels[channel] as u8)))
        }
        _ => Err(field.must_be("'drop' or { over: [r, g, b] }")),
    }
}

fn read_resize(field: &Field) -> Result<Resize> {
    use {Kernel::*, Library::*};
    let sizing = Sizing::read(field)?;
    let libraries = [Pillow, Pillow12, TorchU8, TorchF32, OpenCv];
    let library = field.choose("like", "pillow pillow-12 torch-u8 torch-f32 opencv", &libraries)?;
    let kernels = [Bilinear, Bicubic, Lanczos, Nearest, NearestExact, Area, Box, Hamming];
    let kernel = field.choose("filter", "bilinear bicubic lanczos nearest nearest-exact area box hamming", &kernels)?;
    let convention = Convention { library, kernel, antialias: field.flag("antialias", true)? };
    let like = field.get("like");
    let like = if like.is_given() { like.kind() } else { &Kind::Text("pillow".into()) };
    if field.get("antialias").is_given() && !matches!(library, TorchU8 | TorchF32) {
        fail!(InvalidArgument, "{field}.antialias is for 'torch-u8' and 'torch-f32' only, not for {like}");
    }
    if !convention.exists() {
        let without = if convention.antialias { "" } else { " without antialias" };
        fail!(InvalidArgument, "{field}.filter is {}, which {like} does not have{without}", field.get("filter").kind());
    }
    Ok(Resize { sizing, convention })
}

fn read_crop(field: &Field, channels: usize, rounding: Rounding) -> Result<Crop> {
    field.only("width height value oddPixel")?;
    let odd_before = field.optional("oddPixel", |odd| odd.choice("before after", &[true, false]))?;
    Ok(Crop {
        size: Size::read(field, limits::SIDE)?,
        value: read_value(field, channels, &whole_level)?,
        // Flooring a negative offset puts the odd pixel first.
        odd_before: odd_before.unwrap_or(rounding == Rounding::Transformers),
    })
}

fn read_pad(field: &Field, channels: usize, dtype: DType) -> Result<Pad> {
    field.only("width height multipleOf to align value units")?;
    let to_batch = field.optional("to", |to| to.choice("batch", &[()]))?.is_some();
    let to = match (to_batch, read_length(field, "multipleOf")?) {
        (true, multiple) => PadTo::Batch(multiple.unwrap_or(1)),
        (false, Some(multiple)) => PadTo::Multiple(multiple),
        (false, None) => PadTo::Size(Size::read(field, limits::SIDE)?),
    };
    match to {
        PadTo::Size(_) => {}
        PadTo::Multiple(_) => field.only_of_rule("multipleOf align value units")?,
        PadTo::Batch(_) => field.only_of_rule("to multipleOf align value units")?,
    }
    let in_levels = field.choose("units", "pixel tensor", &[true, false])?;
    let value = read_value(field, channels, &|value| match (dtype, in_levels) {
        (DType::Uint8, _) => whole_level(value),
        (_, true) => value.number_that("from 0 to 255 in pixel units", |level| (0.0..=255.0).contains(&level)),
        (_, false) => value.number(),
    })?;
    Ok(Pad { to, centered: field.choose("align", "center top-left", &[true, false])?, value, in_levels })
}
