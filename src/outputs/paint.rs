//! A mask or a map of labels as RGBA, to draw over the source.

use bytemuck::{Zeroable, cast, cast_slice};
use ndarray::{Array3, ArrayRef, Dimension};

use super::plane::{plane_size, read_blocks};
use super::sink::NO_CLASS;
use crate::base::array::{Element, array_filled_by, with_tensor};
use crate::base::buffer::{Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::memory::zeroed;
use crate::base::tensor::{DType, TensorRef};
use crate::kernel::BLOCK;
use crate::kernel::planes::Floats;
use crate::simd::{F32x4, I32x4};

/// The pixels that are painted at once.
const CHUNK: usize = 8192;

/// How [`mask_to_rgba`] colours a mask. Colours are RGBA, and not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint<'a> {
    /// One colour, whose alpha is scaled by the mask. Floats are clamped to 0 to 1. Integers must be 0, 1 or
    /// [`NO_CLASS`], but a uint8 mask with a higher value is taken as levels of 0 to 255.
    Color([u8; 4]),
    /// A colour for each label. Labels that have none, such as [`NO_CLASS`], are transparent.
    Palette(&'a [[u8; 4]]),
}

/// Paints a mask of one plane, `[..., h, w]`, as `[h, w, 4]`.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Paint, mask_to_rgba};
///
/// assert_eq!(mask_to_rgba(&array![[0.0, 0.2]], Paint::Color([9, 8, 7, 255]))?, array![[[9, 8, 7, 0], [9, 8, 7, 51]]]);
/// assert_eq!(mask_to_rgba(&array![[0, 5]], Paint::Palette(&[[1, 2, 3, 4]]))?, array![[[1, 2, 3, 4], [0, 0, 0, 0]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn mask_to_rgba<T: Element, D: Dimension>(mask: &ArrayRef<T, D>, paint: Paint) -> Result<Array3<u8>> {
    with_tensor("mask", mask, |mask| {
        let painted = PaintedMask::new(mask, paint)?;
        array_filled_by(painted.dims(), |output| painted.write(output))
    })
}

/// The result of [`mask_to_rgba`], checked and ready to be written.
pub struct PaintedMask<'a> {
    mask: TensorRef<'a>,
    size: Size,
    shader: Shader,
}

/// From the mask's values to pixels, each as its four bytes.
pub(crate) enum Shader {
    /// `opaque` is the value that gives the colour its full alpha.
    Matte { color: [u8; 4], opaque: f32 },
    /// A palette with a transparent entry added at each end, to which all other labels are clamped.
    Lookup(Vec<i32>),
}

impl<'a> PaintedMask<'a> {
    /// Checks that `mask` is one plane, and that `paint` fits its values.
    pub fn new(mask: &TensorRef<'a>, paint: Paint) -> Result<Self> {
        let size = plane_size(mask)?;
        let shader = Shader::new(paint, mask, &|| is_binary(mask))?;
        Ok(Self { mask: *mask, size, shader })
    }

    /// `[h, w, 4]`.
    pub fn dims(&self) -> [usize; 3] {
        [self.size.height, self.size.width, 4]
    }

    /// Writes every pixel.
    pub fn write(&self, output: &mut dyn Output) -> Result<()> {
        check_byte_len("output", output, 4 * self.mask.count())?;
        let (mut buffer, mut pixels) = (vec![[0.0; BLOCK]; CHUNK / BLOCK], vec![I32x4::zeroed(); CHUNK / 4]);
        for start in (0..self.mask.count()).step_by(CHUNK) {
            self.shader.shade(read_chunk(&self.mask, start, &mut buffer), &mut pixels);
            output.write(4 * start, &cast_slice(&pixels)[..4 * CHUNK.min(self.mask.count() - start)]);
        }
        Ok(())
    }
}

impl Shader {
    /// `is_binary` is asked only about a mask of integers that is painted in one colour.
    pub fn new(paint: Paint, mask: &TensorRef, is_binary: &dyn Fn() -> bool) -> Result<Self> {
        match paint {
            Paint::Palette(palette) => Self::lookup(palette),
            Paint::Color(color) if mask.dtype.is_float() => Ok(Self::Matte { color, opaque: 1.0 }),
            Paint::Color(color @ [r, g, b, _]) if is_binary() => Self::lookup(&[[r, g, b, 0], color]),
            Paint::Color(color) if mask.dtype == DType::Uint8 => Ok(Self::Matte { color, opaque: 255.0 }),
            Paint::Color(_) => {
                fail!(InvalidArgument, "{} has labels other than 0 and 1, so it needs `options.palette`", mask.name)
            }
        }
    }

    fn lookup(palette: &[[u8; 4]]) -> Result<Self> {
        check_count(&"the number of colours", palette.len(), 1, limits::CLASSES)?;
        let mut table = zeroed(palette.len() + 2)?;
        table[1..].iter_mut().zip(palette).for_each(|(entry, &color)| *entry = cast(color));
        Ok(Self::Lookup(table))
    }

    /// NaN is transparent, since `max` ignores it.
    fn shade(&self, values: &[[f32; 4]], pixels: &mut [I32x4]) {
        let pairs = pixels.iter_mut().zip(values.iter().copied().map(F32x4::new));
        match *self {
            Self::Matte { color: [r, g, b, alpha], opaque } => {
                let (rgb, scale) = (I32x4::splat(cast([r, g, b, 0])), F32x4::splat(f32::from(alpha) / opaque));
                for (pixels, values) in pairs {
                    let alphas = F32x4::zeroed().max(values).min(F32x4::splat(opaque)) * scale;
                    *pixels = rgb | alphas.round() << 24;
                }
            }
            Self::Lookup(ref table) => {
                let (before, after) = (F32x4::splat(-1.0), F32x4::splat((table.len() - 2) as f32));
                for (pixels, values) in pairs {
                    let [a, b, c, d] = (before.max(values).min(after).round() + I32x4::splat(1)).lanes();
                    *pixels = I32x4::new([table[a as usize], table[b as usize], table[c as usize], table[d as usize]]);
                }
            }
        }
    }
}

/// Whether every label is 0, 1 or [`NO_CLASS`].
fn is_binary(mask: &TensorRef) -> bool {
    let (one, no_class, none) = (F32x4::splat(1.0), F32x4::splat(NO_CLASS.into()), I32x4::zeroed());
    let is_other = |labels: F32x4| {
        let product = labels * (labels - one) * (labels - no_class);
        (product * product).if_above(F32x4::zeroed(), I32x4::splat(1), none)
    };
    let mut buffer = vec![[0.0; BLOCK]; CHUNK / BLOCK];
    (0..mask.count()).step_by(CHUNK).all(|start| {
        let values = read_chunk(mask, start, &mut buffer);
        !values.iter().fold(none, |found, &labels| found | is_other(F32x4::new(labels))).any_above(none)
    })
}

/// The chunk from index `start` on, padded with NaN to whole blocks.
fn read_chunk<'a>(mask: &TensorRef, start: usize, buffer: &'a mut [Floats]) -> &'a [[f32; 4]] {
    let len = CHUNK.min(mask.count() - start);
    let blocks = &mut buffer[..len.div_ceil(BLOCK)];
    read_blocks(mask, start, len, blocks);
    cast_slice(blocks)
}
