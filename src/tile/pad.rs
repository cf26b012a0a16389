//! Padding at the bottom and the right. It moves bytes, so one copy of the code serves every element type.

use half::f16;

use super::members::sides;
use super::shape::Shape;
use crate::buffer::{Input, Output, Scratch};
use crate::data::{Field, Kind};
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::limits;
use crate::tensor::{DType, Tensor};

/// How many bytes of padded rows are in wasm memory at a time.
const STRIP_BYTES: usize = 64 << 10;

/// What goes past the edge, as in `numpy.pad`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Constant,
    Edge,
    Reflect,
}

impl Mode {
    /// The one of `len` rows that row `index` is made from. Constant rows are made from none, and name the last.
    #[inline(never)]
    fn source(self, index: usize, len: usize) -> usize {
        if self == Self::Reflect && len > 1 {
            (len - 1) - (index % (2 * len - 2)).abs_diff(len - 1)
        } else {
            index.min(len - 1)
        }
    }
}

/// One element to pad with.
#[derive(Clone, Copy)]
pub(super) struct Fill {
    pub bits: u64,
    /// In bytes.
    pub len: usize,
}

impl Fill {
    /// Reads the option `key`, 0 by default. A float type may round it, but nothing may wrap, truncate or overflow.
    #[inline(never)]
    pub fn read(options: &Field, key: &str, dtype: DType) -> Result<Self> {
        let field = options.get(key);
        let (value, is_number) = match *field.kind() {
            Kind::Number(value) => (value, true),
            _ => (0.0, !field.is_given()),
        };
        let (bits, holds) = match dtype {
            DType::Float16 => {
                // By way of float32, as in torch.
                let half = f16::from_f32(value as f32);
                (half.to_bits().into(), half.is_finite() == value.is_finite())
            }
            DType::Float32 => ((value as f32).to_bits().into(), (value as f32).is_finite() == value.is_finite()),
            DType::Float64 => (value.to_bits(), true),
            DType::Bool => (value as u64, value == 0.0 || value == 1.0),
            _ => {
                let half_range = (1_u64 << (8 * dtype.size() - 1)) as f64;
                let is_unsigned = matches!(dtype, DType::Uint8 | DType::Uint16 | DType::Uint32 | DType::Uint64);
                let range = if is_unsigned { 0.0..2.0 * half_range } else { -half_range..half_range };
                (
                    if is_unsigned { value as u64 } else { value as i64 as u64 },
                    value.fract() == 0.0 && range.contains(&value),
                )
            }
        };
        if !(is_number && holds) {
            fail!(InvalidArgument, "{field} must be a number that {} can hold, but is {}", dtype.name(), field.kind());
        }
        Ok(Self { bits, len: dtype.size() })
    }
}

/// How planes of one size become planes of a size that holds it.
pub(super) struct Padding {
    pub from: Size,
    pub to: Size,
    pub mode: Mode,
    pub fill: Fill,
}

impl Padding {
    /// Pads plane `band` of `input` into plane `channel` of `output`.
    #[inline(never)]
    pub fn plane(
        &self,
        (input, band): (&dyn Input, usize),
        (output, channel): (&mut dyn Output, usize),
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (narrow, wide) = (self.from.width * self.fill.len, self.to.width * self.fill.len);
        let step = (STRIP_BYTES / wide).max(1);
        let [source, target] = scratch.split([step * narrow, step * wide])?;
        let mut top = 0;
        while top < self.to.height {
            let rows = top..self.to.height.min(top + step);
            // Neighbouring rows come from the same or neighbouring rows, so one read serves a strip.
            let sources = rows.clone().map(|y| self.mode.source(y, self.from.height));
            let (first, end) = sources.fold((usize::MAX, 0), |(first, end), y| (first.min(y), end.max(y + 1)));
            let (source, target) = (&mut source[..(end - first) * narrow], &mut target[..rows.len() * wide]);
            input.read((band * self.from.height + first) * narrow, source);
            for (y, row) in rows.clone().zip(target.chunks_exact_mut(wide)) {
                let is_blank = self.mode == Mode::Constant && y >= self.from.height;
                let start = (self.mode.source(y, self.from.height) - first) * narrow;
                self.row(&source[start..][..if is_blank { 0 } else { narrow }], row);
            }
            output.write((channel * self.to.height + top) * wide, target);
            top = rows.end;
        }
        Ok(())
    }

    /// Every margin is periodic: this writes one period, then doubles it until the row is full.
    fn row(&self, content: &[u8], row: &mut [u8]) {
        let (element, mut done) = (self.fill.len, content.len());
        row[..done].copy_from_slice(content);
        if done == row.len() {
            return;
        }
        let period_start = match self.mode {
            Mode::Constant => {
                row[done..][..element].copy_from_slice(&self.fill.bits.to_le_bytes()[..element]);
                done += element;
                content.len()
            }
            Mode::Reflect if self.from.width > 1 => {
                // Elements are 2^n bytes long, so this flips their order and keeps that of their bytes.
                let period = row.len().min(2 * (done - element));
                for byte in done..period {
                    row[byte] = content[(2 * done - element - 1 - byte) ^ (element - 1)];
                }
                done = period;
                0
            }
            _ => done - element,
        };
        while done < row.len() {
            let len = (done - period_start).min(row.len() - done);
            row.copy_within(period_start..period_start + len, done);
            done += len;
        }
    }
}

/// An image or its mask, checked and ready to be padded.
pub struct Padded<'a> {
    tensor: &'a Tensor<'a>,
    bands: usize,
    padding: Padding,
}

impl<'a> Padded<'a> {
    /// Checks `tensor` against the options and `sizes.size`. It is a mask if `sizes.image` gives its image's size.
    pub fn new(tensor: &'a Tensor<'a>, sizes: &Field, options: &Field) -> Result<Self> {
        let none = Size::square(0);
        let image = Some(sides(sizes, "image", limits::TILE_SIDE, Some(none))?).filter(|&image| image != none);
        let mode = options.choose("mode", "constant edge reflect", &[Mode::Constant, Mode::Edge, Mode::Reflect])?;
        let fill = Fill::read(options, if image.is_some() { "maskValue" } else { "imageValue" }, tensor.dtype)?;
        let Shape { bands, size: from } = Shape::of(tensor, image.map(|_| 2))?;
        let to = sides(sizes, "size", limits::TILE_SIDE, None)?;
        if let Some(image) = image.filter(|&image| image != from) {
            fail!(InvalidArgument, "{} must be {image} like its image, but is {from}", tensor.name);
        }
        if !to.holds(from) {
            fail!(InvalidArgument, "{} must fit in the size {to}, but is {from}", tensor.name);
        }
        Shape { bands, size: to }.check_bytes(tensor.dtype)?;
        Ok(Self { tensor, bands, padding: Padding { from, to, mode, fill } })
    }

    /// The size once padded.
    pub fn size(&self) -> Size {
        self.padding.to
    }

    /// Writes the padded tensor.
    pub fn write(&self, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        (0..self.bands).try_for_each(|band| self.padding.plane((self.tensor.data, band), (output, band), scratch))
    }
}
